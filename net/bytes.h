/* The memory of net/: checked allocation, and queues of bytes that take none while empty. */
#ifndef NET_BYTES_H
#define NET_BYTES_H

#include <stddef.h>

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

#endif
