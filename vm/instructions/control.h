/* Calls and scopes. An LPC call pushes a frame and moves the cursor; it does not recurse in C. */
#ifndef VM_INSTRUCTIONS_CONTROL_H
#define VM_INSTRUCTIONS_CONTROL_H

#include "vm/instructions/cursor.h"
#include "vm/scope.h"
#include "vm/slow_path.h"

ALWAYS_INLINE bool enter(Cursor *at, Frame *frame)
{
    at->vm->frame = at->frame = frame;
    at->base = frame->base;
    at->pc = frame->function->code;
    burn(at, CALL_TICKS);
    return false;
}

/* Returns to a caller that is LPC code. */
ALWAYS_INLINE void leave(Cursor *at, Value result)
{
    at->vm->frame = --at->frame;
    at->base = at->frame->base;
    at->pc = at->frame->pc;
    yield(at, result);
}

ALWAYS_INLINE size_t count_arguments(const Cursor *at, Value *args)
{
    return UNLIKELY(at->pc->c != 0) ? call_spread(at->vm, args, at->pc->b) : at->pc->b;
}

INSTRUCTION(CALL)
{
    Vm *vm = locate(at);
    Frame *caller = at->frame;
    Value *args = &A;
    Frame *frame =
        call_open_frame(vm, caller, &caller->part->targets[K], args, count_arguments(at, args));
    value_move(&frame->self, &caller->self);
    frame->readable = caller->readable;
    frame->writable = caller->writable;
    frame->entry = ENTRY_LOCAL;
    return enter(at, frame);
}

/* The symbol that a call by name reaches, if that needs no hook and is nothing unusual. */
ALWAYS_INLINE const Symbol *find_quickly(const Cursor *at, const Value *object, const String *name)
{
    Vm *vm = at->vm;
    const Acquaintance *known;
    if (LIKELY(object->tag == TAG_OBJECT)) {
        known = object_entry(vm, object->object);
        if (UNLIKELY(known->callable != object->object)) {
            known = object_meet(vm, object->object);
            if (known == NULL || known->callable == 0) {
                return NULL;
            }
        }
    } else if (object->tag == TAG_LIGHT && object->handle->space == SPACE_NURSERY) {
        known = object_entry(vm, object->handle->master);
        if (known->id != object->handle->master ||
            object->handle->items[0].bits != (uint64_t)known->program->layout << LAYOUT_SHIFT) {
            return NULL;
        }
    } else {
        return NULL;
    }
    if (UNLIKELY(vm->has_destructed)) {
        return NULL;
    }
    const Symbol *symbol = program_find(known->program, name);
    return symbol != NULL && !symbol->is_static ? symbol : NULL;
}

ALWAYS_INLINE bool call_symbol(Cursor *at, const Symbol *symbol, Value *args, size_t count)
{
    if (UNLIKELY(symbol == NULL)) {
        return yield(at, value_nil());
    }
    Frame *frame = call_open_frame(at->vm, at->frame, &symbol->target, args, count);
    call_set_object(at->vm, frame, A, ENTRY_NAMED);
    return enter(at, frame);
}

INSTRUCTION(CALL_NAMED)
{
    Vm *vm = locate(at);
    size_t count = count_arguments(at, &A + 1);
    const Symbol *symbol = find_quickly(at, &A, at->pc->string);
    if (UNLIKELY(symbol == NULL)) {
        Value name = value_string(at->pc->string);
        symbol = call_resolve(vm, &A, &name);
    }
    return call_symbol(at, symbol, &A + 1, count);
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

/* Objects are left to the full check, which looks at their lives. */
ALWAYS_INLINE bool suit_kfun(const Kfun *kfun, const Value *args, size_t count)
{
    if (UNLIKELY(count < kfun->required || count > kfun->quick_count)) {
        return false;
    }
    return call_tags_suit(kfun->quick_accepts, args, count);
}

INSTRUCTION(CALL_KFUN)
{
    Vm *vm = locate(at);
    const Kfun *kfun = at->pc->kfun;
    Value *top = at->frame->top;
    size_t count = count_arguments(at, &A);
    if (!suit_kfun(kfun, &A, count)) {
        call_check_kfun(vm, kfun, &A, count);
    }
    Value result = kfun->body(vm, &A, (int)count);
    at->frame->top = top;
    return yield(at, result);
}

INSTRUCTION(UNDEFINED)
{
    slow_undefined(at->vm);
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
