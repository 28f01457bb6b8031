/*
 * Tasks that come from outside LPC: connection events, signals, start-up.
 * An event waits in the same queue as its target's callouts, and runs with the target claimed.
 */
#ifndef KERNEL_EVENT_H
#define KERNEL_EVENT_H

#include "vm/value.h"

/* The target of events that belong to no object. LPC code never sees it. */
#define SYSTEM_OBJECT ((ObjectId)1 << 32)

typedef struct Event Event;

/* Embed it in a struct of your own, which must last until `finish`. */
struct Event {
    /* The task. Called again after each conflict. An uncaught LPC error ends it, and it commits. */
    void (*run)(Vm *vm, Event *event);

    /*
     * Called once, on an executor, outside any task: after the commit and its effects, or with
     * `ran` false if the target was destructed first. May be NULL.
     */
    void (*finish)(Event *event, bool ran);
};

/* From any thread, and from an effect. One target's events run in the order they were posted. */
void event_post(ObjectId target, Event *event);

#endif
