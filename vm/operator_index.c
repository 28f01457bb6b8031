/* Indexing, storing and ranges, on strings, arrays, mappings and light-weight objects. */
#include "vm/array.h"
#include "vm/cost.h"
#include "vm/mapping.h"
#include "vm/operator.h"
#include "vm/operator_overload.h"

#define RANGE INTERNED("[..]")

enum {
    TICKS_PER_PAIR = 2
};

static uint32_t string_position(Vm *vm, const String *string, Value index)
{
    if (index.tag != TAG_INT) {
        vm_error(vm, "Non-numeric string index");
    }
    if (index.bits >= string->length) {
        vm_error(vm, "String index out of range");
    }
    return (uint32_t)index.bits;
}

static uint32_t array_position(Vm *vm, const Handle *array, Value index)
{
    if (index.tag != TAG_INT) {
        vm_error(vm, "Non-numeric array index");
    }
    if (index.bits >= array->size) {
        vm_error(vm, "Array index out of range");
    }
    return (uint32_t)index.bits;
}

static COLD _Noreturn void bad_container(Vm *vm)
{
    vm_error(vm, "Index on bad type");
}

Value operator_index(Vm *vm, Value container, Value index)
{
    container = value_live(vm, container);
    index = value_live(vm, index);
    Value element;
    switch (container.tag) {
    case TAG_STRING:
        return value_int(
            (uint8_t)container.string->text[string_position(vm, container.string, index)]);
    case TAG_ARRAY:
        return array_get(vm, container.handle, array_position(vm, container.handle, index));
    case TAG_MAPPING:
        return mapping_get(vm, container.handle, index);
    case TAG_LIGHT:
        if (!vm_call(vm, container, INTERNED("[]"), &index, 1, &element)) {
            bad_container(vm);
        }
        return element;
    default:
        bad_container(vm);
    }
}

static String *string_with(Vm *vm, const String *string, Value index, Value byte)
{
    if (index.tag == TAG_INT && byte.tag != TAG_INT) {
        vm_error(vm, "Non-numeric value in indexed string assignment");
    }
    uint32_t position = string_position(vm, string, index);
    String *copy = string_alloc(vm, string->length);
    memcpy(copy->text, string->text, string->length);
    copy->text[position] = (char)byte.bits;
    cost_bytes(vm, string->length);
    return copy;
}

void operator_store(Vm *vm, Value *container, Value index, Value value)
{
    Value target = value_live(vm, *container);
    index = value_live(vm, index);
    switch (target.tag) {
    case TAG_STRING:
        *container = value_string(string_with(vm, target.string, index, value_live(vm, value)));
        break;
    case TAG_ARRAY:
        array_set(vm, target.handle, array_position(vm, target.handle, index), value);
        break;
    case TAG_MAPPING:
        mapping_set(vm, target.handle, index, value);
        break;
    case TAG_LIGHT:
        if (!vm_call(vm, target, INTERNED("[]="), (Value[]){index, value}, 2, NULL)) {
            bad_container(vm);
        }
        break;
    default:
        bad_container(vm);
    }
}

/* The two ends of a range; an open one is nil. */
typedef struct Bounds {
    Value from, to;
    bool has_from, has_to;
} Bounds;

/* Only the ends that are given count as arguments. */
static void check_bounds(Vm *vm, const Bounds *bounds, bool from_suits, bool to_suits)
{
    if (bounds->has_from && !from_suits) {
        operator_bad_operand(vm, RANGE, 2);
    }
    if (bounds->has_to && !to_suits) {
        operator_bad_operand(vm, RANGE, bounds->has_from ? 3 : 2);
    }
}

typedef struct Span {
    uint32_t start, size;
} Span;

/* The part of a string or array of that size that the bounds mean. */
ALWAYS_INLINE Span span_of(Vm *vm, const Bounds *bounds, uint32_t size, const char *kind)
{
    check_bounds(vm, bounds, bounds->from.tag == TAG_INT, bounds->to.tag == TAG_INT);
    uint64_t start = bounds->has_from ? bounds->from.bits : 0;
    uint64_t end = bounds->has_to ? bounds->to.bits + 1 : size;
    if (start > end || end > size) { /* a negative number is a huge one here */
        vm_error(vm, "Invalid %s range", kind);
    }
    return (Span){(uint32_t)start, (uint32_t)(end - start)};
}

static Handle *mapping_range(Vm *vm, Handle *mapping, const Bounds *bounds)
{
    if (!bounds->has_from && !bounds->has_to) {
        vm_charge(vm, (int64_t)mapping_size(vm, mapping) * TICKS_PER_PAIR);
        return mapping_copy(vm, mapping);
    }

    uint32_t count;
    Pair *pairs = mapping_pairs(vm, mapping, &count);
    vm_charge(vm, (int64_t)count * TICKS_PER_PAIR);
    uint32_t kept = 0;
    for (uint32_t i = 0; i < count; i++) {
        if ((!bounds->has_from || value_order(bounds->from, pairs[i].key) <= 0) &&
            (!bounds->has_to || value_order(pairs[i].key, bounds->to) <= 0)) {
            pairs[kept++] = pairs[i];
        }
    }

    Handle *result = mapping_new(vm, kept);
    for (uint32_t i = 0; i < kept; i++) {
        mapping_set(vm, result, pairs[i].key, pairs[i].value);
    }
    return result;
}

Value operator_range(Vm *vm, Value container, const Value *from, const Value *to)
{
    container = value_live(vm, container);
    Bounds bounds = {
        .from = from != NULL ? value_live(vm, *from) : value_nil(),
        .to = to != NULL ? value_live(vm, *to) : value_nil(),
        .has_from = from != NULL,
        .has_to = to != NULL,
    };
    switch (container.tag) {
    case TAG_STRING: {
        Span span = span_of(vm, &bounds, container.string->length, "string");
        return value_string(string_slice(vm, container.string, span.start, span.size));
    }
    case TAG_ARRAY: {
        Span span = span_of(vm, &bounds, container.handle->size, "array");
        cost_elements(vm, span.size);
        return value_handle(array_slice(vm, container.handle, span.start, span.size));
    }
    case TAG_MAPPING:
        return value_handle(mapping_range(vm, container.handle, &bounds));
    case TAG_LIGHT:
        check_bounds(vm, &bounds, !value_is_nil(bounds.from), !value_is_nil(bounds.to));
        return operator_call_for_object(vm, container, RANGE, (Value[]){bounds.from, bounds.to}, 2);
    default:
        operator_bad_operand(vm, RANGE, 1);
    }
}
