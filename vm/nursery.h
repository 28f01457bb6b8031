/*
 * A task's memory: chunks that are filled by bumping a pointer and emptied all at once.
 * Allocation never collects. It only asks for a safe point, where vm/collector.c does.
 */
#ifndef VM_NURSERY_H
#define VM_NURSERY_H

#include "vm/value.h"

enum {
    NURSERY_ALIGNMENT = 8
};

typedef struct Nursery {
    char *next, *end;
    char *start;                 /* of the only chunk in use, or NULL if it is not so simple */
    struct NurseryChunk *chunks; /* in use, the newest first */
    struct NurseryChunk *spare;  /* kept for reuse */
    size_t spare_count;
    size_t size;      /* of the chunks in use */
    size_t threshold; /* the size at which to collect */
    bool unlimited;   /* while an error could not be handled: in a collection, rollback or commit */
} Nursery;

/* Raises "Out of task memory" if the nursery has grown far past that limit. */
void *nursery_grow(Vm *vm, size_t size) __attribute__((returns_nonnull));

static inline void *nursery_alloc(Vm *vm, Nursery *nursery, size_t size)
{
    size = (size + NURSERY_ALIGNMENT - 1) & ~(size_t)(NURSERY_ALIGNMENT - 1);
    char *block = nursery->next;
    if (UNLIKELY(size > (size_t)(nursery->end - block))) {
        return nursery_grow(vm, size);
    }
    nursery->next = block + size;
    return block;
}

/* Starts afresh, and returns the chunks that were in use; they stay readable until recycled. */
struct NurseryChunk *nursery_detach(Nursery *nursery);
void nursery_recycle(Nursery *nursery, struct NurseryChunk *chunks);

/* After a collection, in which roots of that many bytes were visited: plans the next. */
void nursery_plan(Nursery *nursery, size_t roots);

/* Forgets all that was allocated. */
void nursery_empty(Nursery *nursery);

static inline void nursery_reset(Nursery *nursery)
{
#ifndef __SANITIZE_ADDRESS__
    if (LIKELY(nursery->start != NULL)) {
        nursery->next = nursery->start;
        return;
    }
#endif
    nursery_empty(nursery);
}

#endif
