/*
 * An executor's due callouts, first in, first out. All due callouts of an object are in the queue
 * of its home.
 *
 * Others append to the inbox, under the lock. The owner swaps that with its running batch, which it
 * then works through with no lock. What makes that safe is the claim: whoever runs, removes or
 * steals a callout has claimed its target, and leaves 0 in `target` before letting go.
 */
#ifndef KERNEL_QUEUE_H
#define KERNEL_QUEUE_H

#include "kernel/callout.h"
#include "vm/table.h"

#include <semaphore.h>

typedef struct Batch {
    VECTOR(Callout) callouts;

    /* An index of the first `earlier.count` callouts, made only when somebody looks for one. */
    VECTOR(uint32_t) earlier; /* for each, 1 + the place of the one before it with that target */
    Table places;             /* 1 + a place: from (handle, 1), or from (target, 0) for its last */
} Batch;

typedef struct Queue {
    _Alignas(CACHE_LINE) Lock lock;
    _Atomic bool sleeping;   /* the owner needs a post on `alarm` */
    _Atomic bool parked;     /* it is empty, and objects that are at home here must move */
    _Atomic size_t arrivals; /* the inbox's count */
    Batch inbox;

    _Alignas(CACHE_LINE) Batch running; /* changes size only under the lock */
    _Atomic size_t head;                /* the owner has passed the callouts before this one */
    _Atomic size_t length;              /* the running batch's count */
    _Atomic bool skipped;               /* some of those still wait */
    sem_t alarm;
} Queue;

extern Queue *queues;

/* New objects get a home below this, and the executors from it on are parked or about to be. */
extern _Atomic uint32_t active_executors;

void queues_init(uint32_t count);

/* Spreads numbers over the queues that are not parked. The first never is. */
uint32_t queue_pick_active(uint32_t number);

/* Locks the queue of a slot's home, which stays its home until the unlock. */
Queue *queue_lock_home(uint32_t slot);

/* Wakes the owner if it has been given something. */
void queue_unlock(Queue *queue);

static inline void queue_append(Queue *queue, const Callout *callout)
{
    memcpy(VECTOR_ADD(queue->inbox.callouts), callout, sizeof *callout);
}

/* Wakes the owner if it sleeps. */
void queue_wake(Queue *queue);

/* A guess at the number of callouts that wait. */
size_t queue_backlog(const Queue *queue);

/* For the owner, at the end of a batch: what it skipped comes first, and then the inbox. */
void queue_swap(Queue *queue);

/* Under the lock and a claim on the target. NULL if there is no such callout. */
Callout *queue_find(Queue *queue, ObjectId target, uint64_t handle);

/* Likewise: counts an object's callouts that have no timer, and adds them to `found`, unless
 * that is NULL, newest first. */
typedef VECTOR(Callout) CalloutList;
size_t queue_list(Queue *queue, ObjectId target, CalloutList *found);

#endif
