/* The memory of net/: checked allocation, and queues of bytes that take none while empty. */
#ifndef NET_BYTES_H
#define NET_BYTES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Passes on what an allocator returned, or ends the process with a message if that is NULL. */
void *net_allocated(void *block) __attribute__((returns_nonnull));

/* Zeroed. */
void *net_alloc(size_t size) __attribute__((returns_nonnull));

/* All zeroes is an empty queue. */
typedef struct Bytes {
    char *first;
    size_t length;
    char *block;
    size_t capacity;
} Bytes;

void bytes_append(Bytes *bytes, const void *data, size_t length);

/* Removes that many from the front. */
void bytes_drop(Bytes *bytes, size_t length);

/* Removes from the back all but that many. */
void bytes_truncate(Bytes *bytes, size_t length);

/* Appends all of `from`, which is left empty. */
void bytes_move(Bytes *to, Bytes *from);

void bytes_clear(Bytes *bytes);

/* Bytes that are somebody else's. */
typedef struct Span {
    const char *first;
    size_t length;
} Span;

static inline Span bytes_span(const Bytes *bytes)
{
    return (Span){bytes->first, bytes->length};
}

/* A queue can hold numbers, and records: bytes with their length in front. */
void bytes_put_number(Bytes *bytes, uint64_t number);
void bytes_put_record(Bytes *bytes, Span record);

/* Takes them from the front of a span. Past its end it gives 0 or nothing, and notes that. */
typedef struct Reader {
    Span rest;
    bool failed;
} Reader;

uint64_t reader_number(Reader *reader);
Span reader_record(Reader *reader);

/* For a queue of records that is not empty. */
Span bytes_first_record(const Bytes *bytes);
void bytes_drop_record(Bytes *bytes);

#endif
