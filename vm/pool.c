/* Free lists in front of malloc, and the reclamation of retired blocks by quiescent states. */
#include "vm/pool.h"

#include <assert.h>

#define AWAY UINT64_MAX

enum {
    LEAST_RECLAIMED = 256, /* blocks */
    LONGEST_LIST = 1 << 14,
};

/* Under AddressSanitizer a freed block must really be freed. */
#ifdef __SANITIZE_ADDRESS__
static const size_t kept_bytes = 0;
#else
static const size_t kept_bytes = (size_t)128 * 1024; /* in each class */
#endif

static Pool *pools[MAX_POOLS];
static size_t pool_count;

Pool *pool_create(void)
{
    assert(pool_count < MAX_POOLS);
    Pool *pool = memory_reserve(sizeof *pool);
    for (size_t rank = 1; rank < POOL_CLASSES; rank++) {
        pool->lists[rank].room = kept_bytes / (rank * POOL_STEP);
    }
    atomic_init(&pool->confirmed, AWAY);
    pools[pool_count++] = pool;
    return pool;
}

static void count(Pool *pool, int64_t bytes)
{
    int64_t taken = atomic_load_explicit(&pool->taken, memory_order_relaxed);
    atomic_store_explicit(&pool->taken, taken + bytes, memory_order_relaxed);
}

NEVER_INLINE void *pool_take(Pool *pool, size_t size)
{
    size = pool_class(size) * POOL_STEP;
    count(pool, (int64_t)size);
    return memory_alloc(size);
}

NEVER_INLINE void pool_give_back(Pool *pool, void *block, size_t size)
{
    count(pool, -(int64_t)(pool_class(size) * POOL_STEP));
    free(block);
}

int64_t pools_size(void)
{
    int64_t size = 0;
    for (size_t i = 0; i < pool_count; i++) {
        size += atomic_load_explicit(&pools[i]->taken, memory_order_relaxed);
    }
    return size;
}

NEVER_INLINE void pool_make_room(RetiredBatch *batch)
{
    if (batch->blocks.count >= LONGEST_LIST) {
        *VECTOR_ADD(batch->full) = batch->blocks;
        batch->blocks = (RetiredList){0};
    }
    VECTOR_RESERVE(batch->blocks, 1);
}

void pool_retire_with(Pool *pool, void (*finish)(void *data), void *data, size_t size)
{
    *VECTOR_ADD(pool->open.finalizers) = (Finalizer){finish, data};
    pool->open.size += size + sizeof(Finalizer);
}

/*
 * These read-modify-writes order the thread's later reads after the change. They pair with the one
 * in seal(): either the sealer sees the new count, or this thread sees the blocks replaced.
 */
void pool_announce(Pool *pool)
{
    atomic_fetch_add(&pool->announced, 1);
}

void pool_return(Pool *pool)
{
    atomic_exchange(&pool->confirmed, atomic_load_explicit(&pool->announced, memory_order_relaxed));
}

/* The release pairs with the load in is_ripe(): our reads are over before a block is freed. */
void pool_confirm(Pool *pool)
{
    uint64_t announced = atomic_load_explicit(&pool->announced, memory_order_relaxed);
    atomic_store_explicit(&pool->confirmed, announced, memory_order_release);
}

void pool_leave(Pool *pool)
{
    pool_announce(pool);
    atomic_store_explicit(&pool->confirmed, AWAY, memory_order_release);
}

static void seal(Pool *pool)
{
    RetiredBatch empty = pool->sealed;
    pool->sealed = pool->open;
    pool->open = empty;
    atomic_fetch_add(&pool->announced, 0);
    for (size_t i = 0; i < pool_count; i++) {
        pool->awaited[i] = atomic_load(&pools[i]->announced);
    }
}

static bool is_ripe(const Pool *pool)
{
    for (size_t i = 0; i < pool_count; i++) {
        if (pools[i] != pool && atomic_load(&pools[i]->confirmed) <= pool->awaited[i]) {
            return false;
        }
    }
    return true;
}

/* Other cores may have read the block. Here many lines can be on their way back at once. */
static void take_back(const Retired *retired)
{
    for (size_t offset = 1; offset < retired->size; offset += CACHE_LINE) {
        memory_prefetch_to_write((char *)retired->block + retired->size - offset);
    }
}

/* Frees up to `most` blocks, and returns how many more might have been. */
static size_t free_list(Pool *pool, RetiredList *list, size_t most)
{
    size_t count = list->count < most ? list->count : most;
    bool has_rivals = pool->has_rivals;
    list->count -= count;
    for (size_t i = list->count, end = i + count; i != end; i++) {
        const Retired *retired = &list->items[i];
        if (has_rivals && retired->size > CACHE_LINE && pool_class(retired->size) < POOL_CLASSES) {
            take_back(retired);
        }
        pool_free(pool, retired->block, retired->size);
    }
    return most - count;
}

static size_t free_blocks(Pool *pool, RetiredBatch *batch, size_t most)
{
    while ((most = free_list(pool, &batch->blocks, most)) != 0 && batch->full.count != 0) {
        VECTOR_FREE(batch->blocks);
        batch->blocks = batch->full.items[--batch->full.count];
    }
    return most;
}

static bool reclaim(Pool *pool, size_t most)
{
    for (RetiredBatch *sealed = &pool->sealed;; seal(pool)) {
        if (sealed->size != 0) {
            if (!is_ripe(pool) || (most = free_blocks(pool, sealed, most)) == 0) {
                return false;
            }
            VECTOR_EACH (finalizer, sealed->finalizers) {
                finalizer->finish(finalizer->data);
            }
            sealed->finalizers.count = sealed->size = 0;
        }
        if (pool->open.size == 0) {
            return true;
        }
    }
}

bool pool_reclaim(Pool *pool)
{
    bool is_empty = reclaim(pool, SIZE_MAX);
    pool->open_before = pool->open.size;
    return is_empty;
}

/* More than can have been retired since the last call, so that a backlog always shrinks. */
void pool_reclaim_some(Pool *pool)
{
    reclaim(pool, LEAST_RECLAIMED + (pool->open.size - pool->open_before) / POOL_STEP);
    pool->open_before = pool->open.size;
}
