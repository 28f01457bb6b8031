/* Keeps the accounts of ticks, and does the work of a safe point. */
#include "vm/limits.h"

#include "vm/collector.h"
#include "vm/host.h"
#include "vm/scope.h"

/* The stress build collects at every call and loop, until a task holds too much for that. */
#ifdef HYDRA_COLLECT_ALWAYS
static const bool collect_always = true;
#else
static const bool collect_always = false;
#endif

enum {
    FUEL_SLICE = 50000,
    STRESSED_SIZE = 64 * 1024,
    STRESSED_ROOTS = 2000,
};

static bool is_stressed(const Vm *vm)
{
    return collect_always && vm->nursery.size <= STRESSED_SIZE && vm->roots < STRESSED_ROOTS;
}

void limits_settle(Vm *vm)
{
    int64_t spent = vm->fuel_given - vm->fuel;
    vm->ticks_used += (uint64_t)spent;
    if (vm->limits.ticks_limited) {
        vm->limits.ticks -= spent;
    }
    vm->fuel_given = vm->fuel;
}

void limits_request_safe_point(Vm *vm)
{
    limits_settle(vm);
    vm->fuel = vm->fuel_given = 0;
}

void vm_hold(Vm *vm, size_t size)
{
    vm->held += size;
    if (UNLIKELY(vm->held > vm_settings.task_memory)) {
        limits_request_safe_point(vm);
    }
}

/* Never adds fuel, so that a loop through rlimits still comes to its safe points. */
void limits_apply(Vm *vm, Limits limits)
{
    int64_t most = MAX_CALL_DEPTH + (vm->reporting ? RESERVED_FRAMES : 0);
    bool bounded = limits.max_depth != UNLIMITED && limits.max_depth < most;
    vm->frame_limit = vm->frames + 1 + (bounded ? limits.max_depth : most);
    vm->limits = limits;
    if (limits.ticks_limited && limits.ticks < vm->fuel) {
        vm->fuel = vm->fuel_given = limits.ticks;
    }
}

int64_t vm_ticks_left(const Vm *vm)
{
    int64_t left = vm->limits.ticks - (vm->fuel_given - vm->fuel);
    return !vm->limits.ticks_limited ? UNLIMITED : left > 0 ? left : 0;
}

int64_t vm_depth_left(const Vm *vm)
{
    int64_t left = vm->limits.max_depth - (vm->frame - vm->frames) + 1;
    return vm->limits.max_depth == UNLIMITED ? UNLIMITED : left;
}

static void refuel(Vm *vm)
{
    limits_settle(vm);
    host_safe_point(vm);
    if (vm->limits.ticks_limited && vm->limits.ticks < 0) {
        vm->limits.ticks = vm->fuel = vm->fuel_given = 0;
        vm_raise(vm, INTERNED("Out of ticks"));
    }
    vm->fuel = vm->fuel_given = FUEL_SLICE;
    limits_apply(vm, vm->limits);
    vm_hold(vm, 0);
}

void vm_check_ticks(Vm *vm)
{
    if (vm->fuel < 0) {
        refuel(vm);
        if (vm->nursery.size > vm->nursery.threshold || is_stressed(vm)) {
            limits_request_safe_point(vm);
        }
    }
}

NEVER_INLINE void limits_safe_point(Vm *vm)
{
    bool collects = vm->nursery.size > vm->nursery.threshold || is_stressed(vm);
    if (collects) {
        collector_run(vm);
    }
    refuel(vm);
    if (collect_always) {
        limits_request_safe_point(vm);
    }
    /* An error hook needs room of its own. */
    size_t most = vm_settings.task_memory * (vm->reporting ? 2 : 1);
    if ((collects && vm->nursery.size > most) ||
        vm->held + vm->scopes.count * sizeof(Scope) > most) {
        limits_out_of_memory(vm);
    }
}

void limits_out_of_memory(Vm *vm)
{
    vm_raise(vm, INTERNED("Out of task memory"));
}

void limits_stack_overflow(Vm *vm)
{
    vm_raise(vm, INTERNED("Stack overflow"));
}

/* Beyond the mark lie the values of earlier tasks, which the collector must not follow. */
NEVER_INLINE void limits_extend_stack(Vm *vm, Value *top)
{
    if (top - vm->stack > STACK_VALUES + (vm->reporting ? RESERVED_VALUES : 0)) {
        limits_stack_overflow(vm);
    }
    for (; vm->stack_clean < top; vm->stack_clean += STACK_STEP) {
        limits_clear_step(vm->stack_clean);
    }
    if (UNLIKELY(vm->stack_clean - vm->stack > STACK_VALUES)) {
        vm->stack_clean = top; /* so that the limit is exact */
    }
}
