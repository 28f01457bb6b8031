/* An object's pending callouts, as a task sees them: the committed ones, and its own. */
#ifndef KERNEL_PENDING_H
#define KERNEL_PENDING_H

#include "kernel/transaction.h"

/* remove_call_out(): the time that was left, or -1. */
Value pending_remove(Task *task, ObjectId object, uint64_t handle);

/* status(object)[O_CALLOUTS]. */
Value pending_list(Task *task, ObjectId object);

/* Whether no message has made untrue what the task learnt. `locked` says that commit has the locks.
 */
bool pending_watches_hold(Task *task, bool locked);

/* The committed callouts that count as long, and that the task has removed. */
int64_t pending_count_removed_long(const Task *task);

/* After a commit. */
void pending_finish_removals(Task *task);

/* Disposes of an entry of a queue whose target is destructed, unless somebody else has. */
void pending_drop(Task *task, Callout *entry);

/* In a solo task: does so for all such callouts. */
void pending_drop_dead(Task *task);

#endif
