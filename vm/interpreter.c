/*
 * The interpreter's loop: a computed goto after each instruction of vm/instructions/.
 *
 * A function that calls setjmp is compiled poorly, and most runs never meet a CATCH. So the loop
 * starts without a landing for errors. At its first CATCH it returns, and is started again by a
 * caller that has made one.
 */
#include "vm/cost.h"
#include "vm/instructions/branch.h"
#include "vm/instructions/control.h"
#include "vm/instructions/data.h"

/* These may return from the loop, so FINISH does their work. */
// clang-format off
INSTRUCTION(RETURN)     { (void)at; return false; }
INSTRUCTION(RETURN_NIL) { (void)at; return false; }
INSTRUCTION(CATCH)      { (void)at; return false; }
// clang-format on

enum {
    NEEDS_LANDING = UINT8_MAX /* in place of a tag */
};

/* What follows an instruction's body. The tests are decided when this is compiled. */
#define FINISH(code)                                                \
    if ((int)(code) == OP_RETURN || (int)(code) == OP_RETURN_NIL) { \
        Value result = (int)(code) == OP_RETURN ? A : value_nil();  \
        if (UNLIKELY(at->frame->entry == ENTRY_HOST)) {             \
            vm->frame--;                                            \
            return result;                                          \
        }                                                           \
        leave(at, result);                                          \
    } else if ((int)(code) == OP_CATCH) {                           \
        if (landing == NULL) {                                      \
            locate(at);                                             \
            return (Value){.tag = NEEDS_LANDING};                   \
        }                                                           \
        scope_open_catch(vm, at->pc, landing);                      \
        next(at);                                                   \
    }                                                               \
    goto *handlers[at->pc->op];

#define STEP(name)                  \
    if (!run_##name(at)) {          \
        goto *handlers[at->pc->op]; \
    }

// clang-format off
// NOLINTNEXTLINE(readability-function-size, readability-function-cognitive-complexity)
static NEVER_INLINE Value run(Vm *vm, jmp_buf *landing)
{
#define PLAIN(name, operands) &&do_##name,
#define LOOP(name) &&do_LOOP_##name,
#define PAIR(first, second) &&do_##first##__##second,
#define TRIPLE(first, second, third) &&do_##first##__##second##__##third,
    static const void *const handlers[SEALED_OPCODE_COUNT] = {
        OPCODES(PLAIN) BRANCHES(LOOP) FUSED_PAIRS(PAIR) FUSED_TRIPLES(TRIPLE)
    };
#undef PLAIN
#undef LOOP
#undef PAIR
#undef TRIPLE

    Cursor cursor = {vm, vm->frame, vm->frame->pc, vm->frame->base};
    Cursor *at = &cursor;
    goto *handlers[at->pc->op];

#define PLAIN(name, operands) do_##name: run_##name(at); FINISH(OP_##name)
#define LOOP(name) do_LOOP_##name: run_LOOP_##name(at); FINISH(OP_LOOP_##name)
#define PAIR(first, second) \
    do_##first##__##second: STEP(first) run_##second(at); FINISH(OP_##second)
#define TRIPLE(first, second, third) \
    do_##first##__##second##__##third: STEP(first) STEP(second) run_##third(at); FINISH(OP_##third)
    OPCODES(PLAIN) BRANCHES(LOOP) FUSED_PAIRS(PAIR) FUSED_TRIPLES(TRIPLE)
}
// clang-format on

static NEVER_INLINE Value run_with_landing(Vm *vm)
{
    jmp_buf landing;
    _setjmp(landing);
    return run(vm, &landing);
}

Value interpreter_run(Vm *vm)
{
    Value result = run(vm, NULL);
    return LIKELY(result.tag != NEEDS_LANDING) ? result : run_with_landing(vm);
}
