/*
 * Finds the variables of objects and light-weight objects, and keeps the pointers to them in frames
 * and acquaintances true when a first write moves them to a draft.
 */
#include "vm/object.h"

#include "vm/stored.h"
#include "vm/undo.h"

/* No live object has it, yet it is not the 0 of an entry that is out of use. */
#define FORGOTTEN UINT64_MAX

void variables_reset(const Program *program, Value *variables)
{
    values_copy(variables, program->defaults, program->total_variables);
    variables[-1] = value_int((int64_t)program->layout << LAYOUT_SHIFT);
}

void object_forget(Vm *vm, ObjectId object)
{
    Acquaintance *entry = object_entry(vm, object);
    if (entry->id == object) {
        entry->id = FORGOTTEN;
        entry->callable = 0;
    }
}

bool value_object_lives(Vm *vm, Value object)
{
    return object_meet(vm, object.tag == TAG_OBJECT ? object.object : object.handle->master) !=
           NULL;
}

const Program *vm_program_of(Vm *vm, Value object)
{
    ObjectId id = object.tag == TAG_OBJECT ? object.object : object.handle->master;
    const Acquaintance *entry = object_meet(vm, id);
    return entry != NULL ? entry->program : host_program(id);
}

static void redirect_frames(Vm *vm, const Value *from, const Value *to)
{
    for (Frame *frame = vm->frame; frame != vm->frames; frame--) {
        if (frame->readable == from) {
            frame->readable = to;
        }
    }
}

static NEVER_INLINE Handle *light_writable(Vm *vm, Handle *light)
{
    if (light->space != SPACE_COMMITTED) {
        return light;
    }
    const Value *before = view_of(vm, light).items;
    Handle *whole = draft_open(vm, light)->whole.handle;
    if (whole->items != before) {
        redirect_frames(vm, before + 1, whole->items + 1);
    }
    return whole;
}

/* No frame runs in it yet, since programs change between tasks. */
static COLD const Value *convert_light(Vm *vm, Handle *light, const Program *program)
{
    Handle *whole = light_writable(vm, light);
    Value *items = vm_scratch(vm, (program->total_variables + 1) * sizeof *items);
    host_convert(program, whole->items + 1, items + 1);
    items[0].integer |= whole->items[0].integer & LAYOUT_TOUCHED;
    whole->items = items;
    whole->size = program->total_variables + 1;
    return items + 1;
}

const Value *light_variables(Vm *vm, Handle *light, const Program *program)
{
    const Value *variables = view_of(vm, light).items + 1;
    return LIKELY(variables_layout(variables) == program->layout)
               ? variables
               : convert_light(vm, light, program);
}

Handle *light_new(Vm *vm, ObjectId master, const Program *program)
{
    Handle *light = handle_alloc(vm, TAG_LIGHT, program->total_variables + 1);
    light->master = master;
    variables_reset(program, light->items + 1);
    return light;
}

Handle *light_copy(Vm *vm, Handle *light)
{
    View view = view_of(vm, light);
    Handle *copy = handle_alloc(vm, TAG_LIGHT, view.size);
    copy->master = light->master;
    values_copy(copy->items, view.items, view.size);
    return copy;
}

const Value *vm_variables(Vm *vm, Value object)
{
    if (object.tag == TAG_LIGHT) {
        return light_variables(vm, object.handle, vm_program_of(vm, object));
    }
    Acquaintance *entry = object_entry(vm, object.object);
    if (entry->id != object.object) {
        return host_read(vm, object.object);
    }
    if (entry->readable == NULL) {
        entry->readable = host_read(vm, object.object);
    }
    return entry->readable;
}

/* The frames that called locally are in the same object, and will not have to ask. */
NEVER_INLINE FLATTEN const Value *frame_open_for_reading(Vm *vm)
{
    Frame *frame = vm->frame;
    const Value *variables = frame->self.tag == TAG_LIGHT
                                 ? view_of(vm, frame->self.handle).items + 1
                                 : vm_variables(vm, frame->self);
    frame->readable = variables;
    while (frame->entry == ENTRY_LOCAL && (--frame)->readable == NULL) {
        frame->readable = variables;
    }
    return variables;
}

static Value *writable_variables(Vm *vm, Value object)
{
    if (object.tag == TAG_LIGHT) {
        return light_writable(vm, object.handle)->items + 1;
    }
    Acquaintance *entry = object_entry(vm, object.object);
    if (entry->id == object.object && entry->writable != NULL) {
        return entry->writable;
    }
    const Value *replaced = NULL;
    Value *variables = host_write(vm, object.object, &replaced);
    if (replaced != NULL) {
        redirect_frames(vm, replaced, variables);
    }
    if (entry->id == object.object) {
        entry->readable = entry->writable = variables;
    }
    return variables;
}

Value *object_variable(Vm *vm, Value object, int64_t index)
{
    return &writable_variables(vm, object)[index];
}

static NEVER_INLINE void set_variable(Vm *vm, Value object, int64_t index, Value value)
{
    Value *variable = object_variable(vm, object, index);
    if (vm_in_atomic(vm)) {
        undo_note(vm, object, value_int(index), *variable);
    }
    *variable = value;
}

void vm_set_variable(Vm *vm, Value object, uint32_t index, Value value)
{
    vm_variables(vm, object);
    set_variable(vm, object, index, value);
}

void light_set_touched(Vm *vm, Handle *light, bool touched)
{
    Value object = value_handle(light);
    int64_t layout = vm_variables(vm, object)[-1].integer & ~(int64_t)LAYOUT_TOUCHED;
    set_variable(vm, object, -1, value_int(layout | (touched ? LAYOUT_TOUCHED : 0)));
}

NEVER_INLINE FLATTEN void frame_store(Vm *vm, uint32_t index, Value value)
{
    Frame *frame = vm->frame;
    if (UNLIKELY(vm_in_atomic(vm))) {
        set_variable(vm, frame->self, index, value);
        return;
    }
    Value *variables = writable_variables(vm, frame->self);
    variables[index] = value;
    frame->readable = frame->writable = variables;
    while (frame->entry == ENTRY_LOCAL && (--frame)->writable == NULL) {
        frame->readable = frame->writable = variables;
    }
}
