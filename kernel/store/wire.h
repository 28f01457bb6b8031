/*
 * The fields that records are made of (docs/snapshot_format.md). Reading past the end marks the
 * reader as failed and yields zeroes, so a decoder need only look at that once in a while.
 */
#ifndef KERNEL_STORE_WIRE_H
#define KERNEL_STORE_WIRE_H

#include "vm/memory.h"

#include <endian.h>

enum {
    WIRE_GROUP_BITS = 7,
    WIRE_MORE = 1 << WIRE_GROUP_BITS,
    WIRE_LONGEST_NUMBER = 10,
};

static inline void wire_put(Buffer *out, uint64_t number)
{
    VECTOR_RESERVE(*out, WIRE_LONGEST_NUMBER);
    char *next = out->items + out->count;
    for (; number >= WIRE_MORE; number >>= WIRE_GROUP_BITS) {
        *next++ = (char)(number | WIRE_MORE);
    }
    *next++ = (char)number;
    out->count = (size_t)(next - out->items);
}

static inline void wire_put_signed(Buffer *out, int64_t number)
{
    wire_put(out, (uint64_t)number << 1 ^ (uint64_t)(number >> 63));
}

static inline void wire_put_real(Buffer *out, double real)
{
    uint64_t bits;
    memcpy(&bits, &real, sizeof bits);
    bits = htole64(bits);
    buffer_append(out, &bits, sizeof bits);
}

static inline void wire_put_text(Buffer *out, const char *text, size_t length)
{
    wire_put(out, length);
    buffer_append(out, text, length);
}

typedef struct Wire {
    const char *next;
    size_t left;
    bool failed;
} Wire;

static inline Wire wire_over(const Buffer *bytes)
{
    return (Wire){.next = bytes->items, .left = bytes->count};
}

/* Fails the reader unless the condition holds. Returns whether all is still well. */
static inline bool wire_expect(Wire *in, bool condition)
{
    if (UNLIKELY(!condition)) {
        *in = (Wire){.failed = true};
    }
    return !in->failed;
}

/* Whether all has been read, and was sound. */
static inline bool wire_is_done(const Wire *in)
{
    return !in->failed && in->left == 0;
}

/* NULL if there are not that many. */
static inline const char *wire_take_bytes(Wire *in, size_t count)
{
    if (!wire_expect(in, count <= in->left)) {
        return NULL;
    }
    in->left -= count;
    in->next += count;
    return in->next - count;
}

static inline uint64_t wire_take(Wire *in)
{
    uint64_t number = 0;
    for (unsigned shift = 0; wire_expect(in, in->left != 0 && shift < 64);
         shift += WIRE_GROUP_BITS) {
        uint8_t byte = (uint8_t)*in->next++;
        in->left--;
        number |= (uint64_t)(byte & (WIRE_MORE - 1)) << shift;
        if (byte < WIRE_MORE) {
            return number;
        }
    }
    return 0;
}

static inline uint64_t wire_take_below(Wire *in, uint64_t limit)
{
    uint64_t number = wire_take(in);
    return wire_expect(in, number < limit) ? number : 0;
}

/* A count of things that follow, each of at least a byte: safe to allocate by. */
static inline uint32_t wire_take_count(Wire *in)
{
    uint64_t count = wire_take(in);
    return wire_expect(in, count <= in->left && count <= INT32_MAX) ? (uint32_t)count : 0;
}

static inline int64_t wire_take_signed(Wire *in)
{
    uint64_t number = wire_take(in);
    return (int64_t)(number >> 1 ^ -(number & 1));
}

static inline double wire_take_real(Wire *in)
{
    uint64_t bits = 0;
    double real;
    const char *bytes = wire_take_bytes(in, sizeof bits);
    if (bytes != NULL) {
        memcpy(&bits, bytes, sizeof bits);
    }
    bits = le64toh(bits);
    memcpy(&real, &bits, sizeof real);
    return real;
}

/* Never NULL. */
static inline const char *wire_take_text(Wire *in, uint32_t *length)
{
    *length = wire_take_count(in);
    return *length != 0 ? wire_take_bytes(in, *length) : "";
}

#endif
