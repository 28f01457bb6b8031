/* Kfuns that save and stop the server. Each takes effect when its task ends. */
#include "kernel/server.h"

#include "kernel/requests.h"
#include "kernel/store/store.h"
#include "kernel/task.h"
#include "vm/kfun.h"

KFUN(shutdown, "void shutdown(varargs int hotboot)",
     "Stops the server when this task ends. With `hotboot` set, and after `dump_state()` in the "
     "same task, it executes the configured `hotboot` command and keeps all connections.",
     .version = 1)
{
    bool hotboots = count != 0 && args[0].integer != 0;
    if (hotboots && server_config->hotboot.count == 0) {
        vm_error(vm, "Hotbooting is disabled");
    }
    task_make_solo(vm);
    if (hotboots && !requests_include(REQUEST_SNAPSHOT)) {
        vm_error(vm, "Hotbooting without snapshot");
    }
    requests_add(vm, hotboots ? REQUEST_HOTBOOT : REQUEST_STOP);
    return value_nil();
}

KFUN(dump_state, "void dump_state(varargs int incremental)",
     "Has the state at the end of this task written to `dump_file`, in the background. The "
     "snapshot is always a whole one, whatever `incremental` says.",
     .version = 1)
{
    requests_add(vm, REQUEST_SNAPSHOT);
    return value_nil();
}

static void commit_swapout(void *data)
{
    (void)data;
    store_swap_out();
}

KFUN(swapout, "void swapout()",
     "Has objects leave memory soon after this task. Each returns when it is next used.")
{
    static const EffectKind kind = {.commit = commit_swapout};
    task_effect(vm, &kind, 0);
    return value_nil();
}
