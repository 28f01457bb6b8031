/* Runs the server on a thread of its own, and hands it each input as events. */
#include "test/fuzz/world.h"

#include "kernel/driver.h"
#include "kernel/event.h"
#include "kernel/kfun/registry.h"
#include "kernel/server.h"
#include "kernel/task.h"
#include "vm/kfun.h"
#include "vm/string.h"

#include <errno.h>
#include <pthread.h>
#include <semaphore.h>
#include <unistd.h>

enum {
    LONGEST_INPUT = 65535 /* the world's string_size */
};

static const char *current_target;
static const uint8_t *current_data;
static size_t current_size;
static WorldStage *current_stage;
static sem_t turn; /* posted when the server is ready for an input */

/* The world is never taken apart, and lies in mapped memory that the leak checker skips. */
const char *__asan_default_options(void); // NOLINT(bugprone-reserved-identifier, cert-dcl*)
const char *__asan_default_options(void)  // NOLINT(bugprone-reserved-identifier, cert-dcl*)
{
    return "detect_leaks=0";
}

static Value refuse(Vm *vm, Value *args, int count)
{
    (void)args, (void)count;
    vm_error(vm, "Not while fuzzing");
}

static void announce(void *data)
{
    (void)data;
    sem_post(&turn);
}

/* The driver object calls shutdown() to say that it has booted. */
static Value ready_instead(Vm *vm, Value *args, int count)
{
    static const EffectKind kind = {.commit = announce};
    if (!driver_is(vm_self(vm))) {
        refuse(vm, args, count);
    }
    task_effect(vm, &kind, 0);
    return value_nil();
}

/* Mutated LPC must neither reach the network nor end the run. */
static void disarm_kfuns(void)
{
    static const char *const refused[] = {"connect", "connect_datagram", "dump_state"};
    for (Kfun *kfun = kfun_declarations; kfun != NULL; kfun = kfun->next) {
        for (size_t i = 0; i < COUNT_OF(refused); i++) {
            kfun->body = strcmp(kfun->name, refused[i]) == 0 ? refuse : kfun->body;
        }
        kfun->body = strcmp(kfun->name, "shutdown") == 0 ? ready_instead : kfun->body;
    }
}

static void *serve(void *config)
{
    exit(server_run(config, &(CommandLine){.mode = COMMAND_SERVE, .executors = 1}));
}

static void await_turn(void)
{
    TEMP_FAILURE_RETRY(sem_wait(&turn));
}

static void boot(void)
{
    const char *path = getenv("HYDRA_FUZZ_CONFIG");
    Config *config = path != NULL ? config_load(path, stderr) : NULL;
    if (config == NULL) {
        server_log("this target needs a world: start it with test/fuzz/run");
        _exit(CONFIG_EXIT_STATUS);
    }
    disarm_kfuns();
    kfun_registry_init();
    sem_init(&turn, 0, 0);
    pthread_t thread;
    pthread_create(&thread, NULL, serve, config);
    await_turn();
}

static void run_check(Vm *vm, Event *event)
{
    (void)event;
    Value target = value_string(string_from_c(vm, current_target));
    Value fault = driver_call(vm, INTERNED("check"), &target, 1);
    if (fault.tag == TAG_STRING) {
        server_log("%.*s", STRING_FORMAT(fault.string));
        abort();
    }
}

static void finish_check(Event *event, bool ran)
{
    (void)event, (void)ran;
    sem_post(&turn);
}

static void run_feed(Vm *vm, Event *event)
{
    (void)event;
    Value args[] = {value_string(string_from_c(vm, current_target)),
                    value_string(string_new(vm, (const char *)current_data, current_size))};
    driver_call(vm, INTERNED("feed"), args, 2);
}

/* The check queues behind the callouts that the input has started. */
static void post_check(Event *event, bool ran)
{
    static Event check = {run_check, finish_check};
    (void)event, (void)ran;
    event_post(SYSTEM_OBJECT, &check);
}

static void run_stage(Vm *vm, Event *event)
{
    (void)event;
    current_stage(vm, current_data, current_size);
}

static void finish_feed(Event *event, bool ran)
{
    static Event stage = {run_stage, post_check};
    if (current_stage != NULL) {
        event_post(SYSTEM_OBJECT, &stage);
    } else {
        post_check(event, ran);
    }
}

void world_feed(const char *target, const uint8_t *data, size_t size)
{
    world_feed_with(target, data, size, NULL);
}

void world_feed_with(const char *target, const uint8_t *data, size_t size, WorldStage *between)
{
    static Event feed = {run_feed, finish_feed};
    if (current_target == NULL) {
        boot();
    }
    current_target = target;
    current_stage = between;
    current_data = data;
    current_size = size < LONGEST_INPUT ? size : LONGEST_INPUT;
    event_post(SYSTEM_OBJECT, &feed);
    await_turn();
}
