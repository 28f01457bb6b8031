/* The type of a value, and making and measuring arrays and mappings. */
#include "vm/array.h"
#include "vm/cost.h"
#include "vm/kfun.h"
#include "vm/mapping.h"
#include "vm/vm.h"

enum {
    TICKS_PER_SORTED_PAIR = 2
};

KFUN(typeof, "int typeof(mixed value)",
     "The type of `value`, as one of the constants in `<type.h>`: `T_NIL`, `T_INT`, `T_FLOAT`, "
     "`T_STRING`, `T_OBJECT`, `T_ARRAY` or `T_MAPPING`, which are 0 to 6.\n\n"
     "    typeof(\"text\") => 3\n"
     "    typeof(({ })) => 5\n")
{
    return value_int(args[0].tag == TAG_LIGHT ? TAG_OBJECT : (int64_t)args[0].tag);
}

KFUN(sizeof, "int sizeof(mixed *array)",
     "The number of elements in `array`.\n\n"
     "    sizeof(({ 1, ({ 2, 3 }) })) => 2\n")
{
    return value_int(args[0].handle->size);
}

static Value allocate(Vm *vm, const char *name, int64_t size, Value element)
{
    if (size < 0) {
        kfun_bad_argument(vm, name, 1);
    }
    Handle *array = array_filled(vm, (size_t)size, element);
    vm_charge(vm, size);
    return value_handle(array);
}

/* Stands for one of the three as an operand of +, where DGD charges nothing for the elements. */
KFUN(allocate_summand, "mixed *allocate_summand(int size, mixed element)", "", .hidden = true)
{
    if (args[0].integer < 0) {
        kfun_bad_argument(vm,
                          args[1].tag == TAG_FLOAT ? "allocate_float"
                          : args[1].tag == TAG_INT ? "allocate_int"
                                                   : "allocate",
                          1);
    }
    Handle *array = array_filled(vm, (size_t)args[0].integer, args[1]);
    cost_elements(vm, array->size);
    return value_handle(array);
}

KFUN(allocate, "mixed *allocate(int size)",
     "A new array of `size` elements, all nil.\n\n"
     "    allocate(2) => ({ nil, nil })\n"
     "    allocate(-1) => error \"Bad argument 1 for kfun allocate\"\n")
{
    return allocate(vm, "allocate", args[0].integer, value_nil());
}

KFUN(allocate_int, "int *allocate_int(int size)",
     "A new array of `size` elements, all 0.\n\n"
     "    allocate_int(2) => ({ 0, 0 })\n")
{
    return allocate(vm, "allocate_int", args[0].integer, value_int(0));
}

KFUN(allocate_float, "float *allocate_float(int size)",
     "A new array of `size` elements, all 0.0.\n\n"
     "    allocate_float(2) => ({ 0.0, 0.0 })\n")
{
    return allocate(vm, "allocate_float", args[0].integer, value_float(0.0));
}

KFUN(map_sizeof, "int map_sizeof(mapping map)",
     "The number of pairs in `map`. A pair whose key or value is a destructed object is gone.\n\n"
     "    map_sizeof(([ \"a\": 1, \"b\": 2 ])) => 2\n")
{
    return value_int(mapping_size(vm, args[0].handle));
}

/* The keys or the values, in key order. */
static Value column(Vm *vm, Handle *mapping, bool keys)
{
    uint32_t count;
    const Pair *pairs = mapping_sorted(vm, mapping, &count);
    Handle *array = array_alloc(vm, count);
    for (uint32_t i = 0; i < count; i++) {
        array->items[i] = keys ? pairs[i].key : pairs[i].value;
    }
    vm_charge(vm, (int64_t)count * TICKS_PER_SORTED_PAIR);
    return value_handle(array);
}

KFUN(map_indices, "mixed *map_indices(mapping map)",
     "A new array of the keys of `map`, sorted by type as `typeof` numbers them, then by value.\n\n"
     "    map_indices(([ \"b\": 1, \"a\": 2, 7: 3 ])) => ({ 7, \"a\", \"b\" })\n")
{
    return column(vm, args[0].handle, true);
}

KFUN(map_values, "mixed *map_values(mapping map)",
     "A new array of the values of `map`, in the order of `map_indices`.\n\n"
     "    map_values(([ \"b\": 1, \"a\": 2, 7: 3 ])) => ({ 3, 2, 1 })\n")
{
    return column(vm, args[0].handle, false);
}
