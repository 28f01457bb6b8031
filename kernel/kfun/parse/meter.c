/* Turns steps into ticks, and shares the task's memory limit among nested calls. */
#include "kernel/kfun/parse/meter.h"

enum {
    ALLOWANCE_TICKS = 360, /* with a call's own, less than DGD's price for a call */
    ALLOWANCE_STEPS = 1 << 22,
    ALLOWANCE_STEPS_PER_BYTE = 16,
    STEPS_PER_TICK = 64,
    STEPS_PER_BILL = 1 << 14,
};

/* Keeps every count of things that a call makes within 32 bits. */
static const size_t MOST_BYTES = (size_t)1 << 32;

static _Thread_local Meter *innermost;

void meter_open(Meter *meter, Vm *vm, size_t length)
{
    size_t limit = vm_settings.task_memory < MOST_BYTES ? vm_settings.task_memory : MOST_BYTES;
    *meter = (Meter){
        .vm = vm,
        .allowance = ALLOWANCE_STEPS + length * ALLOWANCE_STEPS_PER_BYTE,
        .next_bill = STEPS_PER_BILL,
        .byte_limit = innermost ? innermost->byte_limit - innermost->bytes : limit,
        .outer = innermost,
    };
    innermost = meter;
}

void meter_close(Meter *meter)
{
    innermost = meter->outer;
}

void meter_settle(Meter *meter)
{
    int64_t ticks = (int64_t)(meter->steps / STEPS_PER_TICK);
    ticks = ticks < ALLOWANCE_TICKS ? ticks : ALLOWANCE_TICKS;
    if (meter->steps > meter->allowance) {
        ticks += (int64_t)((meter->steps - meter->allowance) / STEPS_PER_TICK);
    }
    vm_charge(meter->vm, ticks - meter->billed);
    meter->billed = ticks;
}

void meter_bill(Meter *meter)
{
    meter_settle(meter);
    meter->next_bill = meter->steps + STEPS_PER_BILL;
    vm_check_ticks(meter->vm);
}

void meter_out_of_memory(Meter *meter)
{
    /* The driver's error hook runs before this call is unwound, and may parse something itself. */
    meter->bytes = meter->byte_limit - meter->byte_limit / 16;
    vm_error(meter->vm, "Out of task memory in parse_string()");
}
