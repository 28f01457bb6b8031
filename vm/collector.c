/*
 * A copying collector. It copies what the roots reach into fresh chunks, from a work list.
 *
 * Strings may share text and arrays a buffer. Copying each on its own could multiply the memory of
 * a task, so sharing is kept: a buffer is copied once, and the texts of long strings are copied
 * last, in order of address, each stretch of overlapping ones as a whole.
 */
#include "vm/collector.h"

#include "vm/collection.h"
#include "vm/host.h"
#include "vm/undo.h"

enum {
    LONG_STRING = 128
};

static String *move_string(Vm *vm, String *string)
{
    if (string->space == SPACE_MOVED) {
        return (String *)(void *)string->text;
    }
    bool is_long = string->length >= LONG_STRING;
    String *copy = vm_scratch(vm, sizeof *copy + (is_long ? 0 : string->length));
    memcpy(copy, string, sizeof *copy);
    if (is_long) {
        *VECTOR_ADD(vm->long_strings) = copy;
    } else {
        copy->text = memcpy(copy + 1, string->text, string->length);
        copy->spare = 0;
    }
    string->space = SPACE_MOVED;
    string->text = (char *)copy;
    return copy;
}

static void move_buffered_items(Vm *vm, Handle *array)
{
    ArrayBuffer *buffer = array_buffer(array);
    if (buffer->moved == NULL) {
        ArrayBuffer *copy = vm_scratch(vm, (1 + (size_t)buffer->capacity) * sizeof(Value));
        memcpy(copy, buffer, (1 + (size_t)buffer->used) * sizeof(Value));
        buffer->moved = (Value *)(copy + 1);
        *VECTOR_ADD(vm->unvisited) = array;
    }
    array->items = buffer->moved;
}

static bool is_buffered(const Handle *handle)
{
    return handle->tag == TAG_ARRAY && (handle->space == SPACE_BORROWED || handle->spare != 0);
}

static Handle *move_handle(Vm *vm, Handle *handle)
{
    if (handle->space == SPACE_MOVED) {
        return (Handle *)handle->items;
    }
    size_t size = is_buffered(handle) ? 0 : handle->size;
    Handle *copy = vm_scratch(vm, sizeof *copy + size * sizeof(Value));
    *copy = *handle;
    if (is_buffered(handle)) {
        move_buffered_items(vm, copy);
    } else {
        copy->items = (Value *)(copy + 1);
        values_copy(copy->items, handle->items, size);
        *VECTOR_ADD(vm->unvisited) = copy;
    }
    handle->space = SPACE_MOVED;
    handle->items = (Value *)copy;
    return copy;
}

static void move_values(Vm *vm, Value *values, size_t count)
{
    for (Value *value = values; value != values + count; value++) {
        Tag tag = item_tag(value);
        if (tag == TAG_STRING) {
            if (value->string->space <= SPACE_MOVED) {
                value->string = move_string(vm, value->string);
            }
        } else if (tag >= TAG_ARRAY && value->handle->space <= SPACE_MOVED) {
            value->handle = move_handle(vm, value->handle);
        }
    }
}

void collector_trace(Vm *vm, Value *values, size_t count)
{
    vm->roots += count + 1;
    move_values(vm, values, count);
}

/* Registers above the innermost frame are dead, but an outer frame will look at them again. */
static void trace_stack(Vm *vm)
{
    Value *highest = vm->frame->top;
    for (Frame *frame = vm->frame; frame != vm->frames; frame--) {
        highest = frame->top > highest ? frame->top : highest;
        collector_trace(vm, &frame->self, 1);
        if (frame->self.tag == TAG_LIGHT) {
            frame->readable = frame->writable = NULL;
        }
    }
    collector_trace(vm, vm->stack, (size_t)(vm->frame->top - vm->stack));
    memset(vm->frame->top, 0, (size_t)(highest - vm->frame->top) * sizeof(Value));
    vm->stack_clean = highest;
}

static void trace_drafts(Vm *vm)
{
    VECTOR_EACH (draft, vm->drafts) {
        collector_trace(vm, &draft->whole, 1);
    }
    VECTOR_EACH (page, vm->page_drafts) {
        size_t size = PAGE_VALUES * sizeof(Value);
        page->slot->draft = memcpy(vm_scratch(vm, size), page->slot->draft, size);
        move_values(vm, page->slot->draft, PAGE_VALUES);
    }
    VECTOR_EACH (undo, vm->undo) {
        collector_trace(vm, &undo->container, 1);
        collector_trace(vm, &undo->key, 1);
        collector_trace(vm, &undo->old, 1);
    }
}

static uintptr_t text_start(const String *string)
{
    return (uintptr_t)string->text;
}

static int compare_addresses(const void *left, const void *right)
{
    uintptr_t first = text_start(*(String *const *)left);
    uintptr_t second = text_start(*(String *const *)right);
    return (first > second) - (first < second);
}

static void move_long_texts(Vm *vm)
{
    String **strings = vm->long_strings.items;
    size_t count = vm->long_strings.count;
    if (count > 1) {
        qsort(strings, count, sizeof(String *), compare_addresses);
    }
    for (size_t first = 0, last; first < count; first = last) {
        uintptr_t start = text_start(strings[first]);
        uintptr_t end = start;
        uintptr_t spare_end = start;
        for (last = first; last < count && (last == first || text_start(strings[last]) < end);
             last++) {
            uintptr_t own_end = text_start(strings[last]) + strings[last]->length;
            end = own_end > end ? own_end : end;
            own_end += strings[last]->spare;
            spare_end = own_end > spare_end ? own_end : spare_end;
        }
        char *copy = memcpy(vm_scratch(vm, spare_end - start), strings[first]->text, end - start);
        for (size_t i = first; i < last; i++) {
            strings[i]->text = copy + (text_start(strings[i]) - start);
        }
    }
    vm->long_strings.count = 0;
}

void collector_run(Vm *vm)
{
    Nursery *nursery = &vm->nursery;
    struct NurseryChunk *old = nursery_detach(nursery);
    nursery->unlimited = true;
    vm->roots = 0;
    vm->counted = NULL;
    trace_stack(vm);
    trace_drafts(vm);
    host_trace(vm);
    while (vm->unvisited.count != 0) {
        Handle *handle = vm->unvisited.items[--vm->unvisited.count];
        move_values(vm, handle->items,
                    is_buffered(handle) ? array_buffer(handle)->used : handle->size);
    }
    move_long_texts(vm);
    nursery->unlimited = false;
    nursery_recycle(nursery, old);
    nursery_plan(nursery, vm->roots * sizeof(Value));
}
