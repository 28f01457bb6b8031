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
        bytes->first = bytes->block = block;
        bytes->capacity = capacity;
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

/* Numbers are written seven bits to a byte, lowest first; the top bit says that more follow. */
enum {
    DIGIT_BITS = 7,
    MORE_DIGITS = 1 << DIGIT_BITS,
};

void bytes_put_number(Bytes *bytes, uint64_t number)
{
    uint8_t digits[64 / DIGIT_BITS + 1];
    size_t count = 0;
    for (; number >= MORE_DIGITS; number >>= DIGIT_BITS) {
        digits[count++] = (uint8_t)(number | MORE_DIGITS);
    }
    digits[count++] = (uint8_t)number;
    bytes_append(bytes, digits, count);
}

void bytes_put_record(Bytes *bytes, Span record)
{
    bytes_put_number(bytes, record.length);
    bytes_append(bytes, record.first, record.length);
}

uint64_t reader_number(Reader *reader)
{
    uint64_t number = 0;
    for (int shift = 0; shift < 64 && reader->rest.length != 0; shift += DIGIT_BITS) {
        uint8_t digit = (uint8_t)*reader->rest.first++;
        reader->rest.length--;
        number |= (uint64_t)(digit & (MORE_DIGITS - 1)) << shift;
        if (digit < MORE_DIGITS) {
            return number;
        }
    }
    reader->failed = true;
    return 0;
}

Span reader_record(Reader *reader)
{
    uint64_t length = reader_number(reader);
    if (reader->failed || length > reader->rest.length) {
        reader->failed = true;
        return (Span){"", 0};
    }
    Span record = {reader->rest.first, length};
    reader->rest.first += length;
    reader->rest.length -= length;
    return record;
}

Span bytes_first_record(const Bytes *bytes)
{
    return reader_record(&(Reader){.rest = bytes_span(bytes)});
}

void bytes_drop_record(Bytes *bytes)
{
    Reader reader = {.rest = bytes_span(bytes)};
    reader_record(&reader);
    bytes_drop(bytes, bytes->length - reader.rest.length);
}
