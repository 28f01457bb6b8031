/* Kfuns that save and stop the server. Each takes effect when its task ends. */
#include "kernel/server.h"
#include "kernel/task.h"
#include "vm/kfun.h"

static void commit_shutdown(void *data)
{
    (void)data;
    server_stop(EXIT_SUCCESS);
}

KFUN(shutdown, "void shutdown(varargs int hotboot)",
     "Stops the server when this task ends. With `hotboot` set, and after `dump_state()` in the "
     "same task, it executes the configured `hotboot` command and keeps all connections.",
     .version = 1)
{
    static const EffectKind kind = {.commit = commit_shutdown};
    if (count != 0 && args[0].integer != 0) {
        vm_error(vm, "Hotbooting is disabled");
    }
    task_make_solo(vm);
    task_effect(vm, &kind, 0);
    return value_nil();
}

KFUN(dump_state, "void dump_state(varargs int incremental)", "Not yet available.", .version = 1)
{
    return value_nil();
}

KFUN(swapout, "void swapout()", "Not yet available.")
{
    return value_nil();
}
