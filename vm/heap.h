/*
 * An object's heap: the strings and handles that it owns, each in a cell on one list.
 *
 * Only the task that has claimed the object touches the list. Garbage goes by marking from the
 * object's variables and callouts, once the heap has changed by as much as it holds. No cell points
 * into another heap, so there is no global collection.
 */
#ifndef VM_HEAP_H
#define VM_HEAP_H

#include "vm/pool.h"
#include "vm/value.h"

enum {
    SHARED_TEXT_LENGTH = 1024, /* from here on, heaps share a string's text */
    HEAP_SLACK = 512,
};

typedef enum CellKind {
    CELL_STRING,        /* a String and its text */
    CELL_SHARED_STRING, /* a String, and a count on a shared text */
    CELL_HANDLE,        /* a Stored (vm/stored.h) */
} CellKind;

/* Comes just before each String or Handle in committed space. */
typedef struct Cell {
    struct Cell *next;
    uint32_t owner; /* the object's slot */
    uint8_t kind;
    bool marked;
} Cell;

/* All zeroes is an empty heap. */
typedef struct Heap {
    Cell *cells;
    int64_t credit; /* the bytes found alive last time, less those added or dropped since */
} Heap;

static inline Cell *cell_of(const void *committed)
{
    return (Cell *)committed - 1;
}

/* A string for the object in slot `owner`. A text that is already shared is not copied. */
String *heap_add_string(Pool *pool, Heap *heap, uint32_t owner, const String *string);

/* A copy of the handle's identity, with no body yet. */
struct Stored *heap_add_handle(Pool *pool, Heap *heap, uint32_t owner, const Handle *handle);

/* The bytes of all committed data, roughly. */
int64_t heaps_size(void);

/* Moves all of `from` to `heap`. */
void heap_adopt(Heap *heap, Heap *from);

/* Retires every cell. */
void heap_retire(Pool *pool, Heap *heap);

static inline bool heap_needs_collection(const Heap *heap)
{
    return heap->credit < -HEAP_SLACK;
}

/* A collection: mark from each root, then sweep. */
void heap_mark(Vm *vm, const Value *roots, size_t count);
void heap_sweep(Pool *pool, Heap *heap, size_t root_count);

#endif
