/* The nursery's collector. It runs at safe points only, and moves what is still in use. */
#ifndef VM_COLLECTOR_H
#define VM_COLLECTOR_H

#include "vm/vm.h"

void collector_run(Vm *vm);

/* For host_trace(): these values are roots. */
void collector_trace(Vm *vm, Value *values, size_t count);

#endif
