/*
 * Plain C memory: checked allocation, growing vectors, byte buffers and arenas.
 * LPC values do not live here but in a nursery or in an object's heap (vm/value.h).
 *
 * Everything that LPC code can make grow has a limit of its own, so a failed allocation means that
 * the machine is out of memory, and ends the process with a message.
 */
#ifndef VM_MEMORY_H
#define VM_MEMORY_H

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define ALWAYS_INLINE static inline __attribute__((always_inline))
#define NEVER_INLINE __attribute__((noinline))
#define FLATTEN                                                                      \
    __attribute__((flatten)) /* all that it calls is inlined, except what may not be \
                              */
#define COLD __attribute__((cold, noinline))
#define PRINTF_LIKE(text, first) __attribute__((format(printf, text, first)))
#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

enum {
    CACHE_LINE = 64
};

_Noreturn void memory_exhausted(size_t size);

/* Starts to fetch a line that is about to be written, and to take it from any other core. */
static inline void memory_prefetch_to_write(const void *place)
{
#ifdef __x86_64__
    __asm__("prefetchw (%0)" : : "r"(place)); /* the builtin needs a flag for this */
#else
    __builtin_prefetch(place, 1);
#endif
}

void *memory_alloc(size_t size) __attribute__((returns_nonnull, malloc));
void *memory_zeroed(size_t count, size_t size) __attribute__((returns_nonnull, malloc));
void *memory_resize(void *block, size_t size) __attribute__((returns_nonnull));

/* A copy with a NUL after it. */
char *memory_text(const char *text, size_t length) __attribute__((returns_nonnull));

/* Zeroed address space that takes memory only where it is written. */
void *memory_reserve(size_t size) __attribute__((returns_nonnull));

/* A growing array. All zeroes is an empty one. */
#define VECTOR(type)     \
    struct {             \
        type *items;     \
        size_t count;    \
        size_t capacity; \
    }

/* The static analyser cannot see that a vector with room has items. */
#ifdef __clang_analyzer__
#define VECTOR_LACKS(vector, more) true
#else
#define VECTOR_LACKS(vector, more) UNLIKELY((vector).capacity - (vector).count < (size_t)(more))
#endif

/* Makes room for `more` items after the last. */
#define VECTOR_RESERVE(vector, more)                                                             \
    (VECTOR_LACKS(vector, more)                                                                  \
         ? (void)((vector).items = vector_grow((vector).items, &(vector).capacity,               \
                                               (vector).count + (more), sizeof *(vector).items)) \
         : (void)0)

/* A pointer to a new, uninitialised last item. */
#define VECTOR_ADD(vector) (VECTOR_RESERVE(vector, 1), &(vector).items[(vector).count++])
#define VECTOR_LAST(vector) ((vector).items[(vector).count - 1])
#define VECTOR_FREE(vector) \
    (free((vector).items), (vector).items = NULL, (vector).count = (vector).capacity = 0)

/* Points `item` at each item in turn. The vector must not grow meanwhile. */
#define VECTOR_EACH(item, vector)                            \
    for (__typeof__(&*(vector).items) item = (vector).items; \
         (size_t)((item) - (vector).items) < (vector).count; (item)++)

void *vector_grow(void *items, size_t *capacity, size_t needed, size_t item_size)
    __attribute__((returns_nonnull));

/* Bytes; not NUL-terminated. Free it with VECTOR_FREE. */
typedef VECTOR(char) Buffer;

void buffer_append(Buffer *buffer, const void *bytes, size_t length);
void buffer_printf(Buffer *buffer, const char *format, ...) PRINTF_LIKE(2, 3);
void buffer_vprintf(Buffer *buffer, const char *format, va_list arguments) PRINTF_LIKE(2, 0);

/* The bytes with a NUL after them, which is not counted. */
char *buffer_text(Buffer *buffer);

/* Blocks that are freed all at once. All zeroes is an empty arena. */
typedef struct Arena {
    struct ArenaChunk *chunks;
    char *next;
    size_t left;
    size_t size; /* bytes handed out */
} Arena;

/* Zeroed, and aligned for any of our types. */
void *arena_alloc(Arena *arena, size_t size) __attribute__((returns_nonnull));
void *arena_copy(Arena *arena, const void *bytes, size_t size) __attribute__((returns_nonnull));

/* A copy with a NUL after it. */
char *arena_text(Arena *arena, const char *text, size_t length) __attribute__((returns_nonnull));
void arena_free(Arena *arena);

#endif
