/* A hash table from a pair of words to a word. It only grows, until it is cleared as a whole. */
#ifndef VM_TABLE_H
#define VM_TABLE_H

#include "vm/memory.h"

typedef struct TableEntry {
    uint64_t key; /* never 0 */
    uint64_t subkey;
    union {
        uint64_t number;
        void *pointer;
    };
} TableEntry;

/* All zeroes is an empty table. */
typedef struct Table {
    TableEntry *entries;
    size_t count;
    size_t capacity;
} Table;

/* NULL if absent. An entry stays in place until the next one is added. */
TableEntry *table_find(const Table *table, uint64_t key, uint64_t subkey);

/* The entry for these keys; a new one holds 0. */
TableEntry *table_enter(Table *table, uint64_t key, uint64_t subkey);

/* Takes time in proportion to what the table held. */
void table_clear(Table *table);
void table_free(Table *table);

/* Spreads the bits of a number over all 32 of the result. */
static inline uint32_t table_mix(uint64_t number)
{
    __uint128_t product = (__uint128_t)number * UINT64_C(0x9e3779b97f4a7c15);
    uint64_t folded = (uint64_t)product ^ (uint64_t)(product >> 64);
    return (uint32_t)(folded >> 32) ^ (uint32_t)folded;
}

#endif
