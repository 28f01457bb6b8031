/*
 * Objects that write one another, as those in a room do, should run on one executor: their data
 * then stays in one cache, and their tasks cannot conflict. So the target of a task that has
 * written many objects moves to the home of most of those. A wrong choice costs only time.
 */
#ifndef KERNEL_AFFINITY_H
#define KERNEL_AFFINITY_H

#include "kernel/transaction.h"

enum {
    AFFINITY_CLAIMS = 6 /* fewer say too little */
};

/* The objects that leave an executor after its present batch. All zeroes is none. */
typedef struct Leavers {
    Table slots;
    uint32_t heir; /* where they all go */
    float odds;    /* the heir's objects to each of our own that a task must beat; 0 if no heir */
} Leavers;

/* For a task that has committed, and still holds its claims. */
void affinity_note(Leavers *leavers, const Task *task);

/* For an executor between batches. */
void affinity_send_off(Leavers *leavers, uint32_t giver);

#endif
