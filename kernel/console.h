/* The driver object's messages, which reach standard output once each and in the order of commit.
 */
#ifndef KERNEL_CONSOLE_H
#define KERNEL_CONSOLE_H

#include "kernel/transaction.h"

/* Held by a task that has printed, from before it validates until its text is written. */
void console_lock(void);
void console_unlock(void);

/* Writes what the task has printed so far. It holds the lock, or runs alone. */
void console_release(Task *task);

#endif
