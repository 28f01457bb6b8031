/* The first task is solo, and only it starts the restored callouts, so nothing runs before it. */
#include "kernel/boot.h"

#include "kernel/connection.h"
#include "kernel/driver.h"
#include "kernel/editors.h"
#include "kernel/hotboot.h"
#include "kernel/server.h"
#include "kernel/store/callouts.h"
#include "kernel/store/origin.h"
#include "kernel/store/store.h"
#include "kernel/supervisor.h"
#include "vm/host.h"

static Origin origin;
static Hotboot hotboot;
static bool has_succeeded;

bool boot_has_succeeded(void)
{
    return has_succeeded;
}

/* A boot that fails must close the gate before it opens for the callouts that it has started. */
static void check_boot(void *data)
{
    (void)data;
    if (!has_succeeded) {
        server_log("the world did not start");
        server_stop(CONFIG_EXIT_STATUS);
    }
}

/* After a snapshot they are plain objects, as in DGD. */
static void tell_of_lost_connections(void)
{
    VECTOR_EACH (object, origin.world.connected) {
        if (origin.kind == ORIGIN_CHECKPOINT && !hotboot.happened &&
            slot_of(*object) < objects_extent() && !host_is_gone(*object)) {
            connection_post_lost(*object);
        }
    }
    VECTOR_FREE(origin.world.connected);
}

static void run_boot(Vm *vm, Event *event)
{
    static const EffectKind kind = {.commit = check_boot};
    (void)event;
    task_make_solo(vm);
    task_effect(vm, &kind, 0);
    if (supervisor != NULL) {
        supervisor->boot(vm);
    } else if (origin.kind == ORIGIN_COLD) {
        driver_call(vm, INTERNED("initialize"), NULL, 0);
    } else {
        tell_of_lost_connections();
        callouts_start(task_of(vm));
        driver_try(vm, INTERNED("restored"), (Value[]){value_int(1)}, hotboot.happened, NULL);
    }
    has_succeeded = true;
}

static void finish_boot(Event *event, bool ran)
{
    (void)event, (void)ran;
    if (has_succeeded) {
        if (supervisor == NULL) {
            store_begin_checkpoints();
        }
        connections_start();
    }
}

static bool open_connections(void)
{
    bool opened = connections_open(hotboot.happened ? &hotboot.connections : NULL);
    if (opened && hotboot.happened && !editors_import(&hotboot.editors)) {
        server_log("the editor sessions did not survive the hotboot");
    }
    VECTOR_FREE(hotboot.connections);
    VECTOR_FREE(hotboot.editors);
    return opened;
}

bool boot_prepare(const char *snapshot, bool cold)
{
    static Event boot = {run_boot, finish_boot};
    if (!hotboot_receive(&hotboot)) {
        return false;
    }
    if (!origin_restore(&origin, snapshot, cold && !hotboot.happened,
                        hotboot.happened ? &hotboot.cut : NULL)) {
        server_log("%s", fault_text());
        return false;
    }
    if (origin.kind != ORIGIN_COLD) {
        server_start_time = (int64_t)origin.world.start_time;
        server_earlier_uptime = (int64_t)origin.world.uptime;
    }
    driver_init();
    if (!open_connections()) {
        return false;
    }
    store_start(origin.kind == ORIGIN_SNAPSHOT);
    event_post(SYSTEM_OBJECT, &boot);
    return true;
}
