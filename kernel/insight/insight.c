/* Connects the reports to the signal and the port that ask for them. */
#include "kernel/insight/insight.h"

#include "kernel/connection.h"
#include "kernel/insight/metrics.h"
#include "kernel/insight/profile.h"
#include "kernel/insight/report.h"
#include "net/loop.h"

#include <signal.h>

/* It needs no executor, so it works while all of them are stuck. */
static void on_signal(int number)
{
    (void)number;
    profile_write();
    Buffer text = {0};
    buffer_printf(&text, "hydra: conflict report\n");
    report_write(&text);
    fwrite(text.items, 1, text.count, stderr);
    VECTOR_FREE(text);
}

void insight_start(void)
{
    connections_add_metrics(metrics_write);
    loop_on_signal(SIGUSR1, on_signal);
}
