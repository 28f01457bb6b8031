/* The callouts that a task has started. They reach their targets when it commits. */
#ifndef KERNEL_OUTBOX_H
#define KERNEL_OUTBOX_H

#include "config/command_line.h"
#include "kernel/timers.h"

/* When a callout is to run. All zeroes is at once. */
typedef struct Delay {
    int64_t due;
    bool is_float, is_long;
} Delay;

/* Returns the handle, or raises "Too many callouts". `name` and `args` lie on the VM stack. */
uint64_t outbox_add(Task *task, ObjectId target, const Value *name, Delay delay, const Value *args,
                    uint32_t count);
void outbox_add_summand(Task *task, ObjectId target, const Value *name, Delay delay, double amount,
                        const Value *args, uint32_t count);

/* The callout that an entry of an outbox or a queue stands for. */
static inline Callout *callout_behind(Callout *entry)
{
    return entry->kind == CALLOUT_TIMER ? &entry->timer->callout : entry;
}

/* The entry with that handle, or NULL. */
Callout *outbox_find(Task *task, uint64_t handle);

/* The entry of the summand that the task has started for a target and not removed, or NULL. */
Callout *outbox_summand(Task *task, ObjectId target);

/* Takes back all but the first `count`. */
void outbox_drop(Task *task, size_t count);

/* The steps of a commit, in order. Making parcels may claim objects, and so abandon the task. */
void outbox_make_parcels(Task *task);

/* Sets of the locks that a commit holds. */
typedef struct Delivery {
    struct Queue *only; /* the one lock, as for most tasks; or NULL, and the rest is set */
    uint64_t shards;
    uint64_t queues[COMMAND_LINE_MAX_EXECUTORS / 64];
} Delivery;

/* `watches` if the task has watches, removals or a summand, whose locks are then taken too. */
void outbox_lock(Task *task, Delivery *delivery, bool watches);
void outbox_deliver(Task *task, const Delivery *delivery);
void outbox_unlock(const Delivery *delivery);

#endif
