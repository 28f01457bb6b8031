/*
 * Sorts a mapping's pairs by key, for the few operations that show their order.
 *
 * Each key is reduced to a number that sorts as it does, and those are sorted a byte at a time,
 * most significant first. Strings that agree in their eight bytes go round again with the next
 * eight. Short runs, and what stays tied for long, are left to comparisons.
 */
#include "vm/mapping.h"

#include "vm/vm.h"

#include <endian.h>

enum {
    SHORT_RUN = 24,
    BYTE_VALUES = 256,
    DEEPEST_OFFSET = 64,
};

#define SIGN_BIT (UINT64_C(1) << 63)

typedef struct Rank {
    uint64_t number;
    const Pair *pair;
} Rank;

static uint64_t string_number(const String *string, size_t offset)
{
    uint64_t bytes = 0;
    if (string->length >= offset + sizeof bytes) {
        memcpy(&bytes, string->text + offset, sizeof bytes);
        return be64toh(bytes);
    }
    for (size_t i = offset; i < offset + sizeof bytes; i++) {
        bytes = bytes << 8 | (i < string->length ? (uint8_t)string->text[i] : 0);
    }
    return bytes;
}

/* Among keys of one tag. Floats and objects are rare enough to be left to comparisons. */
static uint64_t key_number(Value key, size_t offset)
{
    switch (key.tag) {
    case TAG_INT:
        return key.bits ^ SIGN_BIT;
    case TAG_STRING:
        return string_number(key.string, offset);
    default:
        return 0;
    }
}

static int compare_ranks(const void *left, const void *right)
{
    return value_order(((const Rank *)left)->pair->key, ((const Rank *)right)->pair->key);
}

static void insertion_sort(Rank *ranks, size_t count)
{
    for (size_t i = 1; i < count; i++) {
        Rank rank = ranks[i];
        size_t place = i;
        while (place != 0 && (ranks[place - 1].number != rank.number
                                  ? ranks[place - 1].number > rank.number
                                  : compare_ranks(&ranks[place - 1], &rank) > 0)) {
            ranks[place] = ranks[place - 1];
            place--;
        }
        ranks[place] = rank;
    }
}

static void sort_from(Rank *ranks, Rank *spare, size_t count, size_t offset);

// NOLINTNEXTLINE(misc-no-recursion): each level uses up a byte of at most DEEPEST_OFFSET
static void sort_numbers(Rank *ranks, Rank *spare, size_t count, size_t offset)
{
    if (count <= SHORT_RUN) {
        insertion_sort(ranks, count);
        return;
    }
    uint64_t differing = 0;
    for (size_t i = 1; i < count; i++) {
        differing |= ranks[i].number ^ ranks[0].number;
    }
    if (differing == 0) {
        if (ranks[0].pair->key.tag == TAG_STRING && offset < DEEPEST_OFFSET) {
            sort_from(ranks, spare, count, offset + sizeof(uint64_t));
        } else {
            qsort(ranks, count, sizeof *ranks, compare_ranks);
        }
        return;
    }
    int shift = differing < BYTE_VALUES ? 0 : 56 - __builtin_clzll(differing);
    uint32_t ends[BYTE_VALUES + 1] = {0};
    for (size_t i = 0; i < count; i++) {
        ends[(uint8_t)(ranks[i].number >> shift) + 1]++;
    }
    for (size_t byte = 1; byte < BYTE_VALUES; byte++) {
        ends[byte] += ends[byte - 1];
    }
    for (size_t i = 0; i < count; i++) {
        spare[ends[(uint8_t)(ranks[i].number >> shift)]++] = ranks[i];
    }
    memcpy(ranks, spare, count * sizeof *ranks);
    for (size_t byte = 0, start = 0; byte < BYTE_VALUES; start = ends[byte++]) {
        if (ends[byte] - start > 1) {
            sort_numbers(ranks + start, spare, ends[byte] - start, offset);
        }
    }
}

// NOLINTNEXTLINE(misc-no-recursion): as above
static void sort_from(Rank *ranks, Rank *spare, size_t count, size_t offset)
{
    for (size_t i = 0; i < count; i++) {
        ranks[i].number = key_number(ranks[i].pair->key, offset);
    }
    sort_numbers(ranks, spare, count, offset);
}

Pair *mapping_sorted(Vm *vm, Handle *mapping, uint32_t *count)
{
    Pair *pairs = mapping_pairs(vm, mapping, count);
    if (*count < 2) {
        return pairs;
    }
    Rank *ranks = vm_scratch(vm, *count * sizeof *ranks);
    Pair *sorted = vm_scratch(vm, *count * sizeof *sorted);
    uint32_t ends[TAG_LIGHT + 2] = {0};
    for (uint32_t i = 0; i < *count; i++) {
        ends[pairs[i].key.tag + 1]++;
    }
    for (size_t tag = 1; tag <= TAG_LIGHT; tag++) {
        ends[tag] += ends[tag - 1];
    }
    for (uint32_t i = 0; i < *count; i++) {
        ranks[ends[pairs[i].key.tag]++].pair = &pairs[i];
    }
    for (size_t tag = 0, start = 0; tag <= TAG_LIGHT; start = ends[tag++]) {
        sort_from(ranks + start, (Rank *)sorted, ends[tag] - start, 0);
    }
    for (uint32_t i = 0; i < *count; i++) {
        sorted[i] = *ranks[i].pair;
    }
    return sorted;
}
