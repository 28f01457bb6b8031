/* Each figure is one that the server keeps anyway, and is read when the page is asked for. */
#include "kernel/insight/metrics.h"

#include "kernel/credits.h"
#include "kernel/executor.h"
#include "kernel/lifecycle.h"
#include "kernel/server.h"
#include "kernel/store/store.h"
#include "net/loop.h"

#include <inttypes.h>
#include <time.h>

static void declare(FILE *page, const char *name, const char *type, const char *help)
{
    fprintf(page, "# HELP %s %s\n# TYPE %s %s\n", name, help, name, type);
}

static void write_figure(FILE *page, const char *name, const char *type, const char *help,
                         double value)
{
    declare(page, name, type, help);
    fprintf(page, "%s %.15g\n", name, value);
}

static void write_for_executor(FILE *page, const char *name, uint32_t index, uint64_t value)
{
    fprintf(page, "%s{executor=\"%" PRIu32 "\"} %" PRIu64 "\n", name, index + 1, value);
}

static void write_counts(FILE *page, const char *name, const char *help, size_t offset)
{
    declare(page, name, "counter", help);
    for (uint32_t i = 0; i < executor_count; i++) {
        const _Atomic uint64_t *count = (const void *)((char *)&executor_at(i)->counts + offset);
        write_for_executor(page, name, i, PEEK(*count));
    }
}

static void write_executors(FILE *page)
{
    write_counts(page, "hydra_tasks_total", "Tasks that have committed.",
                 offsetof(ExecutorCounts, commits));
    write_counts(page, "hydra_retries_total", "Attempts at a task that were thrown away.",
                 offsetof(ExecutorCounts, retries));
    write_counts(page, "hydra_irrevocable_tasks_total", "Tasks that ran irrevocably.",
                 offsetof(ExecutorCounts, irrevocable));
    write_counts(page, "hydra_solo_tasks_total", "Tasks that stopped the other executors.",
                 offsetof(ExecutorCounts, solo));
    declare(page, "hydra_queue_depth", "gauge", "Tasks that are due and wait for their turn.");
    for (uint32_t i = 0; i < executor_count; i++) {
        write_for_executor(page, "hydra_queue_depth", i, queue_backlog(&queues[i]));
    }
    write_figure(page, "hydra_active_executors", "gauge", "Executors that are not parked.",
                 PEEK(active_executors));
}

static void write_process(FILE *page)
{
    write_figure(page, "process_resident_memory_bytes", "gauge", "Resident memory.",
                 (double)loop_resident_bytes());
    write_figure(page, "process_cpu_seconds_total", "counter", "User and system CPU time.",
                 (double)clock() / CLOCKS_PER_SEC);
    write_figure(page, "process_start_time_seconds", "gauge",
                 "When the server started, in seconds since 1970.", (double)server_boot_time);
}

void metrics_write(FILE *page)
{
    write_executors(page);
    write_figure(page, "hydra_objects", "gauge", "Master objects and clones.",
                 (double)lifecycle_count());
    write_figure(page, "hydra_callouts", "gauge", "Callouts that are pending.",
                 (double)credits_in_use());
    write_figure(page, "hydra_object_memory_bytes", "gauge",
                 "Memory that holds the data of objects.", (double)heaps_size());
    double age = store_checkpoint_age();
    if (age >= 0) {
        write_figure(page, "hydra_checkpoint_age_seconds", "gauge",
                     "The age of the newest checkpoint on disk.", age);
    }
    write_process(page);
}
