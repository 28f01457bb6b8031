/* Calls and scopes. An LPC call pushes a frame and moves the cursor; it does not recurse in C. */
#ifndef VM_INSTRUCTIONS_CONTROL_H
#define VM_INSTRUCTIONS_CONTROL_H

#include "vm/instructions/cursor.h"
#include "vm/scope.h"
#include "vm/slow_path.h"
#include "vm/stored.h"

ALWAYS_INLINE Outcome enter(Cursor *at, Frame *frame, const Instruction *code, Value *base)
{
    at->vm->frame = at->frame = frame;
    at->base = base;
    at->pc = code;
    burn(at, CALL_TICKS);
    return JUMPED;
}

ALWAYS_INLINE Outcome leave(Cursor *at, Value result)
{
    bool to_host = at->frame->entry == ENTRY_HOST;
    at->vm->frame = --at->frame;
    if (to_host) {
        at->result = result;
        return EXITED;
    }
    at->base = at->frame->base;
    at->pc = at->frame->pc;
    yield_checked(at, false, result);
    return JUMPED;
}

// clang-format off
INSTRUCTION(RETURN)     { UNLESS_IN_RUN; return leave(at, A); }
INSTRUCTION(RETURN_NIL) { UNLESS_IN_RUN; return leave(at, (Value){.tag = vm_settings.nil.tag}); }
// clang-format on

ALWAYS_INLINE size_t count_arguments(const Cursor *at, Value *args)
{
    return UNLIKELY(at->pc->b >= SPREADS) ? call_spread(at->vm, args, at->pc->b - SPREADS)
                                          : at->pc->b;
}

INSTRUCTION(CALL)
{
    UNLESS_IN_RUN;
    Vm *vm = locate(at);
    Frame *caller = at->frame;
    Frame *frame = caller + 1;
    Value *args = &A;
    const Target *target = &caller->part->targets[K];
    if (UNLIKELY(!call_open_quickly(vm, frame, target, args, at->pc->b))) {
        call_open_frame(vm, target, args, count_arguments(at, args));
    }
    value_move(&frame->self, &caller->self);
    frame->readable = caller->readable;
    frame->writable = caller->writable;
    frame->entry = ENTRY_LOCAL;
    return enter(at, frame, target->code, args);
}

ALWAYS_INLINE Outcome call_symbol(Cursor *at, const Symbol *symbol, Value *args, size_t count)
{
    if (UNLIKELY(symbol == NULL)) {
        return yield_checked(at, false, value_nil());
    }
    Frame *frame = at->frame + 1;
    call_open_frame(at->vm, &symbol->target, args, count);
    call_set_object(at->vm, frame, A, ENTRY_NAMED);
    return enter(at, frame, symbol->target.code, args);
}

/* Fills in the object of a frame, if a call to it needs no hook. Returns its program, or NULL. */
ALWAYS_INLINE const Program *greet(Vm *vm, Frame *frame, const Value *object)
{
    const Acquaintance *known;
    if (LIKELY(object->tag == TAG_OBJECT)) {
        known = object_entry(vm, object->object);
        if (UNLIKELY(known->callable != object->object)) {
            known = object_meet(vm, object->object);
            if (known == NULL || known->callable == 0) {
                return NULL;
            }
        }
        frame->readable = known->readable;
        frame->writable = known->writable;
    } else if (object->tag == TAG_LIGHT) {
        const Value *variables = view_of(vm, object->handle).items + 1;
        known = object_entry(vm, object->handle->master);
        if (known->id != object->handle->master ||
            variables[-1].bits != (uint64_t)known->program->layout << LAYOUT_SHIFT) {
            return NULL;
        }
        frame->readable = variables;
        frame->writable = object->handle->space == SPACE_NURSERY ? (Value *)variables : NULL;
    } else {
        return NULL;
    }
    if (UNLIKELY(vm_in_atomic(vm))) {
        frame->writable = NULL;
    }
    value_move(&frame->self, object);
    frame->entry = ENTRY_NAMED;
    return known->program;
}

INSTRUCTION(CALL_NAMED)
{
    UNLESS_IN_RUN;
    Vm *vm = locate(at);
    Value *args = &A + 1;
    if (LIKELY(at->pc->b < SPREADS && !vm->has_destructed)) {
        Frame *frame = at->frame + 1;
        const Program *program = greet(vm, frame, args - 1);
        const Symbol *symbol = program != NULL ? program_find_name(program, at->pc->string) : NULL;
        if (LIKELY(symbol != NULL && !symbol->is_static)) {
            if (UNLIKELY(!call_open_quickly(vm, frame, &symbol->target, args, at->pc->b))) {
                call_open_frame(vm, &symbol->target, args, at->pc->b);
            }
            return enter(at, frame, symbol->target.code, args);
        }
    }
    size_t count = count_arguments(at, args);
    Value name = value_string(at->pc->string);
    return call_symbol(at, call_resolve(vm, args - 1, &name), args, count);
}

INSTRUCTION(CALL_OTHER)
{
    Vm *vm = locate(at);
    size_t count = count_arguments(at, &A);
    if (UNLIKELY(count < 2)) {
        vm_error(vm, "Too few arguments for kfun call_other");
    }
    return call_symbol(at, call_resolve(vm, &A, &A + 1), &A + 2, count - 2);
}

/* An object is left to the full check, unless the task already knows it to be alive. */
ALWAYS_INLINE bool suit_kfun(Vm *vm, const Kfun *kfun, const Value *args, size_t count)
{
    if (UNLIKELY(count < kfun->required || count > kfun->quick_count)) {
        return false;
    }
    for (size_t i = 0; i < count; i++) {
        if (UNLIKELY(!((uint32_t)kfun->quick_accepts[i] >> args[i].tag & 1)) &&
            (args[i].tag != TAG_OBJECT || !(kfun->quick_objects >> i & 1) ||
             object_entry(vm, args[i].object)->id != args[i].object)) {
            return false;
        }
    }
    return true;
}

INSTRUCTION(CALL_KFUN)
{
    UNLESS_IN_RUN;
    Vm *vm = locate(at);
    const Kfun *kfun = at->pc->kfun;
    Value *top = at->frame->top;
    Value *args = &A;
    size_t count = count_arguments(at, args);
    if (UNLIKELY(!suit_kfun(vm, kfun, args, count))) {
        call_check_kfun(vm, kfun, args, count);
    }
    Value result = kfun->body(vm, args, (int)count);
    at->frame->top = top;
    return yield_checked(at, false, result);
}

INSTRUCTION(UNDEFINED)
{
    slow_undefined(at->vm);
}

INSTRUCTION(CATCH)
{
    if (at->landing == NULL) {
        at->result = interpreter_run_with_landing(locate(at));
        return EXITED;
    }
    scope_open_catch(at->vm, at->pc, at->landing);
    return next(at);
}

INSTRUCTION(RLIMITS)
{
    slow_rlimits(locate(at), A, B, K != 0);
    return next(at);
}

INSTRUCTION(ATOMIC)
{
    scope_open_atomic(at->vm);
    return next(at);
}

INSTRUCTION(LEAVE)
{
    scope_close(at->vm);
    return next(at);
}

#endif
