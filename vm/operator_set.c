/*
 * Arrays and mappings as sets. Each array operator filters one operand by the other, keeping order
 * and duplicates. That takes linear time: the filter is hashed, unless either side is so short that
 * scanning is quicker.
 *
 * Asking whether an object lives makes the task depend on the answer. So that is asked of the
 * filter's members, but of the filtered elements only if nil is a member: a destructed object can
 * equal nothing else.
 */
#include "vm/operator_set.h"

#include "vm/array.h"
#include "vm/cost.h"
#include "vm/mapping.h"

enum {
    SHORT_SIDE = 6
};

typedef struct Elements {
    const Value *items;
    uint32_t size;
} Elements;

typedef struct Set {
    const Value *members; /* none is a destructed object */
    uint32_t size;
    uint32_t *slots; /* 1 + the index of a member, or 0; NULL if the members are to be scanned */
    uint32_t mask;
    bool has_nil;
} Set;

static Elements elements_of(Vm *vm, Handle *array)
{
    return (Elements){array_items(vm, array), array->size};
}

/* Only strings can be the same with different bits. */
ALWAYS_INLINE bool same(Value left, Value right)
{
    return left.tag == right.tag &&
           (left.bits == right.bits || (left.tag == TAG_STRING && value_same(left, right)));
}

/* The slot that holds this value, or the free one where it belongs. */
ALWAYS_INLINE uint32_t *set_slot(const Set *set, Value value)
{
    uint32_t at = value_hash(value) & set->mask;
    while (set->slots[at] != 0 && !same(set->members[set->slots[at] - 1], value)) {
        at = (at + 1) & set->mask;
    }
    return &set->slots[at];
}

static void set_hash_members(Vm *vm, Set *set)
{
    size_t capacity = 1;
    while (capacity < 2 * (size_t)set->size) {
        capacity *= 2;
    }
    set->mask = (uint32_t)(capacity - 1);
    set->slots =
        memset(vm_scratch(vm, capacity * sizeof(uint32_t)), 0, capacity * sizeof(uint32_t));
    for (uint32_t i = 0; i < set->size; i++) {
        *set_slot(set, set->members[i]) = i + 1;
    }
}

/* A set that will be asked about `questions` values. */
static Set set_of(Vm *vm, Elements elements, uint32_t questions)
{
    Set set = {.members = elements.items, .size = elements.size};
    Value *copy = NULL;
    for (uint32_t i = 0; i < set.size; i++) {
        Value member = value_live(vm, elements.items[i]);
        if (UNLIKELY(member.tag != elements.items[i].tag)) {
            if (copy == NULL) {
                size_t bytes = set.size * sizeof(Value);
                set.members = copy = memcpy(vm_scratch(vm, bytes), elements.items, bytes);
            }
            copy[i] = member;
        }
        set.has_nil |= value_is_nil(member);
    }
    if (set.size > SHORT_SIDE && questions > SHORT_SIDE) {
        set_hash_members(vm, &set);
    }
    return set;
}

ALWAYS_INLINE bool set_has(const Set *set, Value value)
{
    if (set->slots != NULL) {
        return *set_slot(set, value) != 0;
    }
    for (uint32_t i = 0; i < set->size; i++) {
        if (same(set->members[i], value)) {
            return true;
        }
    }
    return false;
}

/* Writes to `out` the elements that are, or are not, among `members`. Returns how many. */
static uint32_t filter(Vm *vm, Elements elements, Elements members, bool wanted, Value *out)
{
    if (elements.size == 0) {
        return 0;
    }
    const Set set = set_of(vm, members, elements.size);
    uint32_t kept = 0;
    for (uint32_t i = 0; i < elements.size; i++) {
        Value element = set.has_nil ? value_live(vm, elements.items[i]) : elements.items[i];
        out[kept] = element;
        kept += set_has(&set, element) == wanted;
    }
    return kept;
}

/* The elements of `first`, then those of `right` that `left` lacks. */
static Handle *join_missing(Vm *vm, Elements first, Elements left, Elements right)
{
    Value *missing = vm_scratch(vm, right.size * sizeof(Value));
    uint32_t count = filter(vm, right, left, false, missing);
    Handle *result = array_alloc(vm, (size_t)first.size + count);
    for (uint32_t i = 0; i < first.size; i++) {
        result->items[i] = first.items[i];
    }
    for (uint32_t i = 0; i < count; i++) {
        result->items[first.size + i] = missing[i];
    }
    return result;
}

Handle *operator_array_set(Vm *vm, Operator operation, Handle *left_array, Handle *right_array)
{
    Elements left = elements_of(vm, left_array);
    Elements right = elements_of(vm, right_array);
    vm_charge(vm, (int64_t)left.size + right.size);

    if (operation == OPERATOR_OR) {
        return join_missing(vm, left, left, right);
    }
    Handle *kept = array_alloc(vm, left.size);
    kept->size = filter(vm, left, right, operation == OPERATOR_AND, kept->items);
    return operation == OPERATOR_XOR ? join_missing(vm, elements_of(vm, kept), left, right) : kept;
}

Handle *operator_mapping_without(Vm *vm, Handle *mapping, Handle *key_array)
{
    Handle *result = mapping_copy(vm, mapping);
    Elements keys = elements_of(vm, key_array);
    cost_pairs(vm, result->pairs);
    vm_charge(vm, keys.size);
    for (uint32_t i = 0; i < keys.size; i++) {
        mapping_set(vm, result, keys.items[i], value_nil());
    }
    return result;
}

Handle *operator_mapping_within(Vm *vm, Handle *mapping, Handle *key_array)
{
    Handle *result = mapping_new(vm, 0);
    Elements keys = elements_of(vm, key_array);
    vm_charge(vm, keys.size);
    for (uint32_t i = 0; i < keys.size; i++) {
        Value value = mapping_get(vm, mapping, keys.items[i]);
        if (!value_is_nil(value)) {
            mapping_set(vm, result, keys.items[i], value);
        }
    }
    return result;
}
