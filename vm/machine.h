/* A VM's life, as its executor sees it. */
#ifndef VM_MACHINE_H
#define VM_MACHINE_H

#include "vm/vm.h"

/* `first_serial` differs from that of every other VM modulo SERIAL_STEP. */
void vm_init(Vm *vm, struct Pool *pool, uint64_t first_serial);

/* After a task has been left by longjmp: runs its cleanups and drops its frames. */
void vm_unwind(Vm *vm);

/* Forgets the task that has ended. Its drafts have been closed. */
void vm_reset(Vm *vm);

#endif
