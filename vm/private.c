/* The first change in a loop takes the ordinary way, and marks the copy that it makes. */
#include "vm/private.h"

#include "vm/collection.h"
#include "vm/cost.h"
#include "vm/mapping.h"
#include "vm/operator.h"

static bool is_private(const Vm *vm, const Value *local, const Value *mark, Tag tag)
{
    return local->tag == tag && mark[0].tag == tag && local->bits == mark[0].bits &&
           mark[1].bits == vm->parameters_shown;
}

static void set_mark(const Vm *vm, Value *mark, Value copy)
{
    mark[0] = copy;
    mark[1] = value_int((int64_t)vm->parameters_shown);
}

void private_store(Vm *vm, Value *local, Value *mark, Value index, Value byte)
{
    bool is_string = local->tag == TAG_STRING;
    if (is_private(vm, local, mark, TAG_STRING) && index.tag == TAG_INT && byte.tag == TAG_INT &&
        index.bits < local->string->length) {
        local->string->text[index.bits] = (char)byte.bits;
        atomic_store_explicit(&local->string->hash, 0, memory_order_relaxed);
        return;
    }
    operator_store(vm, local, index, byte);
    if (is_string) {
        set_mark(vm, mark, *local);
    }
}

/* A borrowed array shares its items with an earlier one, which somebody else may hold. */
static bool owns_items(const Vm *vm, const Value *local, const Value *mark)
{
    return is_private(vm, local, mark, TAG_ARRAY) && local->handle->space == SPACE_NURSERY;
}

static bool append(Vm *vm, Handle *array, Handle *more)
{
    if (more->size == 0 || more->size > array->spare ||
        array->size + more->size > vm_settings.array_size) {
        return false;
    }
    View view = view_of(vm, more);
    view_copy(&view, 0, view.size, array->items + array->size);
    array->size = array_buffer(array)->used = array->size + view.size;
    array->spare -= view.size;
    cost_elements(vm, view.size);
    return true;
}

void private_add(Vm *vm, Value *local, Value *mark, Value more)
{
    if ((more.tag == TAG_MAPPING && is_private(vm, local, mark, TAG_MAPPING) &&
         mapping_absorb(vm, local->handle, more.handle)) ||
        (more.tag == TAG_ARRAY && owns_items(vm, local, mark) &&
         append(vm, local->handle, more.handle))) {
        return;
    }
    bool is_collection = local->tag == TAG_ARRAY || local->tag == TAG_MAPPING;
    *local = operator_binary(vm, OPERATOR_ADD, *local, more);
    if (is_collection) {
        set_mark(vm, mark, *local);
    }
}

/* An array with spare items keeps the header of its buffer just before its first. */
static bool cut(Handle *array, const Value *from, const Value *to)
{
    uint64_t start = from != NULL ? from->bits : 0;
    uint64_t end = to != NULL ? to->bits + 1 : array->size;
    if ((from != NULL && from->tag != TAG_INT) || (to != NULL && to->tag != TAG_INT) ||
        start > end || end > array->size) {
        return false;
    }
    array->spare += array->spare != 0 ? array->size - (uint32_t)end : 0;
    array->items += start;
    array->size = (uint32_t)(end - start);
    if (array->spare != 0) {
        *array_buffer(array) =
            (ArrayBuffer){.used = array->size, .capacity = array->size + array->spare};
    }
    return true;
}

void private_cut(Vm *vm, Value *local, Value *mark, const Value *from, const Value *to)
{
    if (owns_items(vm, local, mark) && cut(local->handle, from, to)) {
        return;
    }
    bool is_array = local->tag == TAG_ARRAY;
    *local = operator_range(vm, *local, from, to);
    if (is_array) {
        set_mark(vm, mark, *local);
    }
}
