/* Compiling, as the world sees it: the compiler's questions go to the driver object. */
#ifndef KERNEL_COMPILE_H
#define KERNEL_COMPILE_H

#include "kernel/transaction.h"

/*
 * Compiles or recompiles the object with this name, which is in normal form. Its source is the
 * `count` strings, which lie on the VM stack, or else its file. Makes the task solo.
 */
Value compile_object(Task *task, const char *name, const Value *strings, int count);

/* For a hook that finds no driver object, even in the middle of another compilation. */
Value compile_driver(Task *task);
bool compile_is_making_driver(const Task *task);

/* preprocess_file(), with the same kind of arguments. */
Value compile_preprocess(Task *task, const char *file, const Value *strings, int count);

/* Asks the driver object what an object type means. Returns a name in normal form, or raises. */
void compile_resolve_type(Vm *vm, Value from, Value type, char *normal);

#endif
