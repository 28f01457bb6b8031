/*
 * What an executor does between batches. With nothing to run it spins for a moment, then steals
 * from an executor that has more waiting than it got done meanwhile, and failing that sleeps.
 */
#include "config/command_line.h"
#include "kernel/executor.h"
#include "kernel/gate.h"
#include "kernel/monitor.h"
#include "kernel/steal.h"
#include "kernel/token.h"

enum {
    IDLE_SPIN = 20 * MICROSECOND,
    ROUNDS_FOR_A_LOOK = 16, /* at the clock */
    SKIPPED_ROUNDS = 300,
};

static uint32_t index_of(const Executor *executor)
{
    return executor->task.number - 1;
}

static bool must_park(const Executor *executor)
{
    return index_of(executor) >= PEEK(active_executors);
}

/* For an executor that has put off no callout. */
static void stop_awaiting_token(Executor *executor)
{
    if (UNLIKELY(executor->awaits_token)) {
        executor->awaits_token = false;
        token_withdraw(&executor->task);
    }
}

/* True if something has arrived. */
static bool spin(const Executor *executor)
{
    int64_t end = clock_now() + IDLE_SPIN;
    for (unsigned round = 1; gate_is_open(); round++) {
        if (PEEK(executor->queue->arrivals) != 0) {
            return true;
        }
        if (round % ROUNDS_FOR_A_LOOK == 0 && clock_now() > end) {
            break;
        }
        wait_a_little(0);
    }
    return false;
}

/* True if it has got work, by waiting or by stealing. */
static bool look_around(Executor *executor, bool was_woken)
{
    uint64_t commits[COMMAND_LINE_MAX_EXECUTORS];
    uint32_t count = executor_count;
    for (uint32_t i = 0; i < count; i++) {
        commits[i] = PEEK(executor_at(i)->counts.commits);
    }
    if (spin(executor)) {
        BUMP(executor->counts.waits, 1);
        return true;
    }
    for (uint32_t step = 1; step < count && gate_is_open(); step++) {
        uint32_t victim = (index_of(executor) + step) % count;
        uint64_t done = was_woken ? 0 : PEEK(executor_at(victim)->counts.commits) - commits[victim];
        if (queue_backlog(&queues[victim]) > done && !PEEK(queues[victim].sleeping) &&
            steal_from(&executor->task, victim)) {
            return true;
        }
    }
    return false;
}

/* False if the gate has been closed. */
static bool sleep_until_woken(Executor *executor)
{
    Queue *queue = executor->queue;
    lock_take(&queue->lock);
    bool sleeps = queue->inbox.callouts.count == 0;
    POKE(queue->sleeping, sleeps);
    lock_release(&queue->lock);
    if (!sleeps) {
        return true;
    }
    stop_awaiting_token(executor);
    executor_step_out(executor);
    while (sem_wait(&queue->alarm) != 0) {
    }
    monitor_notice_work();
    return executor_step_in(executor);
}

static void unpark(Queue *queue)
{
    lock_take(&queue->lock);
    POKE(queue->parked, false);
    lock_release(&queue->lock);
}

/* After a batch in which nothing could run, it helps the others, or lets them have the core. */
static void recover_from_skips(Executor *executor)
{
    uint64_t commits = PEEK(executor->counts.commits);
    executor->fruitless_batches =
        commits == executor->commits_at_skip ? executor->fruitless_batches + 1 : 0;
    executor->commits_at_skip = commits;
    executor->has_skipped = false;
    memset(executor->skipped, 0, sizeof executor->skipped);
    if (executor->fruitless_batches != 0 && PEEK(executor->queue->arrivals) == 0 &&
        (must_park(executor) || !look_around(executor, false))) {
        pool_leave(executor->task.vm.pool);
        wait_a_little(executor->fruitless_batches < SKIPPED_ROUNDS / 20
                          ? executor->fruitless_batches * 20
                          : SKIPPED_ROUNDS);
        pool_return(executor->task.vm.pool);
    }
}

static NEVER_INLINE bool wait_for_work(Executor *executor)
{
    Queue *queue = executor->queue;
    for (bool was_woken = false; queue->running.callouts.count == 0 && gate_is_open();) {
        if (must_park(executor) && !PEEK(queue->parked)) {
            steal_give_all(index_of(executor));
        } else if (!must_park(executor) && PEEK(queue->parked)) {
            unpark(queue);
        }
        if (PEEK(queue->parked) || !look_around(executor, was_woken)) {
            if (!sleep_until_woken(executor)) {
                return false;
            }
            was_woken = true;
        }
        queue_swap(queue);
    }
    return true;
}

NEVER_INLINE bool executor_find_work(Executor *executor)
{
    if (UNLIKELY(executor->has_skipped)) {
        recover_from_skips(executor);
    } else {
        stop_awaiting_token(executor);
    }
    affinity_send_off(&executor->leavers, index_of(executor));
    queue_swap(executor->queue);
    if (UNLIKELY(must_park(executor))) {
        steal_give_all(index_of(executor));
    }
    return executor->queue->running.callouts.count != 0 || wait_for_work(executor);
}
