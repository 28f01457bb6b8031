/* The monitor's thread. It only reads hints, so a wrong guess costs time and nothing else. */
#include "kernel/monitor.h"

#include "kernel/executor.h"
#include "kernel/parking.h"

#include <time.h>

enum {
    TICK = 2 * MILLISECOND,
    IDLE_TICKS = 10, /* before it sleeps */
};

static pthread_t thread;
static sem_t alarm;
static _Atomic bool sleeping;
static _Atomic bool stopping;
static bool parks;

/* With the exchange in rest(): either the monitor sees the executor awake, or this sees it asleep.
 */
void monitor_notice_work(void)
{
    if (atomic_load(&sleeping) && atomic_exchange(&sleeping, false)) {
        sem_post(&alarm);
    }
}

static bool any_is_awake(void)
{
    for (uint32_t i = 0; i < executor_count; i++) {
        lock_take(&queues[i].lock);
        bool awake = !PEEK(queues[i].sleeping);
        lock_release(&queues[i].lock);
        if (awake) {
            return true;
        }
    }
    return false;
}

static void rest(void)
{
    atomic_exchange(&sleeping, true);
    if (any_is_awake() && atomic_exchange(&sleeping, false)) {
        return;
    }
    while (sem_wait(&alarm) != 0) {
    }
}

/* False if all executors sleep. */
static bool wake_thieves(void)
{
    uint32_t behind = 0;
    bool any_awake = false;
    for (uint32_t i = 0; i < executor_count; i++) {
        bool awake = !PEEK(queues[i].sleeping);
        any_awake |= awake;
        behind += awake && queue_backlog(&queues[i]) != 0;
    }
    for (uint32_t i = 0; i < PEEK(active_executors); i++) {
        if (PEEK(queues[i].sleeping) && (behind != 0 || PEEK(queues[i].parked))) {
            queue_wake(&queues[i]);
            behind -= behind != 0;
        }
    }
    return any_awake;
}

static void *monitor_main(void *data)
{
    for (unsigned idle_ticks = 0; !atomic_load(&stopping);) {
        nanosleep(&(struct timespec){.tv_nsec = TICK}, NULL);
        if (parks) {
            parking_tick();
        }
        idle_ticks = wake_thieves() ? 0 : idle_ticks + 1;
        if (idle_ticks == IDLE_TICKS) {
            rest();
            idle_ticks = 0;
        }
    }
    return data;
}

void monitor_start(bool parking)
{
    parks = parking && executor_count > 1;
    if (parks) {
        parking_init();
    }
    sem_init(&alarm, 0, 0);
    pthread_create(&thread, NULL, monitor_main, NULL);
}

void monitor_stop(void)
{
    atomic_store(&stopping, true);
    sem_post(&alarm);
    pthread_join(thread, NULL);
}
