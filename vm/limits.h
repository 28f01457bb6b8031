/*
 * Ticks, call depth and task memory.
 *
 * The interpreter counts down `fuel`, a slice of the ticks that are left. When that runs out it
 * comes to a safe point, where the ticks are settled, the nursery may be collected and the kernel
 * may abandon the task.
 */
#ifndef VM_LIMITS_H
#define VM_LIMITS_H

#include "vm/vm.h"

enum {
    /* What the driver's error hooks may use beyond the limits of vm/vm.h. */
    RESERVED_FRAMES = 500,
    RESERVED_REENTRIES = 50,
    RESERVED_VALUES = 1 << 16,
    STACK_STEP = 32, /* values that are cleared at once */
};

/* Moves the fuel that has been spent into the totals. */
void limits_settle(Vm *vm);

/* After settling: makes `limits` the current ones. */
void limits_apply(Vm *vm, Limits limits);

/* The next call or loop will be a safe point. */
void limits_request_safe_point(Vm *vm);

/* Where every value is on the VM stack. May move them, raise an error, or abandon the task. */
void limits_safe_point(Vm *vm);

_Noreturn void limits_out_of_memory(Vm *vm);
_Noreturn void limits_stack_overflow(Vm *vm);

/* Rids one step of the stack of stale pointers. */
ALWAYS_INLINE void limits_clear_step(Value *first)
{
#pragma GCC unroll 32
    for (int i = 0; i < STACK_STEP; i++) {
        first[i].tag = TAG_NIL;
    }
}

/* Makes the stack usable up to `top`, or raises "Stack overflow". */
void limits_extend_stack(Vm *vm, Value *top);

ALWAYS_INLINE void limits_need_stack(Vm *vm, Value *top)
{
    if (UNLIKELY(top > vm->stack_clean)) {
        limits_extend_stack(vm, top);
    }
}

#endif
