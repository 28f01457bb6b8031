/*
 * Callouts with a delay, and summands. They live in shards, chosen by the target's slot, from their
 * commit until they have run. One that falls due stays there, and the queue gets a pointer to it.
 */
#ifndef KERNEL_TIMERS_H
#define KERNEL_TIMERS_H

#include "kernel/transaction.h"

enum {
    MAX_SHARDS = 64
};

/* Its fields change under the lock of its shard. */
typedef struct Timer {
    Callout callout;
    int64_t due;   /* on the clock of timers_now(); 0 for a summand without delay */
    double sum;    /* of a summand */
    bool is_float; /* how the delay was given */
    bool is_long;  /* as status() counts */
    bool is_summand;
    bool cancelled; /* it is unlinked, and the queue's pointer is all that is left of it */
    uint32_t place; /* 1 + its index in the heap, or 0 once it is in a queue */
    struct Timer *next, **link; /* among the target's */
    struct Timer *same_bucket;
} Timer;

void timers_init(void);

/* Milliseconds since 1970, as the wall clock had them at start-up. It never jumps. */
int64_t timers_now(void);

uint32_t timers_shard(uint32_t slot);
void timers_lock(uint32_t shard);
void timers_unlock(uint32_t shard);
void timers_lock_all(void);
void timers_unlock_all(void);

/* These need the lock of the target's shard. */

/* Takes a task's timer, or merges a summand and frees it. True if it must go to a queue now. */
bool timers_add(Task *task, Timer *timer);
Timer *timers_find(ObjectId target, uint64_t handle);

/* The target's timers, newest first, linked by `next`. */
Timer *timers_of(uint32_t slot);

/* The summand that others are added to, or NULL. */
Timer *timers_summand(uint32_t slot);

/* No more is added to that one. */
void timers_close_summand(uint32_t slot);

/* Ends a pending timer, under a claim on its target. Its credit is the caller's business. */
void timers_remove(Task *task, Timer *timer, Object *target);

/* These take the lock themselves. */

/* A summand takes no more once it starts to run, and takes back what came since if that fails. */
void timers_start_summand(Timer *timer);
void timers_restore_summand(Task *task, Timer *timer);

/*
 * For a timer that leaves its queue. `target` is claimed; or it is NULL for a destructed one, and
 * then the credit is given back.
 */
void timers_finish(Task *task, Timer *timer, Object *target);

/* When an object has been destructed. */
void timers_cancel_all(Task *task, uint32_t slot);

/* How many count as long. */
int64_t timers_count_long(void);

#endif
