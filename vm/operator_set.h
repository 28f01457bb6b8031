/* The operators that take arrays and mappings as sets, for vm/operator.c. Results are new. */
#ifndef VM_OPERATOR_SET_H
#define VM_OPERATOR_SET_H

#include "vm/operator.h"

/* `operation` is -, &, | or ^. */
Handle *operator_array_set(Vm *vm, Operator operation, Handle *left_array, Handle *right_array);

/* mapping - keys, and mapping & keys. */
Handle *operator_mapping_without(Vm *vm, Handle *mapping, Handle *key_array);
Handle *operator_mapping_within(Vm *vm, Handle *mapping, Handle *key_array);

#endif
