/* Logs a task that has run for `long_task` seconds, and again each time that has doubled. */
#ifndef KERNEL_INSIGHT_LONG_TASK_H
#define KERNEL_INSIGHT_LONG_TASK_H

#include "kernel/transaction.h"

/* At each safe point. */
void long_task_check(Task *task);

#endif
