/* The instructions, or parts of them, that are too long or too rare to be inlined. */
#ifndef VM_SLOW_PATH_H
#define VM_SLOW_PATH_H

#include "vm/vm.h"

void slow_check_unpack(Vm *vm, Value array, uint32_t count);
int slow_instance_of(Vm *vm, Value object, const String *name);
Handle *slow_new_mapping(Vm *vm, uint32_t pairs);
void slow_fill_mapping(Vm *vm, Handle *mapping, const Value *pairs, size_t count);
void slow_rlimits(Vm *vm, Value depth, Value ticks, bool ask);

/* Both return the distance to the case. */
int32_t slow_switch_int(Vm *vm, const SwitchTable *table, Value value);
int32_t slow_switch_string(Vm *vm, const SwitchTable *table, Value value);

/* For a kfun that is an instruction, and takes neither nil nor this operand. */
_Noreturn void slow_bad_operand(Vm *vm, const char *kfun, Value operand);

/* In the frame of a function that has no body. */
_Noreturn void slow_undefined(Vm *vm);

#endif
