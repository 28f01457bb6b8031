/* Queues of bytes. Appending and dropping take constant time a byte, averaged over a queue's life.
 */
#include "net/bytes.h"

#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void *net_allocated(void *block)
{
    if (block == NULL) {
        fputs("hydra: out of memory\n", stderr);
        abort();
    }
    return block;
}

void *net_alloc(size_t size)
{
    return net_allocated(calloc(1, size));
}

void bytes_append(Bytes *bytes, const void *data, size_t length)
{
    if (length == 0) {
        return;
    }
    size_t dropped = bytes->block == NULL ? 0 : (size_t)(bytes->first - bytes->block);
    if (bytes->block == NULL || bytes->capacity - dropped - bytes->length < length) {
        size_t capacity = 2 * bytes->length + length;
        char *block = net_allocated(malloc(capacity));
        if (bytes->length != 0) {
            memcpy(block, bytes->first, bytes->length);
        }
        free(bytes->block);
        *bytes = (Bytes){block, bytes->length, block, capacity};
    }
    memcpy(bytes->first + bytes->length, data, length);
    bytes->length += length;
}

void bytes_drop(Bytes *bytes, size_t length)
{
    assert(length <= bytes->length);
    if (length == bytes->length) {
        bytes_clear(bytes);
        return;
    }
    bytes->first += length;
    bytes->length -= length;
}

void bytes_truncate(Bytes *bytes, size_t length)
{
    assert(length <= bytes->length);
    bytes->length = length;
    if (length == 0) {
        bytes_clear(bytes);
    }
}

void bytes_move(Bytes *to, Bytes *from)
{
    if (to->block == NULL) {
        *to = *from;
        *from = (Bytes){0};
        return;
    }
    bytes_append(to, from->first, from->length);
    bytes_clear(from);
}

void bytes_clear(Bytes *bytes)
{
    free(bytes->block);
    *bytes = (Bytes){0};
}
