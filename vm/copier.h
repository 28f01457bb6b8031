/*
 * Commit's copying. An object keeps its own copy of whatever it reaches in the nursery or in other
 * objects, with the aliases and cycles that those had. Nothing made here can be seen by other
 * tasks until drafts_publish(), so a commit that fails only has to retire it.
 */
#ifndef VM_COPIER_H
#define VM_COPIER_H

#include "vm/stored.h"
#include "vm/table.h"

typedef struct HandleCopy {
    const Handle *from;
    Stored *to;
} HandleCopy;

/* What a variable had. Another core may have made it, so it is looked at only once it is fetched.
 */
typedef struct LostString {
    String *string;
    uint32_t owner;
} LostString;

/* All zeroes but `vm` is a new one. */
typedef struct Copier {
    Vm *vm;
    uint32_t owner; /* the slot of the object that is being copied for */
    Heap *heap;     /* where its new cells go */
    bool claimed;   /* whether the task has claimed it */
    size_t size;    /* of all that this commit has copied */
    Table copies;   /* from an original and an owner, where its own hint does not serve */
    VECTOR(HandleCopy) handles;
    size_t filled;         /* those before it have their bodies */
    VECTOR(String *) held; /* made for variables */
    VECTOR(LostString) released;
} Copier;

static inline void copier_aim(Copier *copier, uint32_t owner, Heap *heap, bool claimed)
{
    copier->owner = owner;
    copier->heap = heap;
    copier->claimed = claimed;
}

/*
 * Replaces each value by what the owner keeps of it. `old` is NULL, or what the same places hold
 * in the owner's committed state.
 */
void copier_keep(Copier *copier, Value *values, const Value *old, size_t count);

/*
 * The same for the draft of an object's variables, whose committed ones are `old` or NULL.
 *
 * Variables often get a new text, such as the last thing said. So a variable holds a short string
 * by itself, outside the heap, and that is retired when the variable changes. It is SPACE_LENT, so
 * any other place that keeps it has a copy.
 */
void copier_keep_variables(Copier *copier, Body *draft, const Body *old);

/* Retires an object's committed variables, with the strings that they hold. Takes NULL. */
void variables_retire(Pool *pool, Body *variables);

/* Retires the strings that variables have lost, or if the commit has failed, those made for them.
 */
void copier_settle(Copier *copier, bool committed);

/* Makes the new bodies and pages of all drafts. */
void copier_stage_drafts(Copier *copier);

/* Puts them in place, and retires those that they replace. */
void drafts_publish(Vm *vm);

void copier_reset(Copier *copier);

#endif
