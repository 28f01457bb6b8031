/*
 * Mappings. These functions apply value_live() to what they take and give, so a pair whose key or
 * value is destructed does not exist for them. They charge no ticks.
 */
#ifndef VM_MAPPING_H
#define VM_MAPPING_H

#include "vm/value.h"

typedef struct Pair {
    Value key;
    Value value;
} Pair;

/* An empty mapping with room for that many pairs. */
Handle *mapping_new(Vm *vm, size_t expected);
Handle *mapping_copy(Vm *vm, Handle *mapping);

/* nil for a missing key. */
Value mapping_get(Vm *vm, Handle *mapping, Value key);

/* Storing nil removes the pair. Raises "Mapping too large to grow". */
void mapping_set(Vm *vm, Handle *mapping, Value key, Value value);

/* left + right, in which right wins. Raises "Mapping too large". */
Handle *mapping_merge(Vm *vm, Handle *left, Handle *right);

/* The same in place, in a mapping that nobody else can see. False, with no change, if a copy is
 * called for. */
bool mapping_absorb(Vm *vm, Handle *mapping, Handle *more);

/* Constant time, unless the mapping holds objects. */
uint32_t mapping_size(Vm *vm, Handle *mapping);

/* A copy of the pairs in the nursery, valid until LPC code runs: in any order, or in key order. */
Pair *mapping_pairs(Vm *vm, Handle *mapping, uint32_t *count);
Pair *mapping_sorted(Vm *vm, Handle *mapping, uint32_t *count);

#endif
