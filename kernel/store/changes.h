/*
 * What has changed since the last cut, and what that cut still needs.
 *
 * A cut divides the commits into those that a checkpoint holds and those that it does not. Each
 * object's `state` has three sets of bits, and a cut only moves on which of them means "changed":
 * the objects that were changed are then pending, until the writer has encoded them. The third set
 * lets a snapshot's cut take over from a checkpoint's that is still being written.
 *
 * Tasks go on meanwhile. A commit that claims a pending object keeps each pointer that it replaces
 * in a table, where the writer looks first, and reports the object as urgent. The memory behind
 * those pointers is retired as usual. It stays readable because the writer has a pool of its own,
 * and confirms (vm/pool.h) only when it has encoded all that was urgent as it announced.
 */
#ifndef KERNEL_STORE_CHANGES_H
#define KERNEL_STORE_CHANGES_H

#include "kernel/store/database.h"
#include "kernel/timers.h"

/* Object.state. The first three occur in each set. */
enum {
    CHANGED_DATA = 1 << 0,
    CHANGED_LIFE = 1 << 1,
    CHANGED_CALLOUTS = 1 << 2,
    CHANGED_ANY = CHANGED_DATA | CHANGED_LIFE | CHANGED_CALLOUTS,
    CHANGED_SET_BITS = 3,
    CHANGED_ALL_SETS = (1 << 3 * CHANGED_SET_BITS) - 1,

    STATE_URGENT = 1 << 9,
    STATE_KEEPS_POINTERS = 1 << 10,
    STATE_KEEPS_TIMERS = 1 << 11,
    STATE_UNCOMMITTED = 1 << 12,  /* encoded, in a transaction that may yet fail */
    STATE_HAS_CALLOUTS = 1 << 13, /* the database may have such a record */
    STATE_IDLE = 1 << 14,         /* unused since the swapper last came by */
    STATE_KEEPS_LIFE = 1 << 15,
};

/* These change only during a cut. */
typedef struct ChangeSets {
    _Alignas(CACHE_LINE) uint32_t shift; /* of the set that means "changed" */
    uint32_t pending;                    /* all bits of the others */
} ChangeSets;

extern ChangeSets change_sets;

/* Whether the changes are news, or the last cut needs something kept first. */
static inline bool changes_matter(const Object *object, uint32_t changes)
{
    uint32_t bits = changes << change_sets.shift;
    return (PEEK(object->state) & (bits | change_sets.pending)) != bits;
}

/* In a commit, for each claim whose changes matter, before anything is published. */
void changes_note(uint32_t slot, uint32_t changes);

/* Under the lock of the slot's shard, before one of its timers is changed. */
void changes_note_timers(uint32_t slot);

/* In a solo task: the program in this slot, or what its master says, may have changed. */
void changes_note_program(uint32_t slot);

/* From any thread. */
void changes_mark(uint32_t slot, uint32_t changes);

/* The rest is for the store. */

enum {
    CHANGE_STRIPES = 64
};

typedef struct ChangeLists {
    IdList slots[CHANGE_STRIPES];
    IdList programs;
} ChangeLists;

/*
 * While no commit is under way, and under the locks of all shards: makes pending what has changed.
 * `lists` is empty, and gets those slots. What is still pending from the one cut before forgets
 * what it has kept; `taken` are the urgent slots that the writer has not got to.
 */
void changes_cut(ChangeLists *lists, const IdList *taken);

/* In the same pause: makes a slot pending for the sake of its callouts. */
void changes_add_pending(ChangeLists *lists, uint32_t slot);

/* What is pending in a slot, as CHANGED_ bits. */
static inline uint32_t changes_pending(uint32_t slot)
{
    uint32_t bits = PEEK(objects[slot].state) & change_sets.pending;
    return (bits | bits >> CHANGED_SET_BITS | bits >> 2 * CHANGED_SET_BITS) & CHANGED_ANY;
}

/* Adds the slots that have become urgent since the last call. */
void changes_take_urgent(IdList *slots);

/* A pending slot as it was at the cut. */
typedef struct SlotAtCut {
    uint64_t life;
    uint32_t master;
    const Body *variables; /* NULL if they were not in memory */
} SlotAtCut;

SlotAtCut changes_slot_at_cut(uint32_t slot);

/* What `place`, in a pending object, held at the cut. `now` was just loaded from it, by acquire. */
const void *changes_pointer_at_cut(uint32_t slot, const void *place, const void *now);

/* Adds copies of the timers that a pending object had at the cut and were not yet due, oldest
 * first. */
typedef VECTOR(Timer) TimerCopies;
void changes_timers_at_cut(uint32_t slot, TimerCopies *timers);

/* The slot is no longer pending, and has those bits of `state` instead. */
void changes_settle(uint32_t slot, uint32_t state);

/* When nothing is pending any more. */
void changes_forget_cut(void);

#endif
