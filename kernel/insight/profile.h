/* --profile: samples each executor's LPC stack, in step with the CPU time that it uses. */
#ifndef KERNEL_INSIGHT_PROFILE_H
#define KERNEL_INSIGHT_PROFILE_H

#include "kernel/transaction.h"

/* Before the working directory changes. On failure it prints the cause and returns false. */
bool profile_open(const char *path);

/* The rest does nothing unless a profile is open. */

/* On an executor's own thread, when it starts. */
void profile_start(Task *task);

/* On the main thread: replaces the file's contents by all samples so far. */
void profile_write(void);

#endif
