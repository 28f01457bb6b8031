/*
 * Arrays. An array's `size` never changes and can be read from its handle. Indices are not checked
 * here, no ticks are charged, and elements come as stored, destructed objects included.
 */
#ifndef VM_ARRAY_H
#define VM_ARRAY_H

#include "vm/value.h"

/*
 * A new array, or the error "Array too large". The caller writes all of its `items` directly, and
 * may lower its `size`, before any LPC code runs or can reach it.
 */
Handle *array_alloc(Vm *vm, size_t size);
Handle *array_from(Vm *vm, const Value *items, size_t size);
Handle *array_filled(Vm *vm, size_t size, Value value);

Value array_get(Vm *vm, Handle *array, uint32_t index);

/* Stores into any array, with the claim, draft and undo record that it needs. */
void array_set(Vm *vm, Handle *array, uint32_t index, Value value);

/* All elements, valid until the array is written or LPC code runs. May take linear time. */
const Value *array_items(Vm *vm, Handle *array);

/* A new array of `size` elements from `start`, in time that depends on `size` alone. */
Handle *array_slice(Vm *vm, Handle *array, uint32_t start, uint32_t size);

/* left + right. Appending to the result of an append takes time only for the new elements. */
Handle *array_concat(Vm *vm, Handle *left, Handle *right);

#endif
