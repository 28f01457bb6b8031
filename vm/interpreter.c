/*
 * The interpreter's loop: a computed goto after each instruction of vm/instructions/, or after each
 * run of them (vm/runs.h).
 *
 * A function that calls setjmp is compiled poorly, and most calls from C never meet a CATCH. So the
 * loop starts without a landing for errors. At its first CATCH it has a function make one, and the
 * rest of the work is done by a second loop below that.
 */
#include "vm/instructions/branch.h"
#include "vm/instructions/control.h"
#include "vm/instructions/data.h"

/*
 * Hiding where the cursor and the table come from keeps each in one register. Otherwise gcc moves
 * the one and reloads the other before most jumps, which doubles the length of a dispatch.
 */
#define DISPATCH                         \
    __asm__ volatile("" : "+r"(at->pc)); \
    goto *table[at->pc->op];

/*
 * Each instruction of a run finds its operands from the run's start, so that none waits for the
 * cursor to move. Hiding the start keeps the compiler from moving it early, in a second register.
 */
__attribute__((unused)) ALWAYS_INLINE const Instruction *past(const Instruction *start, int count)
{
    __asm__ volatile("" : "+r"(start));
    return start + count;
}

/* Only the outcomes that an instruction can have are left of this when it is compiled. */
#define STEP(name, place)                       \
    switch (run_##name(at, true)) {             \
    case FELL:                                  \
        break;                                  \
    case JUMPED:                                \
        DISPATCH                                \
    default:                                    \
        at->pc = past(at->pc - (place), place); \
        goto do_##name;                         \
    }

#define END_RUN(length)                       \
    at->pc = past(at->pc - (length), length); \
    DISPATCH

// clang-format off
// NOLINTNEXTLINE(readability-function-size, readability-function-cognitive-complexity)
Value interpreter_run(Vm *vm, jmp_buf *landing)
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

    const void *const *table = handlers;
    __asm__("" : "+r"(table));
    Cursor cursor = {vm, vm->frame, vm->frame->pc, vm->frame->base, landing, {0}};
    Cursor *at = &cursor;
    DISPATCH

#define PLAIN(name, operands) \
    do_##name: if (run_##name(at, false) == EXITED) { return at->result; } DISPATCH
#define LOOP(name) PLAIN(LOOP_##name, "")
#define PAIR(first, second) do_##first##__##second: STEP(first, 0) STEP(second, 1) END_RUN(2)
#define TRIPLE(first, second, third) \
    do_##first##__##second##__##third: STEP(first, 0) STEP(second, 1) STEP(third, 2) END_RUN(3)
    OPCODES(PLAIN) BRANCHES(LOOP) FUSED_PAIRS(PAIR) FUSED_TRIPLES(TRIPLE)
}
// clang-format on

NEVER_INLINE Value interpreter_run_with_landing(Vm *vm)
{
    jmp_buf landing;
    _setjmp(landing);
    return interpreter_run(vm, &landing);
}
