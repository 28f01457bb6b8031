/* Kfuns that look inside the server. */
#include "kernel/insight/report.h"
#include "vm/kfun.h"
#include "vm/vm.h"

enum {
    REPORT_TICKS = 10000
};

static void free_text(void *data)
{
    Buffer *text = data;
    VECTOR_FREE(*text);
    free(text);
}

KFUN(conflict_report, "string conflict_report()",
     "Returns text for an operator: the commits, retries, irrevocable and solo tasks of each "
     "executor since the server started, and the objects and functions behind them. See "
     "[Operating](operating.md).\n\n"
     "    sscanf(conflict_report(), \"%*sretries\") => 1\n")
{
    vm_charge(vm, REPORT_TICKS);
    vm_check_ticks(vm);
    Buffer *text = memory_zeroed(1, sizeof *text);
    vm_defer(vm, free_text, text);
    report_write(text);
    size_t length = text->count < vm_settings.string_size ? text->count : vm_settings.string_size;
    String *report = string_new(vm, text->items, length);
    vm_finish_deferred(vm);
    return value_string(report);
}
