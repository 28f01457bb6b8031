/*
 * What the instructions work on. Each is a function of a Cursor, inlined into vm/interpreter.c, so
 * that the cursor lives in machine registers and runs of instructions can be fused.
 *
 * An instruction moves the cursor on, and returns how. Before anything that can raise an error or
 * call LPC code, it saves its place with locate().
 *
 * A run (vm/runs.h) holds a copy of each of its instructions, and these copies are kept small: with
 * `in_run` an instruction does only its common case. For any other it declines before it has
 * changed anything, and the interpreter goes on with the one full copy.
 */
#ifndef VM_INSTRUCTIONS_CURSOR_H
#define VM_INSTRUCTIONS_CURSOR_H

#include "vm/call.h"
#include "vm/operator.h"

typedef struct Cursor {
    Vm *vm;
    Frame *frame;
    const Instruction *pc;
    Value *base;
    jmp_buf *landing; /* for errors, or NULL before the first CATCH */
    Value result;     /* of the loop, when an instruction exits */
} Cursor;

typedef enum Outcome {
    FELL, /* through to the next instruction */
    JUMPED,
    DECLINED,
    EXITED, /* from the loop */
} Outcome;

#define INSTRUCTION(name) \
    ALWAYS_INLINE Outcome run_##name(Cursor *at, bool in_run __attribute__((unused)))

/* What follows this is left out of runs. */
#define UNLESS_IN_RUN    \
    if (in_run) {        \
        return DECLINED; \
    }                    \
    (void)0

#define REGISTER(offset) (*(Value *)((char *)at->base + (offset)))
#define A REGISTER(at->pc->a)
#define B REGISTER(at->pc->b)
#define C REGISTER(at->pc->c)
#define D REGISTER(at->pc->d)
#define K (at->pc->k)

ALWAYS_INLINE Vm *locate(const Cursor *at)
{
    at->frame->pc = at->pc;
    return at->vm;
}

ALWAYS_INLINE Outcome next(Cursor *at)
{
    at->pc++;
    return FELL;
}

/* Sets A, and goes on. */
ALWAYS_INLINE Outcome yield(Cursor *at, Value value)
{
    value_move(&A, &value);
    return next(at);
}

ALWAYS_INLINE Outcome yield_int(Cursor *at, uint64_t bits)
{
    return yield(at, (Value){.tag = TAG_INT, .bits = bits});
}

ALWAYS_INLINE bool is_rejected(const Cursor *at, uint64_t tag)
{
    return UNLIKELY((uint32_t)at->pc->rejects >> tag & 1);
}

/* The same for an instruction with the operand t. */
ALWAYS_INLINE Outcome yield_checked(Cursor *at, bool in_run, Value value)
{
    if (is_rejected(at, value.tag)) {
        UNLESS_IN_RUN;
        value = call_check_value(locate(at), value, instruction_wanted(at->pc));
    }
    return yield(at, value);
}

/* Charges for a call or a loop, which is where safe points are. */
ALWAYS_INLINE void burn(const Cursor *at, int64_t ticks)
{
    if (UNLIKELY((at->vm->fuel -= ticks) < 0)) {
        limits_safe_point(locate(at));
    }
}

#endif
