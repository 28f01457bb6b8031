/* Starts the world, takes signals, and stops it. */
#include "kernel/server.h"

#include "kernel/connection.h"
#include "kernel/credits.h"
#include "kernel/driver.h"
#include "kernel/executor.h"
#include "kernel/gate.h"
#include "kernel/headers.h"
#include "kernel/insight/insight.h"
#include "kernel/insight/profile.h"
#include "kernel/lifecycle.h"
#include "kernel/monitor.h"
#include "kernel/supervisor.h"
#include "net/loop.h"

#include <errno.h>
#include <signal.h>
#include <time.h>
#include <unistd.h>

enum {
    MEBIBYTE = 1024 * 1024,
    INTERRUPT_GRACE_MS = 3000,
};

const Config *server_config;
int64_t server_boot_time;
int64_t server_start_time;

static _Atomic int exit_status;
static bool has_booted; /* the boot task's own */
static Alarm *grace;    /* the main thread's */

int64_t server_uptime(void)
{
    return time(NULL) - server_boot_time;
}

void server_stop(int status)
{
    atomic_store(&exit_status, status);
    gate_close();
    loop_stop();
}

/* A boot that fails must close the gate before it opens for the callouts that it has started. */
static void check_boot(void *data)
{
    (void)data;
    if (!has_booted) {
        server_log("the world did not start");
        server_stop(CONFIG_EXIT_STATUS);
    }
}

static void run_boot(Vm *vm, Event *event)
{
    static const EffectKind kind = {.commit = check_boot};
    (void)event;
    task_make_solo(vm);
    task_effect(vm, &kind, 0);
    if (supervisor != NULL) {
        supervisor->boot(vm);
    } else {
        driver_call(vm, INTERNED("initialize"), NULL, 0);
    }
    has_booted = true;
}

static void finish_boot(Event *event, bool ran)
{
    (void)event, (void)ran;
    if (has_booted) {
        connections_start();
    }
}

static void run_interrupt(Vm *vm, Event *event)
{
    (void)event;
    if (!driver_try(vm, INTERNED("interrupt"), NULL, 0, NULL)) {
        task_make_solo(vm);
        server_stop(EXIT_SUCCESS);
    }
}

static void stop_by_force(void *data)
{
    (void)data;
    server_log("stopping; any task that is still running is undone");
    server_stop(EXIT_SUCCESS);
}

/* SIGTERM leaves it to the world. SIGINT gives that a few seconds, or none the second time. */
static void on_signal(int number)
{
    static Event interrupt = {.run = run_interrupt};
    if (number == SIGINT && grace != NULL) {
        stop_by_force(NULL);
        return;
    }
    if (number == SIGINT) {
        grace = alarm_create(stop_by_force, NULL);
        alarm_set(grace, INTERRUPT_GRACE_MS);
    }
    event_post(SYSTEM_OBJECT, &interrupt);
}

static void set_up(const Config *config, uint32_t executors)
{
    server_config = config;
    server_boot_time = server_start_time = time(NULL);
    vm_settings = (VmSettings){
        .nil = {.tag = config->typechecking >= 2 ? TAG_NIL : TAG_INT},
        .typechecking = (int)config->typechecking,
        .string_size = (uint32_t)config->string_size,
        .array_size = (uint32_t)config->array_size,
        .task_memory = (size_t)config->task_memory * MEBIBYTE,
    };
    executor_count = executors;
    loop_init();
    objects_init((uint32_t)config->objects);
    queues_init(executors);
    timers_init();
    credits_init(config->call_outs);
    executors_create();
    lifecycle_init(config->create);
    driver_init();
    insight_start();
}

int server_run(const Config *config, const CommandLine *line)
{
    static Event boot = {run_boot, finish_boot};
    if (line->profile != NULL && !profile_open(line->profile)) {
        return CONFIG_EXIT_STATUS;
    }
    if (chdir(config->directory) != 0) {
        server_log("cannot enter %s: %s", config->directory, strerror(errno));
        return CONFIG_EXIT_STATUS;
    }
    set_up(config, (uint32_t)line->executors);
    if (!headers_write(config) || !connections_open(NULL)) {
        return CONFIG_EXIT_STATUS;
    }
    if (supervisor == NULL) {
        loop_on_signal(SIGTERM, on_signal);
        loop_on_signal(SIGINT, on_signal);
    }
    event_post(SYSTEM_OBJECT, &boot);
    monitor_start(config->executor_parking != 0);
    executors_start();
    loop_run();
    executors_join();
    monitor_stop();
    profile_write();
    connections_close();
    loop_close();
    return atomic_load(&exit_status);
}
