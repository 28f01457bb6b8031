/*
 * The `call_outs` limit. Each pending callout has used up one credit. Executors keep some at hand,
 * and go to the common stock once in many callouts. Only a solo task can see that none are left.
 */
#ifndef KERNEL_CREDITS_H
#define KERNEL_CREDITS_H

#include "kernel/transaction.h"

void credits_init(int64_t limit);

/* False at the limit. May make the task solo. */
bool credits_refill(Task *task);

static inline bool credits_take(Task *task)
{
    if (UNLIKELY(PEEK(task->callout_credit) <= 0) && !credits_refill(task)) {
        return false;
    }
    BUMP(task->callout_credit, -1);
    return true;
}

static inline void credits_give(Task *task, int64_t count)
{
    BUMP(task->callout_credit, count);
}

/* Between tasks: returns to the stock what the executor has too many of. */
void credits_trim(Task *task);

/* The number of pending callouts: about, or exactly, for which the task is made solo. */
int64_t credits_in_use(void);
int64_t credits_count_exactly(Task *task);

#endif
