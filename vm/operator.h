/*
 * The operators on values of any type. The interpreter has short cuts for the commonest operands
 * and comes here for the rest, and for every error. Each function handles ALL operands, applies
 * value_live() to them, and charges ticks for large ones. With a light-weight object on the left
 * it calls back into LPC.
 */
#ifndef VM_OPERATOR_H
#define VM_OPERATOR_H

#include "vm/value.h"

typedef enum Operator {
    OPERATOR_ADD,
    OPERATOR_SUBTRACT,
    OPERATOR_MULTIPLY,
    OPERATOR_DIVIDE,
    OPERATOR_MODULO,
    OPERATOR_AND,
    OPERATOR_OR,
    OPERATOR_XOR,
    OPERATOR_SHIFT_LEFT,
    OPERATOR_SHIFT_RIGHT,
    OPERATOR_LESS,
    OPERATOR_LESS_EQUAL,
    OPERATOR_GREATER,
    OPERATOR_GREATER_EQUAL,
    /* with one operand */
    OPERATOR_NEGATE,
    OPERATOR_COMPLEMENT,
    OPERATOR_INCREMENT,
    OPERATOR_DECREMENT,
} Operator;

Value operator_binary(Vm *vm, Operator operation, Value left, Value right);
Value operator_unary(Vm *vm, Operator operation, Value operand);

/* (int), (float) or (string). */
Value operator_cast(Vm *vm, Tag to, Value operand);

Value operator_index(Vm *vm, Value container, Value index);

/* container[index] = value. `container` is a register; a string in it is replaced by a new one. */
void operator_store(Vm *vm, Value *container, Value index, Value value);

/* container[from .. to]; NULL is an open end. */
Value operator_range(Vm *vm, Value container, const Value *from, const Value *to);

/*
 * What a float operation yields, given its IEEE result: no -0, and unless the running program is
 * unconstrained, an error in place of an infinity. Normal numbers come back unchanged.
 */
double operator_float_result(Vm *vm, double result);

/* Whether the running program has `#pragma unconstrained_float`. */
bool operator_floats_unconstrained(const Vm *vm);

#endif
