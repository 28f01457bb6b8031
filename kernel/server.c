/* Starts the world, takes signals, and stops it. */
#include "kernel/server.h"

#include "kernel/boot.h"
#include "kernel/connection.h"
#include "kernel/credits.h"
#include "kernel/driver.h"
#include "kernel/executor.h"
#include "kernel/gate.h"
#include "kernel/headers.h"
#include "kernel/hotboot.h"
#include "kernel/insight/insight.h"
#include "kernel/insight/profile.h"
#include "kernel/lifecycle.h"
#include "kernel/monitor.h"
#include "kernel/store/files.h"
#include "kernel/store/store.h"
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
int64_t server_earlier_uptime;

static _Atomic int exit_status;
static bool is_forced; /* the main thread's: a stop has not waited for the world */
static Alarm *grace;   /* the main thread's */
static bool hotboots;  /* these are set by the last executor to run */
static uint64_t hotboot_cut;

int64_t server_uptime(void)
{
    int64_t now = time(NULL);
    return server_earlier_uptime + (now > server_boot_time ? now - server_boot_time : 0);
}

void server_stop(int status)
{
    atomic_store(&exit_status, status);
    gate_close();
    loop_stop();
}

void server_stop_for_hotboot(uint64_t cut)
{
    hotboot_cut = cut;
    hotboots = true;
    server_stop(EXIT_SUCCESS);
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
    is_forced = true;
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
}

void server_set_up_bare(int typechecking, uint32_t slots)
{
    static Config config = {.string_size = INT32_MAX, .array_size = INT32_MAX, .task_memory = 1024};
    config.typechecking = typechecking;
    config.objects = slots;
    set_up(&config, 1);
}

static bool prepare(const Config *config, const CommandLine *line)
{
    server_config = config;
    if (line->profile != NULL && !profile_open(line->profile)) {
        return false;
    }
    char *snapshot = line->snapshot != NULL ? files_name(line->snapshot, "") : NULL;
    bool ready = chdir(config->directory) == 0;
    if (ready) {
        set_up(config, (uint32_t)line->executors);
        lifecycle_init(config->create);
        insight_start();
        ready = headers_write(config) && boot_prepare(snapshot, line->cold);
    } else {
        server_log("cannot enter %s: %s", config->directory, strerror(errno));
    }
    free(snapshot);
    return ready;
}

/* An executor may be stuck outside LPC, as in writing to a full pipe. Another SIGINT is then fatal.
 */
static void await_executors(void)
{
    struct sigaction before;
    sigaction(SIGINT, is_forced ? &(struct sigaction){.sa_handler = SIG_DFL} : NULL, &before);
    executors_join();
    sigaction(SIGINT, &before, NULL);
}

/* A hotboot has just written a checkpoint. */
static int finish(void)
{
    await_executors();
    monitor_stop();
    profile_write();
    bool stored = store_stop(!hotboots);
    if (hotboots) {
        hotboot_execute(hotboot_cut);
        return EXIT_FAILURE;
    }
    connections_close();
    loop_close();
    return stored ? atomic_load(&exit_status) : EXIT_FAILURE;
}

int server_run(const Config *config, const CommandLine *line)
{
    if (!prepare(config, line)) {
        files_unlock();
        return CONFIG_EXIT_STATUS;
    }
    if (supervisor == NULL) {
        loop_on_signal(SIGTERM, on_signal);
        loop_on_signal(SIGINT, on_signal);
    }
    monitor_start(config->executor_parking != 0);
    executors_start();
    loop_run();
    return finish();
}
