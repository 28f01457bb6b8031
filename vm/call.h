/* The parts of a call that the interpreter and C callers share, and the unusual ones. */
#ifndef VM_CALL_H
#define VM_CALL_H

#include "vm/kfun.h"
#include "vm/limits.h"
#include "vm/object.h"

#include <setjmp.h>

enum {
    CALL_TICKS = 5,
    LOOP_TICKS = 5,
};

/* Checks the arguments of a kfun, and puts nil for each destructed object. */
void call_check_kfun(Vm *vm, const Kfun *kfun, Value *args, size_t count);

/* Replaces the last argument by its elements, and returns the new count. May raise `top`. */
size_t call_spread(Vm *vm, Value *args, size_t count);

/* Raises "Value is not ..." unless the value is nil or has that tag. Returns it, nil if dead. */
Value call_check_value(Vm *vm, Value value, Tag tag);
void call_check_class(Vm *vm, Value *value, const String *name);

/*
 * What call_other reaches, after running the hooks that it needs; NULL if nothing. `object` is a
 * stack slot, in which a path is replaced by its object. `name` is one too, unless it is interned.
 */
const Symbol *call_resolve(Vm *vm, Value *object, const Value *name);

/* Calls a function whose arguments are the last values pushed, and pops those. */
Value call_pushed(Vm *vm, Value object, const Target *target, Value *args, size_t count);

/* Both run the innermost frame until one that C code has entered returns. `landing` may be NULL. */
Value interpreter_run(Vm *vm, jmp_buf *landing);
Value interpreter_run_with_landing(Vm *vm);

ALWAYS_INLINE bool call_tags_suit(const uint8_t *accepts, const Value *args, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (UNLIKELY(!((uint32_t)accepts[i] >> args[i].tag & 1))) {
            return false;
        }
    }
    return true;
}

/* Whether there are just the arguments that the function takes, and their tags settle all checks.
 */
ALWAYS_INLINE bool call_is_plain(const Target *target, const Value *args, size_t count)
{
    if (UNLIKELY(count != target->plain_count)) {
        return false;
    }
#pragma GCC unroll 4
    for (size_t i = 0; i < TARGET_CHECKS; i++) {
        if (i == count) {
            return true;
        }
        if (UNLIKELY(!((uint32_t)target->accepts[i] >> args[i].tag & 1))) {
            return false;
        }
    }
    return call_tags_suit(target->function->accepts + TARGET_CHECKS, args + TARGET_CHECKS,
                          count - TARGET_CHECKS);
}

/* Starts on a frame. Its object is not set, and it is not yet the innermost. */
ALWAYS_INLINE void call_fill_frame(Vm *vm, Frame *frame, const Target *target, Value *args)
{
    frame->base = args;
    frame->top = (Value *)((char *)args + target->frame_size);
    frame->function = target->function;
    frame->part = target->part;
    /* The profiler's signal must not find a frame innermost before it has its function. */
    __asm__("" : "+m"(vm->frame) : "m"(frame->function));
}

/* The same for the frame after the innermost, if no check needs more than a comparison. */
ALWAYS_INLINE bool call_open_quickly(Vm *vm, Frame *frame, const Target *target, Value *args,
                                     size_t count)
{
    if (UNLIKELY(frame >= vm->frame_limit) ||
        UNLIKELY((Value *)((char *)args + target->frame_size) > vm->stack_clean) ||
        UNLIKELY(!call_is_plain(target, args, count))) {
        return false;
    }
    call_fill_frame(vm, frame, target, args);
    return true;
}

/* The same in any case, or an error. */
void call_open_frame(Vm *vm, const Target *target, Value *args, size_t count);

/* Gives a new frame its object, with the variables that the task already has at hand. */
ALWAYS_INLINE void call_set_object(Vm *vm, Frame *frame, Value object, FrameEntry entry)
{
    const Acquaintance *known = object_entry(vm, object.object);
    bool at_hand = object.tag == TAG_OBJECT && known->id == object.object;
    frame->self.tag = object.tag;
    frame->self.bits = object.bits;
    frame->entry = entry;
    frame->readable = at_hand ? known->readable : NULL;
    frame->writable = at_hand && !vm_in_atomic(vm) ? known->writable : NULL;
}

#endif
