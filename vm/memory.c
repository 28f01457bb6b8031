/* Checked allocation, vectors, buffers and arenas. No function here returns a failure. */
#include "vm/memory.h"

#include <stdio.h>

enum {
    FIRST_CAPACITY = 8,
    ARENA_ALIGNMENT = 8,
    SMALLEST_CHUNK = 1024,
    LARGEST_CHUNK = 64 * 1024,
};

typedef struct ArenaChunk {
    struct ArenaChunk *next;
    char bytes[];
} ArenaChunk;

void memory_exhausted(size_t size)
{
    fprintf(stderr, "hydra: out of memory (asked for %zu bytes)\n", size);
    abort();
}

static void *checked(void *block, size_t size)
{
    if (block == NULL) {
        memory_exhausted(size);
    }
    return block;
}

void *memory_alloc(size_t size)
{
    return checked(malloc(size ? size : 1), size);
}

void *memory_zeroed(size_t count, size_t size)
{
    return checked(calloc(count ? count : 1, size ? size : 1), count * size);
}

void *memory_resize(void *block, size_t size)
{
    return checked(realloc(block, size ? size : 1), size);
}

char *memory_text(const char *text, size_t length)
{
    char *copy = memory_alloc(length + 1);
    memcpy(copy, text, length);
    copy[length] = '\0';
    return copy;
}

NEVER_INLINE void *vector_grow(void *items, size_t *capacity, size_t needed, size_t item_size)
{
    size_t doubled = *capacity ? *capacity * 2 : FIRST_CAPACITY;
    *capacity = needed > doubled ? needed : doubled;
    return memory_resize(items, *capacity * item_size);
}

void buffer_append(Buffer *buffer, const void *bytes, size_t length)
{
    if (length != 0) {
        VECTOR_RESERVE(*buffer, length);
        memcpy(buffer->items + buffer->count, bytes, length);
        buffer->count += length;
    }
}

void buffer_vprintf(Buffer *buffer, const char *format, va_list arguments)
{
    va_list again;
    va_copy(again, arguments);
    size_t length = (size_t)vsnprintf(NULL, 0, format, again);
    va_end(again);
    VECTOR_RESERVE(*buffer, length + 1);
    vsnprintf(buffer->items + buffer->count, length + 1, format, arguments);
    buffer->count += length;
}

void buffer_printf(Buffer *buffer, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(buffer, format, arguments);
    va_end(arguments);
}

char *buffer_text(Buffer *buffer)
{
    VECTOR_RESERVE(*buffer, 1);
    buffer->items[buffer->count] = '\0';
    return buffer->items;
}

static char *arena_add_chunk(Arena *arena, size_t size)
{
    ArenaChunk *chunk = memory_zeroed(1, sizeof *chunk + size);
    chunk->next = arena->chunks;
    arena->chunks = chunk;
    return chunk->bytes;
}

void *arena_alloc(Arena *arena, size_t size)
{
    size = size ? (size + ARENA_ALIGNMENT - 1) & ~(size_t)(ARENA_ALIGNMENT - 1) : ARENA_ALIGNMENT;
    arena->size += size;
    if (size > arena->left) {
        size_t chunk = arena->size / 2 + SMALLEST_CHUNK;
        chunk = chunk < LARGEST_CHUNK ? chunk : LARGEST_CHUNK;
        if (size > chunk / 2) {
            return arena_add_chunk(arena, size);
        }
        arena->next = arena_add_chunk(arena, chunk);
        arena->left = chunk;
    }
    char *block = arena->next;
    arena->next += size;
    arena->left -= size;
    return block;
}

void *arena_copy(Arena *arena, const void *bytes, size_t size)
{
    void *copy = arena_alloc(arena, size);
    return size ? memcpy(copy, bytes, size) : copy;
}

char *arena_text(Arena *arena, const char *text, size_t length)
{
    char *copy = arena_alloc(arena, length + 1);
    return length ? memcpy(copy, text, length) : copy;
}

void arena_free(Arena *arena)
{
    for (ArenaChunk *chunk = arena->chunks, *next; chunk != NULL; chunk = next) {
        next = chunk->next;
        free(chunk);
    }
    *arena = (Arena){0};
}
