/*
 * The nursery's chunks. Most tasks fit in one, which then stays in the cache from task to task.
 * A large block gets a chunk of its own.
 */
#include "vm/nursery.h"

#include "vm/limits.h"

enum {
#ifdef HYDRA_COLLECT_ALWAYS
    CHUNK_SIZE = 1024, /* each collection takes a new one */
#else
    CHUNK_SIZE = 64 * 1024,
#endif
    LARGE_BLOCK = CHUNK_SIZE / 4,
    FIRST_THRESHOLD = 256 * 1024, /* fits the second-level cache */
    HEADROOM = 16 * 1024 * 1024,
};

/* AddressSanitizer finds a stale pointer only if its chunk is really freed. */
#ifdef __SANITIZE_ADDRESS__
static const size_t most_spare_chunks = 0;
#else
static const size_t most_spare_chunks = 256;
#endif

typedef struct NurseryChunk {
    struct NurseryChunk *next;
    size_t size;
    char bytes[];
} NurseryChunk;

static NurseryChunk *add_chunk(Nursery *nursery, size_t size)
{
    NurseryChunk *chunk = nursery->spare;
    if (size == CHUNK_SIZE && chunk != NULL) {
        nursery->spare = chunk->next;
        nursery->spare_count--;
    } else {
        chunk = memory_alloc(sizeof *chunk + size);
        chunk->size = size;
    }
    chunk->next = nursery->chunks;
    nursery->chunks = chunk;
    nursery->size += size;
    nursery->start = NULL;
    return chunk;
}

static void fill_next(Nursery *nursery, NurseryChunk *chunk, size_t used)
{
    nursery->next = chunk->bytes + used;
    nursery->end = chunk->bytes + chunk->size;
}

NEVER_INLINE void *nursery_grow(Vm *vm, size_t size)
{
    Nursery *nursery = &vm->nursery;
    if (!nursery->unlimited && nursery->size + size > nursery->threshold) {
        /* Garbage counts too here, and an error hook needs room of its own. */
        size_t most = 2 * vm_settings.task_memory + (vm->reporting ? 2 * HEADROOM : HEADROOM);
        limits_request_safe_point(vm);
        if (size > most || nursery->size + size > most) {
            limits_out_of_memory(vm);
        }
    }
    if (size > LARGE_BLOCK) {
        return add_chunk(nursery, size)->bytes;
    }
    NurseryChunk *chunk = add_chunk(nursery, CHUNK_SIZE);
    fill_next(nursery, chunk, size);
    return chunk->bytes;
}

NurseryChunk *nursery_detach(Nursery *nursery)
{
    NurseryChunk *chunks = nursery->chunks;
    nursery->chunks = NULL;
    nursery->size = 0;
    fill_next(nursery, add_chunk(nursery, CHUNK_SIZE), 0);
    return chunks;
}

void nursery_recycle(Nursery *nursery, NurseryChunk *chunks)
{
    for (NurseryChunk *chunk = chunks, *next; chunk != NULL; chunk = next) {
        next = chunk->next;
        if (chunk->size == CHUNK_SIZE && nursery->spare_count + 1 <= most_spare_chunks) {
            chunk->next = nursery->spare;
            nursery->spare = chunk;
            nursery->spare_count++;
        } else {
            free(chunk);
        }
    }
}

void nursery_plan(Nursery *nursery, size_t roots)
{
    size_t live = nursery->size;
    size_t growth = 2 * (live + roots);
    size_t most = vm_settings.task_memory / 2;
    nursery->threshold = live + FIRST_THRESHOLD + (growth < most ? growth : most);
}

NEVER_INLINE void nursery_empty(Nursery *nursery)
{
    nursery_recycle(nursery, nursery_detach(nursery));
    nursery->start = nursery->next;
    nursery->threshold = FIRST_THRESHOLD;
}
