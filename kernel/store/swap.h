/*
 * Objects whose variables are not in memory. Such an object has no `variables`, and the database
 * has them as they are. Its life, its program and its callouts are always in memory.
 */
#ifndef KERNEL_STORE_SWAP_H
#define KERNEL_STORE_SWAP_H

#include "kernel/store/changes.h"
#include "kernel/store/values.h"

/* From any thread: objects are read from this database from now on. Closes the one before. */
void swap_use(Database *database);

/* Claims a live object and brings its variables in, unless they are. Damage is an LPC error. */
const Body *swap_in(Task *task, ObjectId object);

/* The same before any task runs, for the object that the decoder is aimed at. */
bool swap_read(Database *database, Decoder *decoder);

/* Adds to the fault which live object it is about. Returns false. */
bool swap_blame(const char *what, uint32_t slot);

/* Between tasks: drops an object's variables, if the database has them. False if it does not. */
bool swap_out(Task *task, uint32_t slot);

/* Tells the swapper that the object is in use. This writes only once in each of its rounds. */
static inline void swap_note_use(Object *object)
{
    if (UNLIKELY(PEEK(object->state) & STATE_IDLE)) {
        atomic_fetch_and(&object->state, ~(uint32_t)STATE_IDLE);
    }
}

#endif
