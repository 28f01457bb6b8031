/* Only a solo task makes requests, so one word holds them. */
#include "kernel/requests.h"

#include "kernel/boot.h"
#include "kernel/gate.h"
#include "kernel/hotboot.h"
#include "kernel/server.h"
#include "kernel/store/store.h"
#include "kernel/supervisor.h"

static unsigned requested;

static void undo_request(void *before)
{
    requested = *(unsigned *)before;
}

void requests_add(Vm *vm, Request request)
{
    static const EffectKind kind = {.undo = undo_request};
    task_make_solo(vm);
    *(unsigned *)task_effect(vm, &kind, sizeof requested) = requested;
    requested |= request;
}

bool requests_include(Request request)
{
    return requested & request;
}

/* A hotboot that would lose the world is called off. */
static void try_hotboot(void)
{
    uint64_t cut;
    if (store_await_snapshot(&cut) && hotboot_is_possible()) {
        server_stop_for_hotboot(cut);
    } else {
        server_log("the hotboot is called off, and the world goes on");
    }
}

void requests_carry_out(void)
{
    unsigned requests = requested;
    requested = 0;
    if (supervisor != NULL) {
        requests =
            requests & (REQUEST_STOP | REQUEST_HOTBOOT) ? REQUEST_STOP : 0; /* no world is kept */
    }
    if ((requests & REQUEST_SNAPSHOT) && boot_has_succeeded()) {
        store_snapshot();
    }
    if (gate_state() == GATE_CLOSED) {
        return;
    }
    if (requests & REQUEST_HOTBOOT) {
        try_hotboot();
    } else if (requests & REQUEST_STOP) {
        server_stop(EXIT_SUCCESS);
    }
}
