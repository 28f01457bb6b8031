/* The object table as it is stored: pages of lives, so that a start reads few records. */
#ifndef KERNEL_STORE_LIVES_H
#define KERNEL_STORE_LIVES_H

#include "kernel/store/database.h"

typedef struct LifeChange {
    uint32_t slot, master;
    uint64_t word;
    size_t order; /* of two for one slot, the higher counts */
} LifeChange;

typedef VECTOR(LifeChange) LifeChanges;

/* Patches the pages. `extent` is one more than the highest slot stored, before and after. */
bool lives_store(Database *database, LifeChanges *changes, uint32_t *extent);

/* Fills the object table, whose programs are there already. No variables are loaded. */
bool lives_restore(Database *database, uint32_t extent);

#endif
