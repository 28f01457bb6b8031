/* Equality, hashing and order of values. */
#include "vm/value.h"

#include "vm/cost.h"
#include "vm/string.h"
#include "vm/table.h"

#include <math.h>

#define ORDER(left, right) (((left) > (right)) - ((left) < (right)))

VmSettings vm_settings;

static int nan_rank(double real)
{
    return !isnan(real) ? 0 : signbit(real) ? -1 : 1;
}

/* As in DGD, a NaN equals itself and lies above every number, or below them if it was negated. */
static int float_order(double left, double right)
{
    if (UNLIKELY(isunordered(left, right))) {
        return ORDER(nan_rank(left), nan_rank(right));
    }
    return ORDER(left, right);
}

bool value_same(Value left, Value right)
{
    if (left.tag != right.tag) {
        return false;
    }
    return left.bits == right.bits ||
           (left.tag == TAG_STRING && string_equal(left.string, right.string));
}

bool value_equal(Vm *vm, Value left, Value right)
{
    if (left.tag == TAG_STRING && right.tag == TAG_STRING) {
        cost_bytes(vm, left.string->length == right.string->length ? left.string->length : 0);
        return string_equal(left.string, right.string);
    }
    if (value_same(left, right)) {
        return true;
    }
    if (value_is_object(left)) {
        return (value_is_object(right) || value_is_nil(right)) && !value_object_lives(vm, left) &&
               value_is_nil(value_live(vm, right));
    }
    return value_is_object(right) && value_is_nil(left) && !value_object_lives(vm, right);
}

uint32_t value_hash(Value value)
{
    if (value.tag == TAG_STRING) {
        return string_hash(value.string);
    }
    return table_mix(value_is_handle(value) ? value.handle->serial : value.bits);
}

int value_order(Value left, Value right)
{
    if (left.tag != right.tag) {
        return ORDER(left.tag, right.tag);
    }
    switch (left.tag) {
    case TAG_NIL:
        return 0;
    case TAG_INT:
        return ORDER(left.integer, right.integer);
    case TAG_FLOAT:
        return float_order(left.real, right.real);
    case TAG_STRING:
        return string_compare(left.string, right.string);
    case TAG_OBJECT:
        return ORDER((uint32_t)left.object, (uint32_t)right.object);
    default:
        /* The copies that several objects keep of one handle have its serial. */
        return left.handle->serial != right.handle->serial
                   ? ORDER(left.handle->serial, right.handle->serial)
                   : ORDER(left.bits, right.bits);
    }
}

const char *value_type_name(Value value)
{
    static const char *const names[] = {"nil",    "int",   "float",   "string",
                                        "object", "array", "mapping", "object"};
    return names[value.tag];
}
