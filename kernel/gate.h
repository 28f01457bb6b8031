/*
 * The gate, through which executors are stopped. An executor is inside it while it has work, and
 * looks at its state between tasks and at safe points, which costs one read of a quiet cache line.
 */
#ifndef KERNEL_GATE_H
#define KERNEL_GATE_H

#include "kernel/lock.h"

typedef enum GateState {
    GATE_OPEN,
    GATE_PAUSED, /* no commit is under way; tasks wait at safe points and then go on */
    GATE_SOLO,   /* one task runs; the others have finished or been abandoned */
    GATE_CLOSED, /* for good */
} GateState;

GateState gate_state(void);

static inline bool gate_is_open(void)
{
    return gate_state() == GATE_OPEN;
}

/*
 * Between tasks. Entering waits until the gate has been opened, and returns false if it is closed.
 * It may be shut again by then, but waits for the executor, which should attempt one task.
 */
bool gate_enter(void);
void gate_leave(void);

/* In a task that is not solo: waits here while the gate is paused. */
void gate_allow_pause(void);

/* From inside, holding the token. False if the gate has been closed. */
bool gate_stop_others(void);

/* From outside, on one thread. False if the gate has been closed. */
bool gate_pause(void);

/* Ends either of those, unless the gate has been closed. */
void gate_reopen(void);

/* From any thread. Running tasks are abandoned at their next safe point. */
void gate_close(void);

#endif
