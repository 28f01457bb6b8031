/* Decides which objects leave memory, and when. */
#ifndef KERNEL_STORE_SWAPPER_H
#define KERNEL_STORE_SWAPPER_H

#include "kernel/executor.h"

/* Before the executors start. 0 is no limit. */
void swapper_init(int64_t limit);

/* Between tasks, if there is a limit. May leave the gate, to wait for the database. */
void swapper_keep_limit(Executor *executor);

/* From any thread: all objects that the database has as they are leave memory soon. */
void swapper_drop_all(void);

#endif
