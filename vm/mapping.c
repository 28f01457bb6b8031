/*
 * Mappings: hash tables with linear probing, at most three quarters full.
 *
 * A key's hash is kept in the high half of its tag, so one comparison rejects a wrong key and
 * nothing is hashed twice. A removal shifts later pairs back, so there are no tombstones. Pairs
 * that hold a destructed object are ignored by readers, and left out when the table is rebuilt.
 */
#include "vm/mapping.h"

#include "vm/collection.h"
#include "vm/cost.h"
#include "vm/host.h"
#include "vm/table.h"
#include "vm/undo.h"

enum {
    HASH_SHIFT = 32,
    LARGEST_UNSHRUNK = 64,
};

#define NOWHERE UINT32_MAX

/* A mapping that is open for writing: `whole` if it lies in the nursery, else `draft`. */
typedef struct Writer {
    Handle *whole;
    Draft *draft;
} Writer;

ALWAYS_INLINE Value stamp(Value key)
{
    uint64_t hash = key.tag == TAG_STRING ? string_hash(key.string)
                    : key.tag == TAG_INT  ? table_mix(key.bits)
                                          : value_hash(key);
    key.tag |= hash << HASH_SHIFT;
    return key;
}

static Value unstamp(Value key)
{
    key.tag = item_tag(&key);
    return key;
}

ALWAYS_INLINE uint32_t home_of(uint64_t stamped_tag, uint32_t size)
{
    return (uint32_t)(stamped_tag >> HASH_SHIFT) * 2 & (size - 1);
}

/* The items for a table that holds this many pairs. */
static size_t size_for(size_t pairs)
{
    size_t size = pairs != 0 ? 4 : 0;
    while (size * 3 < pairs * 8) {
        size *= 2;
    }
    return size;
}

/*
 * The pair with that key, or the free place for it. NULL if there is neither: the table has no
 * places, or the task is doomed and sees pages of several versions.
 */
ALWAYS_INLINE const Value *probe(const View *view, Value key, uint32_t *place)
{
    uint32_t index = home_of(key.tag, view->size);
    for (uint32_t left = view->size; left != 0; left -= 2) {
        const Value *pair = view_at(view, index);
        if ((pair->tag == key.tag &&
             (pair->bits == key.bits ||
              (item_tag(&key) == TAG_STRING && string_equal(pair->string, key.string)))) ||
            pair[1].tag == TAG_NIL) {
            *place = index;
            return pair;
        }
        index = (index + 2) & (view->size - 1);
    }
    *place = NOWHERE;
    return NULL;
}

static uint32_t count_references(const Value *pair)
{
    return value_is_object(unstamp(pair[0])) + value_is_object(pair[1]);
}

static bool is_gone(Value value)
{
    return value_is_object(value) &&
           host_is_gone(value.tag == TAG_OBJECT ? value.object : value.handle->master);
}

static bool pair_lives(Vm *vm, const Value *pair)
{
    Value key = unstamp(pair[0]);
    return (!value_is_object(key) || value_object_lives(vm, key)) &&
           (!value_is_object(pair[1]) || value_object_lives(vm, pair[1]));
}

/* Fills a new table from `from`, whose keys are distinct. */
static void rebuild(Handle *table, Value *items, size_t size, const View *from)
{
    uint32_t pairs = 0;
    uint32_t references = 0;
    memset(items, 0, size * sizeof *items);
    for (uint32_t i = 0; i < from->size && pairs * 2 + 2 < size; i += 2) {
        const Value *pair = view_at(from, i);
        if (pair[1].tag == TAG_NIL ||
            (from->references != 0 && (is_gone(unstamp(pair[0])) || is_gone(pair[1])))) {
            continue;
        }
        uint32_t index = home_of(pair->tag, (uint32_t)size);
        while (items[index + 1].tag != TAG_NIL) {
            index = (index + 2) & (size - 1);
        }
        items[index] = pair[0];
        items[index + 1] = pair[1];
        pairs++;
        references += count_references(pair);
    }
    table->items = items;
    table->size = (uint32_t)size;
    table->pairs = pairs;
    table->references = references;
}

Body *mapping_body(Pool *pool, const Value *pairs, size_t count)
{
    Body *body = body_alloc(pool, TAG_MAPPING, (uint32_t)size_for(count));
    View view = body_view(body);
    for (uint32_t i = 0; i < view.size; i++) {
        *(Value *)view_at(&view, i) = (Value){0};
    }
    for (const Value *pair = pairs; count-- != 0; pair += 2) {
        uint32_t index;
        Value key = stamp(pair[0]);
        Value *place = (Value *)probe(&view, key, &index);
        if (place != NULL && place[1].tag == TAG_NIL) {
            place[0] = key;
            place[1] = pair[1];
            view.pairs++;
            view.references += count_references(place);
        }
    }
    atomic_init(&body->pairs, view.pairs);
    atomic_init(&body->references, view.references);
    return body;
}

static uint32_t count_kept(const View *view)
{
    uint32_t kept = view->pairs;
    for (uint32_t i = 0; view->references != 0 && i < view->size; i += 2) {
        const Value *pair = view_at(view, i);
        kept -= pair[1].tag != TAG_NIL && (is_gone(unstamp(pair[0])) || is_gone(pair[1]));
    }
    return kept;
}

/* Leaves the table about half full, so that many changes pay for the next rebuild. */
static NEVER_INLINE void resize(Vm *vm, Handle *mapping)
{
    Draft *draft = mapping->space == SPACE_COMMITTED ? draft_open(vm, mapping) : NULL;
    View view = view_of(vm, mapping);
    size_t kept = count_kept(&view);
    size_t size = size_for(kept + kept / 4 + 1);
    Value *items = vm_scratch(vm, size * sizeof *items);
    rebuild(draft != NULL ? draft_replace(vm, draft) : mapping, items, size, &view);
}

static Writer open_writer(Vm *vm, Handle *mapping)
{
    if (mapping->space != SPACE_COMMITTED) {
        return (Writer){.whole = mapping};
    }
    Draft *draft = draft_open(vm, mapping);
    return (Writer){draft->whole.tag != TAG_NIL ? draft->whole.handle : NULL, draft};
}

static Value *writer_pair(Vm *vm, Writer writer, uint32_t index)
{
    return writer.whole != NULL ? &writer.whole->items[index] : draft_item(vm, writer.draft, index);
}

static void writer_count(Writer writer, uint32_t pairs, uint32_t references)
{
    *(writer.whole != NULL ? &writer.whole->pairs : &writer.draft->pairs) += pairs;
    *(writer.whole != NULL ? &writer.whole->references : &writer.draft->references) += references;
}

static void remove_pair(Vm *vm, Handle *mapping, Writer writer, uint32_t hole)
{
    View view = view_of(vm, mapping);
    uint32_t mask = view.size - 1;
    /* Pages are drafted first, so that running out of memory cannot leave the shift half done. */
    for (uint32_t index = hole; writer.whole == NULL && view_at(&view, index)[1].tag != TAG_NIL;
         index = (index + 2) & mask) {
        writer_pair(vm, writer, index);
    }
    writer_count(writer, -1U, -count_references(view_at(&view, hole)));
    for (uint32_t index = (hole + 2) & mask;; index = (index + 2) & mask) {
        const Value *pair = view_at(&view, index);
        if (pair[1].tag == TAG_NIL) {
            break;
        }
        if (((index - home_of(pair->tag, view.size)) & mask) >= ((index - hole) & mask)) {
            values_copy(writer_pair(vm, writer, hole), pair, 2);
            hole = index;
        }
    }
    memset(writer_pair(vm, writer, hole), 0, 2 * sizeof(Value));
    if (view.size > LARGEST_UNSHRUNK && view.pairs < view.size / 32) {
        resize(vm, mapping);
    }
}

static bool is_full(const View *view)
{
    return ((size_t)view->pairs + 1) * 8 > (size_t)view->size * 3;
}

static void put(Vm *vm, Handle *mapping, Value key, Value value, bool checked)
{
    Writer writer = open_writer(vm, mapping);
    View view = view_of(vm, mapping);
    uint32_t index;
    const Value *found = probe(&view, key, &index);
    Value old = found != NULL ? found[1] : (Value){0};
    if (old.tag == TAG_NIL && value.tag == TAG_NIL) {
        return;
    }
    if (checked && old.tag == TAG_NIL && view.pairs >= vm_settings.array_size &&
        mapping_size(vm, mapping) >= vm_settings.array_size) {
        vm_error(vm, "Mapping too large to grow");
    }
    if (checked && vm_in_atomic(vm)) {
        undo_note(vm, value_handle(mapping), unstamp(key), old);
    }
    if (value.tag == TAG_NIL) {
        remove_pair(vm, mapping, writer, index);
    } else if (old.tag != TAG_NIL) {
        writer_pair(vm, writer, index)[1] = value;
        writer_count(writer, 0, (uint32_t)value_is_object(value) - value_is_object(old));
    } else {
        if (is_full(&view)) {
            resize(vm, mapping);
            writer = open_writer(vm, mapping);
            view = view_of(vm, mapping);
            probe(&view, key, &index);
        }
        Value *pair = writer_pair(vm, writer, index);
        pair[0] = key;
        pair[1] = value;
        writer_count(writer, 1, count_references(pair));
    }
}

void mapping_restore(Vm *vm, Handle *mapping, Value key, Value value)
{
    put(vm, mapping, stamp(key), value, false);
}

static NEVER_INLINE void set_anything(Vm *vm, Handle *mapping, Value key, Value value)
{
    value = value_live(vm, value);
    put(vm, mapping, stamp(value_live(vm, key)), value_is_nil(value) ? (Value){0} : value, true);
}

/*
 * Probes a table in one piece, without calling anything. Returns the pair with that key or the free
 * place for it, or NULL if that takes more: a hash that is not known, or a comparison of texts.
 */
ALWAYS_INLINE Value *probe_quickly(Value *items, uint32_t size, Value *key)
{
    uint64_t hash = key->tag == TAG_STRING
                        ? atomic_load_explicit(&key->string->hash, memory_order_relaxed)
                    : key->tag == TAG_INT ? table_mix(key->bits)
                                          : 0;
    if (UNLIKELY((hash == 0 && key->tag != TAG_INT) || size == 0)) {
        return NULL;
    }
    key->tag |= hash << HASH_SHIFT;
    for (size_t index = home_of(key->tag, size);; index = (index + 2) & (size - 1)) {
        Value *pair = &items[index];
        if (pair->tag == key->tag) {
            return LIKELY(pair->bits == key->bits) ? pair : NULL;
        }
        if (pair[1].tag == TAG_NIL) {
            return pair;
        }
    }
}

void mapping_set(Vm *vm, Handle *mapping, Value key, Value value)
{
    if (LIKELY(mapping->space == vm->plain_space && !value_is_object(value) &&
               !value_is_nil(value))) {
        Value stamped = key;
        Value *pair = probe_quickly(mapping->items, mapping->size, &stamped);
        if (LIKELY(pair != NULL && pair[1].tag != TAG_NIL && !value_is_object(pair[1]))) {
            pair[1] = value;
            return;
        }
        View view = nursery_view(mapping);
        if (pair != NULL && pair[1].tag == TAG_NIL && !is_full(&view) &&
            view.pairs < vm_settings.array_size) {
            pair[0] = stamped;
            pair[1] = value;
            mapping->pairs++;
            return;
        }
    }
    set_anything(vm, mapping, key, value);
}

static NEVER_INLINE Value get_anything(Vm *vm, Handle *mapping, Value key)
{
    key = stamp(value_live(vm, key));
    View view = view_of(vm, mapping);
    uint32_t index;
    const Value *pair = probe(&view, key, &index);
    return pair != NULL && pair[1].tag != TAG_NIL ? value_live(vm, pair[1]) : value_nil();
}

static NEVER_INLINE Value if_alive(Vm *vm, Value object)
{
    return value_live(vm, object);
}

Value mapping_get(Vm *vm, Handle *mapping, Value key)
{
    View view = view_of(vm, mapping);
    Value stamped = key;
    const Value *pair =
        view.pages == NULL ? probe_quickly((Value *)view.items, view.size, &stamped) : NULL;
    if (UNLIKELY(pair == NULL)) {
        return get_anything(vm, mapping, key);
    }
    if (value_is_object(pair[1])) {
        return if_alive(vm, pair[1]);
    }
    return pair[1].tag != TAG_NIL ? pair[1] : value_nil();
}

Handle *mapping_new(Vm *vm, size_t expected)
{
    size_t size = size_for(expected);
    Handle *mapping = handle_alloc(vm, TAG_MAPPING, size);
    memset(mapping->items, 0, size * sizeof(Value));
    return mapping;
}

/* A copy with room for `more` pairs. */
static Handle *copy_with_room(Vm *vm, Handle *mapping, uint32_t more)
{
    View view = view_of(vm, mapping);
    size_t size = size_for((size_t)view.pairs + more);
    if (view.pages == NULL && size <= view.size) {
        Handle *copy = handle_alloc(vm, TAG_MAPPING, view.size);
        values_copy(copy->items, view.items, view.size);
        copy->pairs = view.pairs;
        copy->references = view.references;
        return copy;
    }
    Handle *copy = handle_alloc(vm, TAG_MAPPING, size);
    rebuild(copy, copy->items, size, &view);
    return copy;
}

Handle *mapping_copy(Vm *vm, Handle *mapping)
{
    return copy_with_room(vm, mapping, 0);
}

static void put_all(Vm *vm, Handle *mapping, const View *view)
{
    for (uint32_t i = 0; i < view->size; i += 2) {
        const Value *pair = view_at(view, i);
        if (pair[1].tag != TAG_NIL && pair_lives(vm, pair)) {
            put(vm, mapping, pair[0], pair[1], false);
        }
    }
}

/* Pairs come in the order of their hashes, and many at once would crowd a table that grows by
 * steps. */
bool mapping_absorb(Vm *vm, Handle *mapping, Handle *more)
{
    View view = view_of(vm, more);
    if (view.pairs > mapping->pairs / 4 || mapping->pairs + view.pairs > vm_settings.array_size) {
        return false;
    }
    cost_pairs(vm, view.pairs);
    put_all(vm, mapping, &view);
    return true;
}

Handle *mapping_merge(Vm *vm, Handle *left, Handle *right)
{
    View view = view_of(vm, right);
    Handle *merged = copy_with_room(vm, left, view.pairs);
    put_all(vm, merged, &view);
    if (merged->pairs > vm_settings.array_size &&
        mapping_size(vm, merged) > vm_settings.array_size) {
        vm_error(vm, "Mapping too large");
    }
    return merged;
}

uint32_t mapping_size(Vm *vm, Handle *mapping)
{
    View view = view_of(vm, mapping);
    if (view.references == 0 || mapping == vm->counted) {
        return view.pairs;
    }
    cost_pairs(vm, view.pairs);
    uint32_t size = 0;
    for (uint32_t i = 0; i < view.size; i += 2) {
        const Value *pair = view_at(&view, i);
        size += pair[1].tag != TAG_NIL && pair_lives(vm, pair);
    }
    vm->counted = size == view.pairs ? mapping : NULL;
    return size;
}

Pair *mapping_pairs(Vm *vm, Handle *mapping, uint32_t *count)
{
    View view = view_of(vm, mapping);
    Pair *pairs = vm_scratch(vm, view.pairs * sizeof *pairs);
    uint32_t found = 0;
    for (uint32_t i = 0; i < view.size && found < view.pairs; i += 2) {
        const Value *pair = view_at(&view, i);
        if (pair[1].tag != TAG_NIL && (view.references == 0 || pair_lives(vm, pair))) {
            pairs[found++] = (Pair){unstamp(pair[0]), pair[1]};
        }
    }
    *count = found;
    return pairs;
}
