/*
 * The undo log of atomic calls: for each variable, element or pair that one overwrites, what was
 * there before. A record names its place as LPC would, so it survives drafts, growth and the
 * collector. What the atomic call has made itself needs no records.
 */
#ifndef VM_UNDO_H
#define VM_UNDO_H

#include "vm/vm.h"

typedef struct Undo {
    Value container; /* an array, a mapping, or an object of either kind */
    Value key;       /* a mapping's key, or an index */
    Value old;       /* TAG_NIL for a pair that did not exist */
} Undo;

/* Only inside an atomic call. May raise "Out of task memory". */
void undo_note(Vm *vm, Value container, Value key, Value old);

/* Whenever an atomic call starts or fails: what is noted from here on is not known to be logged. */
void undo_restart_filter(Vm *vm);

/* Undoes all records but the first `count`. Raises nothing. */
void undo_back_to(Vm *vm, size_t count);

#endif
