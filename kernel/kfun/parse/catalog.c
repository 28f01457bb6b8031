/* A catalog is a hash table with linear probing, at most half full, over a vector of keys. */
#include "kernel/kfun/parse/catalog.h"

enum {
    FIRST_SLOT_COUNT = 32,
    ENTRY_BYTES = sizeof(CatalogEntry) + 4 * sizeof(uint32_t),
    LOOKUP_STEPS = 8,
};

/* The slot that holds the key, or else the free one where it belongs. */
static uint32_t *find_slot(const Catalog *catalog, const void *key, size_t size, uint32_t hash)
{
    for (size_t at = hash;; at++) {
        uint32_t *slot = &catalog->slots[at & (catalog->slot_count - 1)];
        if (*slot == 0) {
            return slot;
        }
        const CatalogEntry *entry = &catalog->entries.items[*slot - 1];
        if (entry->hash == hash && entry->size == size && memcmp(entry->key, key, size) == 0) {
            return slot;
        }
    }
}

static void grow(Catalog *catalog)
{
    free(catalog->slots);
    catalog->slot_count = catalog->slot_count ? catalog->slot_count * 2 : FIRST_SLOT_COUNT;
    catalog->slots = memory_zeroed(catalog->slot_count, sizeof *catalog->slots);
    for (uint32_t number = 0; number < catalog->entries.count; number++) {
        const CatalogEntry *entry = &catalog->entries.items[number];
        *find_slot(catalog, entry->key, entry->size, entry->hash) = number + 1;
    }
}

uint32_t catalog_find(const Catalog *catalog, const void *key, size_t size)
{
    if (catalog->entries.count == 0) {
        return NONE;
    }
    return *find_slot(catalog, key, size, string_hash_bytes(key, size)) - 1;
}

uint32_t catalog_add(Catalog *catalog, Meter *meter, const void *key, size_t size)
{
    meter_steps(meter, LOOKUP_STEPS + size / sizeof(uint64_t));
    if (catalog->entries.count * 2 >= catalog->slot_count) {
        grow(catalog);
    }
    uint32_t hash = string_hash_bytes(key, size);
    uint32_t *slot = find_slot(catalog, key, size, hash);
    if (*slot == 0) {
        meter_bytes(meter, ENTRY_BYTES + size);
        *VECTOR_ADD(catalog->entries) =
            (CatalogEntry){arena_copy(&catalog->keys, key, size), (uint32_t)size, hash};
        *slot = (uint32_t)catalog->entries.count;
    }
    return *slot - 1;
}

size_t catalog_bytes(const Catalog *catalog)
{
    return VECTOR_BYTES(catalog->entries) + catalog->slot_count * sizeof *catalog->slots +
           catalog->keys.size;
}

void catalog_free(Catalog *catalog)
{
    if (catalog->slots != NULL) {
        VECTOR_FREE(catalog->entries);
        free(catalog->slots);
        arena_free(&catalog->keys);
        *catalog = (Catalog){0};
    }
}
