/*
 * Operators that a light-weight object defines, for vm/operator*.c. These call back into LPC.
 * `name` is that of the function, which is also that of the operator in error messages.
 */
#ifndef VM_OPERATOR_OVERLOAD_H
#define VM_OPERATOR_OVERLOAD_H

#include "vm/string.h"

/* Raises "Bad argument 2 for kfun +". Operands are numbered from 1. */
_Noreturn void operator_bad_operand(Vm *vm, const String *name, int number);

/* Calls a function that must return a light-weight object. */
Value operator_call_for_object(Vm *vm, Value object, const String *name, const Value *args,
                               int count);

/* Calls one that must return 0 or 1. */
Value operator_call_for_truth(Vm *vm, Value object, const String *name, Value other);

#endif
