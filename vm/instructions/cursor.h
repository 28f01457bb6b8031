/*
 * What the instructions work on. Each is a function of a Cursor, inlined into vm/interpreter.c, so
 * that the cursor lives in machine registers and runs of instructions can be fused.
 *
 * An instruction moves the cursor on, and returns whether it has fallen through to the next.
 * Before anything that can raise an error or call LPC code, it saves its place with locate().
 */
#ifndef VM_INSTRUCTIONS_CURSOR_H
#define VM_INSTRUCTIONS_CURSOR_H

#include "vm/call.h"
#include "vm/operator.h"

#include <setjmp.h>

typedef struct Cursor {
    Vm *vm;
    Frame *frame;
    const Instruction *pc;
    Value *base;
} Cursor;

#define INSTRUCTION(name) ALWAYS_INLINE bool run_##name(Cursor *at)

#define REGISTER(offset) (*(Value *)((char *)at->base + (offset)))
#define A REGISTER(at->pc->a)
#define B REGISTER(at->pc->b)
#define C REGISTER(at->pc->c)
#define K (at->pc->k)

ALWAYS_INLINE Vm *locate(const Cursor *at)
{
    at->frame->pc = at->pc;
    return at->vm;
}

ALWAYS_INLINE bool next(Cursor *at)
{
    at->pc++;
    return true;
}

/* Sets A, and goes on. */
ALWAYS_INLINE bool yield(Cursor *at, Value value)
{
    value_move(&A, &value);
    return next(at);
}

ALWAYS_INLINE bool yield_int(Cursor *at, uint64_t bits)
{
    return yield(at, (Value){.tag = TAG_INT, .bits = bits});
}

/* Charges for a call or a loop, which is where safe points are. */
ALWAYS_INLINE void burn(const Cursor *at, int64_t ticks)
{
    if (UNLIKELY((at->vm->fuel -= ticks) < 0)) {
        limits_safe_point(locate(at));
    }
}

#endif
