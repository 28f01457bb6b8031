/* Moves objects from one executor to another, with all their due callouts in order. */
#ifndef KERNEL_STEAL_H
#define KERNEL_STEAL_H

#include "kernel/queue.h"
#include "kernel/transaction.h"

/* For an idle executor: takes about half of the victim's waiting objects. False if it got none. */
bool steal_from(Task *thief, uint32_t victim);

/* For an executor between batches: gives the objects in these slots to another. */
void steal_give_some(uint32_t giver, uint32_t heir, const Table *slots);

/* For an executor between batches: gives all that it has to another, and parks its queue. */
void steal_give_all(uint32_t giver);

#endif
