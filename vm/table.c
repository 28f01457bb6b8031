/* Open addressing with linear probing; at most half of the entries are in use. */
#include "vm/table.h"

enum {
    FIRST_CAPACITY = 16,
    KEPT_CAPACITY = 64,
};

static TableEntry *probe(const Table *table, uint64_t key, uint64_t subkey)
{
    for (size_t index = table_mix(key ^ subkey << 40);; index++) {
        TableEntry *entry = &table->entries[index & (table->capacity - 1)];
        if (entry->key == 0 || (entry->key == key && entry->subkey == subkey)) {
            return entry;
        }
    }
}

static NEVER_INLINE void grow(Table *table)
{
    Table old = *table;
    table->capacity = old.capacity ? old.capacity * 2 : FIRST_CAPACITY;
    table->entries = memory_zeroed(table->capacity, sizeof *table->entries);
    for (size_t i = 0; i < old.capacity; i++) {
        if (old.entries[i].key != 0) {
            *probe(table, old.entries[i].key, old.entries[i].subkey) = old.entries[i];
        }
    }
    free(old.entries);
}

TableEntry *table_find(const Table *table, uint64_t key, uint64_t subkey)
{
    TableEntry *entry = table->count ? probe(table, key, subkey) : NULL;
    return entry != NULL && entry->key != 0 ? entry : NULL;
}

TableEntry *table_enter(Table *table, uint64_t key, uint64_t subkey)
{
    if (table->count * 2 >= table->capacity) {
        grow(table);
    }
    TableEntry *entry = probe(table, key, subkey);
    if (entry->key == 0) {
        *entry = (TableEntry){.key = key, .subkey = subkey};
        table->count++;
    }
    return entry;
}

void table_clear(Table *table)
{
    if (table->count == 0) {
        return;
    }
    if (table->capacity > KEPT_CAPACITY) {
        table_free(table);
    } else {
        memset(table->entries, 0, table->capacity * sizeof *table->entries);
        table->count = 0;
    }
}

void table_free(Table *table)
{
    free(table->entries);
    *table = (Table){0};
}
