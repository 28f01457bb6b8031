/*
 * The libuv loop, and the ways into it from other threads.
 *
 * Calls wait on a lock-free stack, which the loop takes whole and reverses. Only the thread that
 * finds the stack empty wakes the loop, so a burst of calls costs one system call.
 */
#include "net/loop.h"

#include "net/bytes.h"

#include <fcntl.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
#include <uv.h>

#define NEVER UINT64_MAX

enum {
    NANOSECONDS_PER_MS = 1000000
};

struct Alarm {
    uv_timer_t timer; /* the loop's alone */
    LoopFunction *fire;
    void *data;
    _Atomic uint64_t deadline; /* by uv_hrtime(), or NEVER */
    atomic_bool posted;        /* `rearm` is waiting */
    LoopCall rearm;
};

typedef struct SignalWatch {
    uv_signal_t handle;
    void (*function)(int number);
} SignalWatch;

typedef struct OwnedCall {
    LoopCall call;
    LoopFunction *function;
    void *data;
} OwnedCall;

static uv_loop_t loop;
static uv_async_t wake;
static LoopCall *_Atomic waiting; /* newest first */
static LoopCall *postponed;
static bool stopped;

/* The `data` of handles that are the start of a block which loop_close() frees. */
static char owned;

void loop_require(int status, const char *action)
{
    if (status < 0) {
        fprintf(stderr, "hydra: cannot %s: %s\n", action, uv_strerror(status));
        exit(EXIT_FAILURE);
    }
}

static void make_calls(LoopCall *newest)
{
    LoopCall *oldest = NULL;
    while (newest != NULL) {
        LoopCall *call = newest;
        newest = call->next;
        call->next = oldest;
        oldest = call;
    }
    while (oldest != NULL) {
        LoopCall *call = oldest;
        oldest = call->next;
        call->function(call->data);
    }
}

static bool make_waiting_calls(void)
{
    /* Pairs with the exchange in loop_post(). */
    LoopCall *calls = atomic_exchange(&waiting, NULL);
    bool any = calls != NULL;
    while (calls != NULL) {
        make_calls(calls);
        calls = postponed;
        postponed = NULL;
    }
    return any;
}

void loop_postpone(LoopCall *call)
{
    call->next = postponed;
    postponed = call;
}

static void on_wake(uv_async_t *handle)
{
    (void)handle;
    make_waiting_calls();
}

void loop_drain(void)
{
    while (make_waiting_calls()) {
    }
}

/* Else libuv or a client would get the number of a closed standard stream, and with it the log. */
static void occupy_standard_streams(void)
{
    int file;
    do {
        file = open("/dev/null", O_RDWR);
    } while (file >= 0 && file <= STDERR_FILENO);
    if (file >= 0) {
        close(file);
    }
}

void loop_init(void)
{
    occupy_standard_streams();
    signal(SIGPIPE, SIG_IGN);
    loop_require(uv_loop_init(&loop), "start the event loop");
    loop_require(uv_async_init(&loop, &wake, on_wake), "start the event loop");
}

uv_loop_t *loop_uv(void)
{
    return &loop;
}

void loop_run(void)
{
    while (!stopped) {
        uv_run(&loop, UV_RUN_DEFAULT);
    }
    stopped = false;
}

static void stop(void *data)
{
    (void)data;
    stopped = true;
    uv_stop(&loop);
}

void loop_stop(void)
{
    loop_call(stop, NULL);
}

static void free_handle(uv_handle_t *handle)
{
    free(handle);
}

static void close_handle(uv_handle_t *handle, void *data)
{
    (void)data;
    if (!uv_is_closing(handle)) {
        uv_close(handle, handle->data == &owned ? free_handle : NULL);
    }
}

void loop_close(void)
{
    loop_drain();
    uv_walk(&loop, close_handle, NULL);
    while (uv_run(&loop, UV_RUN_DEFAULT) != 0) {
    }
    uv_loop_close(&loop);
    stopped = false;
}

void loop_post(LoopCall *call)
{
    LoopCall *newest = atomic_load_explicit(&waiting, memory_order_relaxed);
    do {
        call->next = newest;
    } while (!atomic_compare_exchange_weak(&waiting, &newest, call));
    if (newest == NULL) {
        /* Without a full fence, libuv may merge this wake-up with one that missed the call. */
        __sync_synchronize();
        uv_async_send(&wake);
    }
}

static void make_owned_call(void *data)
{
    OwnedCall call = *(OwnedCall *)data;
    free(data);
    call.function(call.data);
}

void loop_call(LoopFunction *function, void *data)
{
    OwnedCall *call = net_alloc(sizeof *call);
    *call = (OwnedCall){{make_owned_call, call, NULL}, function, data};
    loop_post(&call->call);
}

static void on_signal(uv_signal_t *handle, int number)
{
    ((SignalWatch *)handle)->function(number);
}

void loop_on_signal(int number, void (*function)(int number))
{
    SignalWatch *watch = net_alloc(sizeof *watch);
    watch->function = function;
    watch->handle.data = &owned;
    loop_require(uv_signal_init(&loop, &watch->handle), "watch for a signal");
    loop_require(uv_signal_start(&watch->handle, on_signal, number), "watch for a signal");
}

static void on_timer(uv_timer_t *timer);

static void start_timer(Alarm *alarm)
{
    uint64_t deadline = atomic_load(&alarm->deadline);
    if (deadline == NEVER) {
        return;
    }
    uv_update_time(&loop);
    uint64_t now = uv_hrtime();
    uint64_t delay = deadline > now ? (deadline - now - 1) / NANOSECONDS_PER_MS + 1 : 0;
    uv_timer_start(&alarm->timer, on_timer, delay, 0);
}

static void on_timer(uv_timer_t *timer)
{
    Alarm *alarm = (Alarm *)timer;

    /* libuv counts whole milliseconds, so it can be early by a part of one. */
    if (uv_hrtime() < atomic_load(&alarm->deadline)) {
        start_timer(alarm);
        return;
    }
    /* An exchange, so that `fire` sees what every caller of alarm_set() did before calling. */
    atomic_exchange(&alarm->deadline, NEVER);
    alarm->fire(alarm->data);
}

static void rearm(void *data)
{
    Alarm *alarm = data;
    atomic_store(&alarm->posted, false);
    start_timer(alarm);
}

static void adopt_alarm(void *data)
{
    Alarm *alarm = data;
    uv_timer_init(&loop, &alarm->timer);
    alarm->timer.data = &owned;
}

Alarm *alarm_create(LoopFunction *fire, void *data)
{
    Alarm *alarm = net_alloc(sizeof *alarm);
    alarm->fire = fire;
    alarm->data = data;
    alarm->rearm = (LoopCall){rearm, alarm, NULL};
    atomic_init(&alarm->deadline, NEVER);
    loop_call(adopt_alarm, alarm);
    return alarm;
}

void alarm_set(Alarm *alarm, uint64_t delay_ms)
{
    uint64_t now = uv_hrtime();
    uint64_t longest = (NEVER - 1 - now) / NANOSECONDS_PER_MS;
    uint64_t deadline = now + (delay_ms < longest ? delay_ms : longest) * NANOSECONDS_PER_MS;
    uint64_t pending = atomic_load(&alarm->deadline);
    do {
        if (pending <= deadline) {
            return;
        }
    } while (!atomic_compare_exchange_weak(&alarm->deadline, &pending, deadline));
    if (!atomic_exchange(&alarm->posted, true)) {
        loop_post(&alarm->rearm);
    }
}

uint64_t loop_resident_bytes(void)
{
    size_t bytes;
    return uv_resident_set_memory(&bytes) == 0 ? bytes : 0;
}
