/*
 * The form in which the interpreter runs code. Sealing changes it in three ways, all of which
 * instruction_unseal() reverses:
 *
 *   Registers become offsets in bytes, and a branch points at its destination.
 *   A branch that goes back gets an opcode of its own, which charges ticks.
 *   The first of a common run (vm/runs.h) gets an opcode that does it all in one dispatch.
 *   The others stay in place, for their operands and for jumps to them.
 */
#ifndef VM_SEALED_H
#define VM_SEALED_H

#include "vm/opcodes.h"
#include "vm/runs.h"

// clang-format off
#define BRANCHES(X) \
    X(JUMP) X(IF_TRUE) X(IF_FALSE) X(IF_NIL) X(IF_NOT_NIL) X(IF_NOT_STRING) X(IF_EQUAL) \
    X(IF_UNEQUAL) X(IF_EQUAL_INT) X(IF_UNEQUAL_INT) X(IF_LESS_INT) X(IF_AT_MOST_INT) \
    X(IF_EQUAL_K) X(IF_UNEQUAL_K) X(IF_LESS_K) X(IF_AT_LEAST_K) X(IF_LESS_FLOAT) \
    X(IF_AT_MOST_FLOAT)
// clang-format on

enum {
    OP_LAST_PLAIN = OPCODE_COUNT - 1,
#define X(name) OP_LOOP_##name,
    BRANCHES(X)
#undef X
#define X(first, second) OP_##first##__##second,
    FUSED_PAIRS(X)
#undef X
#define X(first, second, third) OP_##first##__##second##__##third,
        FUSED_TRIPLES(X)
#undef X
            SEALED_OPCODE_COUNT
};

/* For DIVIDE_K and MODULO_K: n / k is n * (uint32_t)jump >> c for each n below this. */
#define SMALL_DIVIDEND (UINT64_C(1) << 31)

#endif
