/* A cut: one state of the world, between two commits (kernel/store/changes.h). */
#ifndef KERNEL_STORE_CUT_H
#define KERNEL_STORE_CUT_H

#include "kernel/store/changes.h"
#include "kernel/store/lives.h"
#include "kernel/store/world.h"

#include <pthread.h>

typedef struct CutProgram {
    uint32_t slot;
    const Program *program; /* NULL if the slot has none any more */
    Buffer head;
} CutProgram;

/* While it is open, its fields are under its lock. */
typedef struct Cut {
    pthread_mutex_t lock;
    _Atomic bool is_wanted; /* somebody is waiting for that lock */
    bool is_open;           /* objects may be pending for it */
    bool for_snapshot;      /* under the lock of kernel/store/store.c */
    uint32_t takes;
    int64_t taken_at;
    World world;
    ChangeLists changed[2]; /* for each take */
    VECTOR(CutProgram) programs;
    TimerCopies due; /* what the queues held, as kernel/store/callouts.h describes */
    IdList urgent;   /* what the writer has taken, and not yet encoded */
    LifeChanges lives;
} Cut;

/* Keeps readable what the open cut needs. It is away while there is none. */
extern Pool *cut_pool;

/* Before the executors start. */
void cut_init(void);

/*
 * While no commit is under way, and no cut is open. Its cost depends on the callouts that are due,
 * not on the objects that have changed.
 */
Cut *cut_take(void);

/* Likewise, once at most: moves a cut to the present. False if it is no longer open. */
bool cut_retake(Cut *cut);

/* May visit a slot twice. */
void cut_each_slot(const Cut *cut, void (*visit)(uint32_t slot, void *data), void *data);

/* One of these ends its being open: under its lock when nothing is pending, or by giving up. */
void cut_close(Cut *cut);
void cut_drop(Cut *cut);

/* Then this frees it. Unless it was committed, the next cut takes its changes. */
void cut_end(Cut *cut, bool committed);

#endif
