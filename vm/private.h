/*
 * Changes in place to a string, array or mapping that only one local holds
 * (compiler/generate/private.c).
 *
 * `mark` is two registers. The first holds the copy that was last made for `local`. The second says
 * how often call_trace() had then shown a parameter, which is the one other way to reach a local.
 */
#ifndef VM_PRIVATE_H
#define VM_PRIVATE_H

#include "vm/value.h"

/* local[index] = byte */
void private_store(Vm *vm, Value *local, Value *mark, Value index, Value byte);

/* local += more */
void private_add(Vm *vm, Value *local, Value *mark, Value more);

/* local = local[from .. to]; NULL is an open end. */
void private_cut(Vm *vm, Value *local, Value *mark, const Value *from, const Value *to);

#endif
