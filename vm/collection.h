/* What the rest of the VM, and whoever stores values, must know of arrays and mappings inside. */
#ifndef VM_COLLECTION_H
#define VM_COLLECTION_H

#include "vm/stored.h"

/*
 * Arrays made by appending share one buffer, of which each is a prefix. Such a buffer starts with
 * this header, in the room of one value. A handle has one just before its items if it is
 * SPACE_BORROWED or has spare items.
 */
typedef struct ArrayBuffer {
    uint32_t used, capacity;
    Value *moved; /* during a collection: the items of its copy */
} ArrayBuffer;

static inline ArrayBuffer *array_buffer(const Handle *array)
{
    return (ArrayBuffer *)array->items - 1;
}

/* Where an element is written. This makes no undo record. */
Value *array_item(Vm *vm, Handle *array, uint32_t index);

/* left + ({ item }), without the array on the right. Charges ticks for a huge one. */
Handle *array_append(Vm *vm, Handle *left, Value item);

/*
 * A mapping's items are a hash table of keys and values in turn, whose length is a power of two.
 * A place is free if its value has TAG_NIL.
 */

/* The committed body for `count` pairs, given as keys and values in turn. */
Body *mapping_body(Pool *pool, const Value *pairs, size_t count);

/* Sets a pair, or removes it for TAG_NIL, with no limit, no undo record and no look at a life. */
void mapping_restore(Vm *vm, Handle *mapping, Value key, Value value);

#endif
