/* Sets up a VM, and makes it ready for the next task. */
#include "vm/machine.h"

#include "vm/limits.h"
#include "vm/scope.h"

static const size_t stack_size = (STACK_VALUES + RESERVED_VALUES + STACK_STEP) * sizeof(Value);
static const size_t frames_size = (MAX_CALL_DEPTH + RESERVED_FRAMES + 2) * sizeof(Frame);

void vm_init(Vm *vm, struct Pool *pool, uint64_t first_serial)
{
    *vm = (Vm){.pool = pool, .next_serial = first_serial, .plain_space = SPACE_NURSERY};
    vm->stack = memory_reserve(stack_size);
    vm->frames = memory_reserve(frames_size);
    vm->frames[0] = (Frame){.base = vm->stack, .self = value_nil(), .entry = ENTRY_HOST};
    vm_unwind(vm);
    vm_reset(vm);
}

void vm_unwind(Vm *vm)
{
    scopes_close(vm, 0);
    vm->frame = vm->frames;
    vm->frame->top = vm->stack;
    vm->reentries = vm->reporting = 0;
    vm->nursery.unlimited = false;
    limits_settle(vm);
    limits_apply(vm, (Limits){.max_depth = UNLIMITED});
}

void vm_reset(Vm *vm)
{
    for (uint32_t i = 0; i < vm->acquainted_count; i++) {
        Acquaintance *entry = &vm->acquaintances[vm->acquainted[i]];
        entry->id = entry->callable = 0;
    }
    vm->acquainted_count = 0;
    vm->has_destructed = false;
    vm->roots = vm->held = 0;
    vm->counted = NULL;
    vm->frames[0].top = vm->stack;
    limits_clear_step(vm->stack);
    vm->stack_clean = vm->stack + STACK_STEP;
    nursery_reset(&vm->nursery);
}

Value *vm_push(Vm *vm, Value value)
{
    Value *slot = vm->frame->top;
    limits_need_stack(vm, slot + 1);
    vm->frame->top = slot + 1;
    *slot = value;
    return slot;
}
