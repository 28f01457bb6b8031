/* The executors: threads that each run the tasks of one queue. */
#ifndef KERNEL_EXECUTOR_H
#define KERNEL_EXECUTOR_H

#include "kernel/affinity.h"
#include "kernel/queue.h"
#include "kernel/timers.h"

#include <pthread.h>

enum {
    SKIP_FILTER_BITS = 4096
};

/* Written by the executor alone. */
typedef struct ExecutorCounts {
    _Atomic uint64_t commits, retries, irrevocable, solo;
    _Atomic uint64_t waits; /* for another executor, that ended without sleeping */
    _Atomic uint64_t ticks; /* as of a recent task's end */
} ExecutorCounts;

typedef struct Executor {
    Task task;
    Queue *queue;
    Callout *entry;      /* what the task runs: the one at the queue's head */
    Timer *summand;      /* if that is one */
    uint32_t failures;   /* of attempts at it */
    bool discards;       /* it is to be ended without running */
    bool has_skipped;    /* in this batch */
    bool awaits_token;   /* it may have a reservation */
    uint64_t started_at; /* in ticks */
    uint32_t until_check_in;
    uint32_t fruitless_batches; /* in a row, in which all was skipped */
    uint64_t commits_at_skip;
    uint64_t skipped[SKIP_FILTER_BITS / 64]; /* slots whose callouts wait for the next batch */
    Leavers leavers;
    pthread_t thread;

    _Alignas(CACHE_LINE) ExecutorCounts counts;
} Executor;

static inline Executor *executor_at(uint32_t index)
{
    return (Executor *)tasks[index];
}

/* On its own thread: tells one attempt at a task from the next. */
static inline uint64_t executor_attempts(const Executor *executor)
{
    return PEEK(executor->counts.commits) + PEEK(executor->counts.retries);
}

/* On the main thread. Creating them starts nothing yet. */
void executors_create(void);
void executors_start(void);

/* After gate_close(): waits until all have ended. */
void executors_join(void);

/* For an executor between batches: waits for callouts, or finds some. False if the gate is closed.
 */
bool executor_find_work(Executor *executor);

/* Leaves the gate, so as to wait for something. Coming back fails if it has been closed. */
void executor_step_out(Executor *executor);
bool executor_step_in(Executor *executor);

#endif
