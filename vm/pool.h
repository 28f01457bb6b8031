/*
 * Memory for committed data: one pool for each thread that reads or writes it.
 *
 * Readers take no locks, so a block that has been replaced is only retired. It is freed when every
 * other pool has since passed a moment at which its thread held no replaced block. A thread shows
 * such a moment in two steps:
 *
 *     pool_announce();   then: drop every pointer, or validate that none has been replaced
 *     pool_confirm();
 *
 * Each pool counts its own announcements. There is no shared clock: a pool reads the others'
 * counts once for each batch of retired blocks.
 */
#ifndef VM_POOL_H
#define VM_POOL_H

#include "vm/memory.h"

#include <stdatomic.h>

enum {
    POOL_STEP = 16,
    POOL_CLASSES = 33, /* blocks up to 512 bytes are kept for reuse */
    POOL_RETIRED_BYTES = 128 * 1024,
    MAX_POOLS = 264,
};

typedef struct Retired {
    void *block;
    size_t size;
} Retired;

typedef struct Finalizer {
    void (*finish)(void *data);
    void *data;
} Finalizer;

typedef VECTOR(Retired) RetiredList;

typedef struct RetiredBatch {
    RetiredList blocks;
    VECTOR(RetiredList) full; /* a backlog grows by lists, since copying it would be a pause */
    VECTOR(Finalizer) finalizers;
    size_t size;
} RetiredBatch;

typedef struct FreeList {
    void *first;
    size_t room; /* for this many more blocks */
} FreeList;

typedef struct Pool {
    FreeList lists[POOL_CLASSES];
    RetiredBatch open;   /* being filled */
    RetiredBatch sealed; /* waits until each pool has confirmed more than `awaited` says */
    uint64_t awaited[MAX_POOLS];
    size_t open_before;    /* the size of `open` after the last reclaiming */
    bool has_rivals;       /* other threads often read what this one frees */
    _Atomic int64_t taken; /* bytes from malloc, less those given back; others may read it */

    _Alignas(CACHE_LINE) _Atomic uint64_t announced;
    _Atomic uint64_t confirmed; /* UINT64_MAX while the thread is away */
} Pool;

/* Before any other thread that uses a pool starts. A new pool is away. */
Pool *pool_create(void);

/* The bytes of committed data, roughly. */
int64_t pools_size(void);

void *pool_take(Pool *pool, size_t size) __attribute__((returns_nonnull));
void pool_give_back(Pool *pool, void *block, size_t size);

static inline size_t pool_class(size_t size)
{
    return (size + POOL_STEP - 1) / POOL_STEP;
}

static inline void *pool_alloc(Pool *pool, size_t size)
{
    size_t rank = pool_class(size);
    if (LIKELY(rank < POOL_CLASSES && pool->lists[rank].first != NULL)) {
        FreeList *list = &pool->lists[rank];
        void *block = list->first;
        list->first = *(void **)block;
        list->room++;
        return block;
    }
    return pool_take(pool, size);
}

/* For a block, from any pool, that no other thread can be reading. */
static inline void pool_free(Pool *pool, void *block, size_t size)
{
    size_t rank = pool_class(size);
    if (LIKELY(rank < POOL_CLASSES && pool->lists[rank].room != 0)) {
        FreeList *list = &pool->lists[rank];
        *(void **)block = list->first;
        list->first = block;
        list->room--;
    } else {
        pool_give_back(pool, block, size);
    }
}

void pool_make_room(RetiredBatch *batch);

/* For a block that can no longer be reached, though other threads may still be reading it. */
static inline void pool_retire(Pool *pool, void *block, size_t size)
{
    RetiredList *list = &pool->open.blocks;
    if (VECTOR_LACKS(*list, 1)) {
        pool_make_room(&pool->open);
    }
    list->items[list->count++] = (Retired){block, size};
    pool->open.size += size;
}

/* The same for anything else that takes about `size` bytes. */
void pool_retire_with(Pool *pool, void (*finish)(void *data), void *data, size_t size);

void pool_announce(Pool *pool);
void pool_confirm(Pool *pool);

/* A thread that is away holds no pointer to committed data, and holds nobody up. */
void pool_leave(Pool *pool);
void pool_return(Pool *pool);

/* Frees what it can. The calling thread holds no retired block. True if none is left. */
bool pool_reclaim(Pool *pool);

/* The same between tasks, where a backlog, such as a cut leaves, must not be freed in one pause. */
void pool_reclaim_some(Pool *pool);

#endif
