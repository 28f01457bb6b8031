/* The table of names: open addressing, at most half full. */
#include "compiler/names.h"

enum {
    FIRST_CAPACITY = 1024
};

static void grow(NameTable *table)
{
    uint32_t capacity = table->slots ? 2 * (table->mask + 1) : FIRST_CAPACITY;
    free((void *)table->slots);
    table->slots = (Name **)memory_zeroed(capacity, sizeof(Name *));
    table->mask = capacity - 1;
    for (Name *name = table->first; name; name = name->next) {
        uint32_t slot = name->hash & table->mask;
        while (table->slots[slot]) {
            slot = (slot + 1) & table->mask;
        }
        table->slots[slot] = name;
    }
}

static Name *find_or_add(NameTable *table, const char *text, size_t length, uint32_t hash)
{
    if (2 * table->count >= table->mask) {
        grow(table);
    }
    uint32_t slot = hash & table->mask;
    for (; table->slots[slot]; slot = (slot + 1) & table->mask) {
        Name *name = table->slots[slot];
        if (name->hash == hash && name->length == length &&
            (name->text == text || memcmp(name->text, text, length) == 0)) {
            return name;
        }
    }
    Name *name = arena_alloc(&table->arena, sizeof *name);
    name->text = text;
    name->length = (uint32_t)length;
    name->hash = hash;
    *(table->last ? &table->last->next : &table->first) = name;
    table->last = table->slots[slot] = name;
    table->count++;
    return name;
}

Name *names_get(NameTable *table, const char *text, size_t length)
{
    return find_or_add(table, text, length, string_hash_bytes(text, length));
}

Name *names_get_interned(NameTable *table, const String *interned)
{
    Name *name = find_or_add(table, interned->text, interned->length, string_hash(interned));
    name->interned = interned;
    return name;
}

void names_free(NameTable *table)
{
    free((void *)table->slots);
    arena_free(&table->arena);
}

const String *name_interned(Name *name)
{
    if (name->interned == NULL) {
        name->interned = string_intern(name->text, name->length);
    }
    return name->interned;
}
