/*
 * The store keeps the world in files (docs/persistence.md). Everything that it writes starts as a
 * cut (kernel/store/changes.h) and goes to the working database. A checkpoint is no more than that,
 * and a snapshot is a copy of that database as the cut left it.
 */
#ifndef KERNEL_STORE_STORE_H
#define KERNEL_STORE_STORE_H

#include "vm/memory.h"

/* On the main thread, before the executors start. `has_snapshot` if the world came from one. */
void store_start(bool has_snapshot);

/* From any thread, once the world's first task has succeeded: checkpoints may be taken. */
void store_begin_checkpoints(void);

/* By an executor that is alone and between tasks. The snapshot is written in the background. */
void store_snapshot(void);

/* Likewise: waits for it, and gives the number of its cut. False if it could not be written. */
bool store_await_snapshot(uint64_t *cut);

/* From any thread. The second also waits for it, or for its failure, and is for outside the gate.
 */
void store_hasten_checkpoint(void);
void store_await_checkpoint(void);

/* From any thread: after the next checkpoint, all objects leave memory. */
void store_swap_out(void);

/* In seconds, since the cut of the last checkpoint; negative if there has been none. */
double store_checkpoint_age(void);

/* On the main thread, after the executors. False if something could not be written. */
bool store_stop(bool last_checkpoint);

#endif
