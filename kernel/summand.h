/*
 * The task that runs a summand. No claim keeps others from adding to its object, and what they add
 * once it has started goes to the next summand. That is serial only if they come after this task.
 *
 * So the task marks its object as changing from the start, which holds readers off. If it touches
 * nothing else, it can then take its place in the serial order at its start, however much is added.
 * Any other summand is retried, with the new amounts, unless nothing was added.
 */
#ifndef KERNEL_SUMMAND_H
#define KERNEL_SUMMAND_H

#include "kernel/timers.h"

/* Set when this thread finds an object destructed. That is no read, but may be news from a sender.
 */
extern _Thread_local bool summand_has_seen_gone;

/* With the target as the task's one claim. */
void summand_start(Task *task, Timer *timer);

/* Lets readers in again: for a task that has become long, or is being undone. */
void summand_admit_readers(Task *task);

/* Under the lock of the target's shard, or solo: whether the task can still commit. */
bool summand_holds(const Task *task, bool is_committing);

#endif
