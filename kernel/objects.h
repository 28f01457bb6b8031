/*
 * The object table: parallel arrays, indexed by slot.
 *
 * A Life says whether there is an object and what it runs. Every call and test of a reference reads
 * it, and it is seldom written. An Object holds the data, which tasks write all the time, so it has
 * a cache line to itself. Both have a word that readers note and validate (kernel/transaction.h).
 */
#ifndef KERNEL_OBJECTS_H
#define KERNEL_OBJECTS_H

#include "kernel/lock.h"
#include "vm/stored.h"

enum {
    /* The low bits of a word are 0, or the number of the executor that is committing a change. */
    WORD_MARK = (1 << 10) - 1,
    VERSION_STEP = 1 << 10,

    LIFE_ALIVE = 1 << 10,
    LIFE_CLONE = 1 << 11,
    LIFE_CREATED = 1 << 12, /* create() has been called */
    LIFE_TOUCHED = 1 << 13, /* by call_touch() */
    LIFE_ENDED = 1 << 14,   /* only in a Claim: the task has destructed it */
    GENERATION_SHIFT = 32,
};

typedef struct Life {
    _Atomic uint64_t word;   /* the generation of the present or next object, and the flags */
    _Atomic uint32_t master; /* its master's slot, or its own; the release pairs with readers */
    _Atomic uint32_t home;   /* whose queue holds its due callouts; changes under that lock */
} Life;

/* Any task may read the first three. The rest belongs to whoever has the claim. */
typedef struct Object {
    _Alignas(CACHE_LINE) _Atomic uint64_t version;
    Body *_Atomic variables;
    _Atomic uint32_t owner;          /* the number, from 1, of the executor that has claimed it */
    uint32_t claim;                  /* its place among that executor's claims */
    const String *_Atomic signature; /* the label of the function that last claimed it: a hint */
    _Atomic uint32_t
        state;         /* as the store sees it (kernel/store/changes.h); anybody may change it */
    uint32_t follower; /* the slot that was claimed next but one, the last time: a hint */
    Heap heap;
    struct Parcel *parcels; /* the arguments of pending callouts, where they point into the heap */
} Object;

extern Life *lives;
extern Object *objects;
extern Program **programs; /* of masters; changed by solo tasks only */

/* Slot 0 is that of SYSTEM_OBJECT. No slot is this high. */
extern uint32_t slot_capacity;

void objects_init(uint32_t limit);

/*
 * Takes stock of a table that has been filled from a file, up to `extent`. Returns the slots in
 * use, or -1 if the limit is too low for them.
 */
int64_t objects_restore(uint32_t extent);

/* One more than the highest slot that has been handed out. */
uint32_t objects_extent(void);

static inline uint32_t slot_of(ObjectId object)
{
    return (uint32_t)object;
}

/* The id of the object that a life word is about. */
static inline ObjectId life_id(uint64_t word, uint32_t slot)
{
    return word >> GENERATION_SHIFT << GENERATION_SHIFT | slot;
}

static inline bool life_matches(uint64_t word, ObjectId object)
{
    return (word ^ object) >> GENERATION_SHIFT == 0;
}

static inline Program *program_in(uint32_t slot)
{
    return programs[PEEK(lives[slot].master)];
}

/* Free slots that one executor keeps, so that cloning takes no lock. */
typedef VECTOR(uint32_t) SlotCache;

/* 0 if neither the cache nor the common stock has one. */
uint32_t slots_take(SlotCache *cache);
void slots_give(SlotCache *cache, uint32_t slot);

/* Moves all of a cache to the common stock. */
void slots_surrender(SlotCache *cache);

#endif
