/* The driver object, through which the server asks the world what to do. */
#ifndef KERNEL_DRIVER_H
#define KERNEL_DRIVER_H

#include "vm/value.h"

/* Takes its name, and that of the auto object, from the configuration. */
void driver_init(void);

extern const String *driver_name;
extern const String *auto_name;

/* Whether it is compiled now. */
bool driver_exists(void);

/* Calls a hook, compiling the driver object first if need be. A missing hook is an LPC error. */
Value driver_call(Vm *vm, const String *hook, const Value *args, int count);

/* The same for a hook that a world may leave out: false if it has. `result` may be NULL. */
bool driver_try(Vm *vm, const String *hook, const Value *args, int count, Value *result);

/* Whether a value is the driver object. */
bool driver_is(Value object);

#endif
