/*
 * Arrays. `a += ({ x })` makes a new array, as LPC demands, but usually in the buffer of the old
 * one, just after its end. Both then borrow that buffer, and either copies its part before a write.
 */
#include "vm/array.h"

#include "vm/collection.h"
#include "vm/cost.h"
#include "vm/undo.h"

enum {
    LEAST_SPARE = 6
};

static void check_size(Vm *vm, size_t size)
{
    if (UNLIKELY(size > vm_settings.array_size)) {
        vm_error(vm, "Array too large");
    }
}

Handle *array_alloc(Vm *vm, size_t size)
{
    check_size(vm, size);
    return handle_alloc(vm, TAG_ARRAY, size);
}

Handle *array_from(Vm *vm, const Value *items, size_t size)
{
    Handle *array = array_alloc(vm, size);
    values_copy(array->items, items, size);
    return array;
}

Handle *array_filled(Vm *vm, size_t size, Value value)
{
    Handle *array = array_alloc(vm, size);
    Value *items = array->items;
    for (size_t i = 0; i < size; i++) {
        items[i] = value;
    }
    return array;
}

Value array_get(Vm *vm, Handle *array, uint32_t index)
{
    View view = view_of(vm, array);
    return *view_at(&view, index);
}

static Value *copy_items(Vm *vm, const View *view)
{
    Value *items = vm_scratch(vm, view->size * sizeof *items);
    view_copy(view, 0, view->size, items);
    return items;
}

Value *array_item(Vm *vm, Handle *array, uint32_t index)
{
    if (array->space == SPACE_COMMITTED) {
        return draft_item(vm, draft_open(vm, array), index);
    }
    if (array->space == SPACE_BORROWED) {
        View view = nursery_view(array);
        array->items = copy_items(vm, &view);
        array->space = SPACE_NURSERY;
        array->spare = 0;
    }
    return &array->items[index];
}

void array_set(Vm *vm, Handle *array, uint32_t index, Value value)
{
    Value *item = array_item(vm, array, index);
    if (vm_in_atomic(vm)) {
        undo_note(vm, value_handle(array), value_int(index), *item);
    }
    value_move(item, &value);
}

const Value *array_items(Vm *vm, Handle *array)
{
    View view = view_of(vm, array);
    return view.pages == NULL ? view.items : copy_items(vm, &view);
}

Handle *array_slice(Vm *vm, Handle *array, uint32_t start, uint32_t size)
{
    Handle *slice = handle_alloc(vm, TAG_ARRAY, size);
    View view = view_of(vm, array);
    view_copy(&view, start, size, slice->items);
    return slice;
}

/* Leaves spare items if this looks like one of many appends. */
static NEVER_INLINE Handle *copy_and_extend(Vm *vm, Handle *left, uint32_t more)
{
    uint32_t size = left->size + more;
    Handle *array;
    if (left->space == SPACE_COMMITTED || more > left->size / 4 + 1) {
        array = handle_alloc(vm, TAG_ARRAY, size);
    } else {
        uint32_t spare = size / 2 + LEAST_SPARE;
        array = handle_alloc(vm, TAG_ARRAY, 1 + size + spare);
        array->items++;
        array->size = size;
        array->spare = spare;
        *array_buffer(array) = (ArrayBuffer){.used = size, .capacity = size + spare};
    }
    View view = view_of(vm, left);
    view_copy(&view, 0, left->size, array->items);
    return array;
}

/* A new array that starts with `left`. The caller sets the `more` items after those. */
ALWAYS_INLINE Handle *extend(Vm *vm, Handle *left, uint32_t more)
{
    check_size(vm, (size_t)left->size + more);
    if (left->spare < more || more == 0) {
        return copy_and_extend(vm, left, more);
    }
    Handle *array = handle_alloc(vm, TAG_ARRAY, 0);
    array->space = left->space = SPACE_BORROWED;
    array->items = left->items;
    array->size = array_buffer(array)->used = left->size + more;
    array->spare = left->spare - more;
    left->spare = 0;
    return array;
}

Handle *array_concat(Vm *vm, Handle *left, Handle *right)
{
    Handle *array = extend(vm, left, right->size);
    View view = view_of(vm, right);
    view_copy(&view, 0, right->size, array->items + left->size);
    return array;
}

Handle *array_append(Vm *vm, Handle *left, Value item)
{
    Handle *array = extend(vm, left, 1);
    value_move(&array->items[left->size], &item);
    cost_elements(vm, array->items == left->items ? 1 : array->size);
    return array;
}
