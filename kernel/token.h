/* The one token, which a task needs to be irrevocable or solo. */
#ifndef KERNEL_TOKEN_H
#define KERNEL_TOKEN_H

#include "kernel/transaction.h"

bool token_is_held(const Task *task);

/* True if the task has it now. */
bool token_try(const Task *task);

/*
 * Between tasks and outside the gate: waits for it, but not behind a long task. After a failure the
 * next turn is kept for this executor, if it comes back soon.
 */
bool token_await(const Task *task);
void token_release(void);

/* Gives up the reservation that a failed wait may have left. */
void token_withdraw(const Task *task);

#endif
