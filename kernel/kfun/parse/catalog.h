/* Numbers distinct byte strings from 0, in the order in which they are first seen. */
#ifndef KERNEL_KFUN_PARSE_CATALOG_H
#define KERNEL_KFUN_PARSE_CATALOG_H

#include "kernel/kfun/parse/meter.h"

/* The number of nothing, here and wherever this folder refers to things by number. */
#define NONE UINT32_MAX

typedef struct CatalogEntry {
    const void *key; /* a copy, aligned for any type, which does not move */
    uint32_t size;
    uint32_t hash;
} CatalogEntry;

/* All zeroes is an empty one. */
typedef struct Catalog {
    VECTOR(CatalogEntry) entries;
    uint32_t *slots; /* an entry's number plus one, or 0 */
    size_t slot_count;
    Arena keys;
} Catalog;

/* NONE if the key has no number. */
uint32_t catalog_find(const Catalog *catalog, const void *key, size_t size);

/* The key's number, which is the count of entries before the call if the key is new. */
uint32_t catalog_add(Catalog *catalog, Meter *meter, const void *key, size_t size);

size_t catalog_bytes(const Catalog *catalog);

/* Leaves it empty. */
void catalog_free(Catalog *catalog);

#endif
