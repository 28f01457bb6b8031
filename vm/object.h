/*
 * Objects and light-weight objects as running code sees them.
 *
 * Variables lie in an array after one hidden int, at index -1. It tells which version of the
 * program they were laid out for, so that an instance can be converted when it is next used. In a
 * light-weight object it also holds the mark of call_touch().
 */
#ifndef VM_OBJECT_H
#define VM_OBJECT_H

#include "vm/host.h"

enum {
    LAYOUT_TOUCHED = 1,
    LAYOUT_SHIFT = 1,
};

static inline uint32_t variables_layout(const Value *variables)
{
    return (uint32_t)(variables[-1].integer >> LAYOUT_SHIFT);
}

/* Sets the hidden int, and each variable to its default. */
void variables_reset(const Program *program, Value *variables);

/* The only entry that can be about this object. It is if its `id` matches. */
static inline Acquaintance *object_entry(Vm *vm, ObjectId object)
{
    return &vm->acquaintances[object % ACQUAINTANCES];
}

/* NULL if the object is dead. */
static inline Acquaintance *object_meet(Vm *vm, ObjectId object)
{
    Acquaintance *entry = object_entry(vm, object);
    return LIKELY(entry->id == object) ? entry : host_meet(vm, object);
}

/* Remembers a live object, whose life the kernel has noted as read. */
static inline Acquaintance *object_introduce(Vm *vm, ObjectId object, const Program *program,
                                             bool callable)
{
    Acquaintance *entry = object_entry(vm, object);
    if (entry->id == 0) {
        vm->acquainted[vm->acquainted_count++] = object % ACQUAINTANCES;
    }
    entry->id = object;
    entry->callable = callable ? object : 0;
    entry->program = program;
    entry->readable = NULL;
    entry->writable = NULL;
    return entry;
}

/* For when the task changes an object's life. */
void object_forget(Vm *vm, ObjectId object);

/* Looks up the variables of the innermost frame. */
const Value *frame_open_for_reading(Vm *vm);

/* Stores into one of them. Outside atomic calls it sets `writable`, for the stores that follow. */
void frame_store(Vm *vm, uint32_t index, Value value);

/* Where a variable is written. This makes no undo record. */
Value *object_variable(Vm *vm, Value object, int64_t index);

/* A new light-weight object: of a live master, with default variables, or a shallow copy. */
Handle *light_new(Vm *vm, ObjectId master, const Program *program);
Handle *light_copy(Vm *vm, Handle *light);

/* The variables of a light-weight object, in the layout of `program`. */
const Value *light_variables(Vm *vm, Handle *light, const Program *program);

void light_set_touched(Vm *vm, Handle *light, bool touched);

#endif
