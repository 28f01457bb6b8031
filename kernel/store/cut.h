/* A cut: one state of the world, between two commits, and the writing of it (see changes.h). */
#ifndef KERNEL_STORE_CUT_H
#define KERNEL_STORE_CUT_H

#include "kernel/store/changes.h"
#include "kernel/store/world.h"

typedef struct CutProgram {
    uint32_t slot;
    const Program *program; /* NULL if the slot has none any more */
    Buffer head;
} CutProgram;

typedef struct Cut {
    World world;
    ChangeLists changed;
    VECTOR(CutProgram) programs;
    TimerCopies due; /* what the queues held, as kernel/store/callouts.h describes */
    bool for_snapshot;
} Cut;

/* Before the executors start. */
void cut_init(void);

/*
 * While no commit is under way. The cut is open until it has been written or dropped, and only one
 * can be. Its cost depends on the callouts that are due, not on the objects that have changed.
 */
Cut *cut_take(void);

/* Puts an open cut into a transaction on the state of an earlier one, whose `extent` is given. */
bool cut_write(Cut *cut, Database *database, uint32_t extent);
void cut_drop(Cut *cut);

/* Frees one that is no longer open. Unless it was committed, the next cut takes its changes. */
void cut_end(Cut *cut, bool committed);

#endif
