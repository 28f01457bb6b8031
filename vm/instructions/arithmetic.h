/* Instructions on numbers. Whatever may be an error is left to vm/operator.h. */
#ifndef VM_INSTRUCTIONS_ARITHMETIC_H
#define VM_INSTRUCTIONS_ARITHMETIC_H

#include "vm/instructions/cursor.h"
#include "vm/sealed.h"

enum {
    INT_BITS = 64,
    FLOAT_FRACTION_BITS = 52,
    FLOAT_EXPONENT_MASK = 0x7ff,
};

ALWAYS_INLINE Outcome yield_binary(Cursor *at, Operator operation)
{
    return yield(at, operator_binary(locate(at), operation, B, C));
}

// clang-format off
INSTRUCTION(ADD_INT)        { return yield_int(at, B.bits + C.bits); }
INSTRUCTION(SUBTRACT_INT)   { return yield_int(at, B.bits - C.bits); }
INSTRUCTION(MULTIPLY_INT)   { return yield_int(at, B.bits * C.bits); }
INSTRUCTION(AND_INT)        { return yield_int(at, B.bits & C.bits); }
INSTRUCTION(OR_INT)         { return yield_int(at, B.bits | C.bits); }
INSTRUCTION(XOR_INT)        { return yield_int(at, B.bits ^ C.bits); }
INSTRUCTION(NEGATE_INT)     { return yield_int(at, -B.bits); }
INSTRUCTION(COMPLEMENT_INT) { return yield_int(at, ~B.bits); }
INSTRUCTION(ADD_K)          { return yield_int(at, B.bits + (uint64_t)K); }
INSTRUCTION(MULTIPLY_K)     { return yield_int(at, B.bits * (uint64_t)K); }
INSTRUCTION(AND_K)          { return yield_int(at, B.bits & (uint64_t)K); }
INSTRUCTION(SHIFT_LEFT_K)   { return yield_int(at, B.bits << K); }
INSTRUCTION(SHIFT_RIGHT_K)  { return yield_int(at, B.bits >> K); }
// clang-format on

INSTRUCTION(DIVIDE_INT)
{
    return LIKELY(C.integer > 0) ? yield(at, value_int(B.integer / C.integer))
                                 : yield_binary(at, OPERATOR_DIVIDE);
}

INSTRUCTION(MODULO_INT)
{
    return LIKELY(C.integer > 0) ? yield(at, value_int(B.integer % C.integer))
                                 : yield_binary(at, OPERATOR_MODULO);
}

INSTRUCTION(SHIFT_LEFT_INT)
{
    return LIKELY(C.bits < INT_BITS) ? yield_int(at, B.bits << C.bits)
                                     : yield_binary(at, OPERATOR_SHIFT_LEFT);
}

INSTRUCTION(SHIFT_RIGHT_INT)
{
    return LIKELY(C.bits < INT_BITS) ? yield_int(at, B.bits >> C.bits)
                                     : yield_binary(at, OPERATOR_SHIFT_RIGHT);
}

ALWAYS_INLINE uint64_t divide_by_constant(const Cursor *at, uint64_t dividend)
{
    return LIKELY(dividend < SMALL_DIVIDEND) ? dividend * (uint32_t)at->pc->jump >> at->pc->c
                                             : (uint64_t)((int64_t)dividend / K);
}

INSTRUCTION(DIVIDE_K)
{
    return yield_int(at, divide_by_constant(at, B.bits));
}

INSTRUCTION(MODULO_K)
{
    return yield_int(at, B.bits - divide_by_constant(at, B.bits) * (uint64_t)K);
}

/* Zeroes lose their sign; infinities and NaNs are looked at again. */
ALWAYS_INLINE Outcome yield_float(Cursor *at, bool in_run, double result, Operator operation)
{
    uint64_t magnitude = value_float(result).bits << 1;
    if (UNLIKELY(magnitude - 1 >=
                 ((uint64_t)FLOAT_EXPONENT_MASK << (FLOAT_FRACTION_BITS + 1)) - 1)) {
        UNLESS_IN_RUN;
        return magnitude == 0 ? yield(at, value_float(0.0)) : yield_binary(at, operation);
    }
    Value *to = &A;
    to->tag = TAG_FLOAT;
    to->real = result;
    return next(at);
}

// clang-format off
INSTRUCTION(ADD_FLOAT)      { return yield_float(at, in_run, B.real + C.real, OPERATOR_ADD); }
INSTRUCTION(SUBTRACT_FLOAT) { return yield_float(at, in_run, B.real - C.real, OPERATOR_SUBTRACT); }
INSTRUCTION(MULTIPLY_FLOAT) { return yield_float(at, in_run, B.real * C.real, OPERATOR_MULTIPLY); }
INSTRUCTION(DIVIDE_FLOAT)   { return yield_float(at, in_run, B.real / C.real, OPERATOR_DIVIDE); }
// clang-format on

INSTRUCTION(BINARY)
{
    return yield_binary(at, (Operator)K);
}

INSTRUCTION(UNARY)
{
    return yield(at, operator_unary(locate(at), (Operator)K, B));
}

INSTRUCTION(CAST)
{
    if (K == TAG_FLOAT && B.tag == TAG_INT) {
        return yield(at, value_float((double)B.integer));
    }
    return yield(at, B.tag == (Tag)K ? B : operator_cast(locate(at), (Tag)K, B));
}

#endif
