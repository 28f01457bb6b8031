/* Out-of-line parts of the instructions in vm/instructions/. */
#include "vm/slow_path.h"

#include "vm/kfun.h"
#include "vm/mapping.h"
#include "vm/scope.h"

NEVER_INLINE void slow_check_unpack(Vm *vm, Value array, uint32_t count)
{
    if (array.tag != TAG_ARRAY) {
        vm_error(vm, "Value is not an array");
    }
    if (array.handle->size < count) {
        vm_error(vm, "Wrong number of lvalues");
    }
}

NEVER_INLINE int slow_instance_of(Vm *vm, Value object, const String *name)
{
    if (!value_is_object(value_live(vm, object))) {
        vm_error(vm, "Instance of bad type");
    }
    return program_inherits(vm_program_of(vm, object), name);
}

NEVER_INLINE Handle *slow_new_mapping(Vm *vm, uint32_t pairs)
{
    if (pairs > vm_settings.array_size) {
        vm_error(vm, "Mapping too large");
    }
    return mapping_new(vm, pairs);
}

NEVER_INLINE void slow_fill_mapping(Vm *vm, Handle *mapping, const Value *pairs, size_t count)
{
    for (const Value *pair = pairs; pair != pairs + 2 * count; pair += 2) {
        if (value_is_nil(value_live(vm, pair[1]))) {
            continue;
        }
        uint32_t before = mapping->pairs;
        mapping_set(vm, mapping, pair[0], pair[1]);
        if (mapping->pairs == before) {
            vm_error(vm, "Identical indices in mapping");
        }
    }
}

NEVER_INLINE void slow_rlimits(Vm *vm, Value depth, Value ticks, bool ask)
{
    if (depth.tag != TAG_INT) {
        vm_error(vm, "Bad rlimits depth type");
    }
    if (ticks.tag != TAG_INT) {
        vm_error(vm, "Bad rlimits ticks type");
    }
    if (ask && !host_allow_rlimits(vm, depth.integer, ticks.integer)) {
        vm_error(vm, "Illegal use of rlimits");
    }
    scope_open_rlimits(vm, depth.integer, ticks.integer);
}

NEVER_INLINE int32_t slow_switch_int(Vm *vm, const SwitchTable *table, Value value)
{
    value = value_live(vm, value);
    for (uint32_t low = 0, high = value.tag == TAG_INT ? table->count : 0; low < high;) {
        const SwitchCase *middle = &table->cases[(low + high) / 2];
        if (value.integer < middle->low) {
            high = (low + high) / 2;
        } else if (value.integer > middle->high) {
            low = (low + high) / 2 + 1;
        } else {
            return middle->jump;
        }
    }
    return table->otherwise;
}

NEVER_INLINE int32_t slow_switch_string(Vm *vm, const SwitchTable *table, Value value)
{
    uint32_t has_nil = table->count != 0 && table->cases[0].string == NULL;
    if (value.tag != TAG_STRING) {
        return has_nil && value_is_nil(value_live(vm, value)) ? table->cases[0].jump
                                                              : table->otherwise;
    }
    for (uint32_t low = has_nil, high = table->count; low < high;) {
        const SwitchCase *middle = &table->cases[(low + high) / 2];
        int order = string_compare(value.string, middle->string);
        if (order < 0) {
            high = (low + high) / 2;
        } else if (order > 0) {
            low = (low + high) / 2 + 1;
        } else {
            return middle->jump;
        }
    }
    return table->otherwise;
}

void slow_bad_operand(Vm *vm, const char *kfun, Value operand)
{
    operand = value_live(vm, operand);
    if (value_is_nil(operand)) {
        kfun_bad_argument(vm, kfun, 1);
    }
    vm_error(vm, "Bad argument 1 (%s) for kfun %s", value_type_name(operand), kfun);
}

/* The error belongs to the caller. */
void slow_undefined(Vm *vm)
{
    const Function *function = vm->frame->function;
    vm->frame--;
    vm_error(vm, "Undefined function %s", function->name->text);
}
