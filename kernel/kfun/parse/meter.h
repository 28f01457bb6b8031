/*
 * The time and memory of one call of parse_string().
 *
 * Shifts and reductions cost a tick each. All other work (reading the grammar, building automata,
 * scanning, ranking) is counted in steps of a few nanoseconds. DGD does that work for a flat 400
 * ticks, so the steps that a call needs in the ordinary course cost less than that together. Those
 * past its allowance are charged in full, which is how a tick limit bounds the time.
 *
 * Any function here may raise an error. What outlives the call must be consistent when it does.
 */
#ifndef KERNEL_KFUN_PARSE_METER_H
#define KERNEL_KFUN_PARSE_METER_H

#include "vm/vm.h"

typedef struct Meter {
    Vm *vm;
    uint64_t steps;
    uint64_t allowance;
    uint64_t next_bill; /* the count of steps at which they are charged again */
    int64_t billed;     /* ticks charged for steps so far */
    size_t bytes;
    size_t byte_limit;
    struct Meter *outer; /* of the call whose rule function made this one */
} Meter;

/* `length` is that of the grammar and the text together. Meters close in reverse order. */
void meter_open(Meter *meter, Vm *vm, size_t length);
void meter_close(Meter *meter);

/* Both charge the steps taken so far. The second also checks the ticks. */
void meter_settle(Meter *meter);
void meter_bill(Meter *meter);
_Noreturn void meter_out_of_memory(Meter *meter);

static inline void meter_steps(Meter *meter, size_t steps)
{
    meter->steps += steps;
    if (UNLIKELY(meter->steps >= meter->next_bill)) {
        meter_bill(meter);
    }
}

static inline void meter_tick(Meter *meter)
{
    vm_charge(meter->vm, 1);
    if (UNLIKELY(meter->vm->fuel < 0)) {
        vm_check_ticks(meter->vm);
    }
}

/* Before taking memory that the call keeps until it ends, or leaves in the cache. */
static inline void meter_bytes(Meter *meter, size_t bytes)
{
    meter->bytes += bytes;
    if (UNLIKELY(meter->bytes > meter->byte_limit)) {
        meter_out_of_memory(meter);
    }
}

/* VECTOR_ADD, for a vector that never shrinks during the call. */
#define METERED_ADD(meter, vector) (meter_bytes(meter, sizeof *(vector).items), VECTOR_ADD(vector))

/* VECTOR_ADD for a stack, which is metered when it has to grow. */
#define METERED_PUSH(meter, vector)                                       \
    (UNLIKELY((vector).count == (vector).capacity)                        \
         ? meter_bytes(meter, (vector).capacity * sizeof *(vector).items) \
         : (void)0,                                                       \
     VECTOR_ADD(vector))

#define VECTOR_BYTES(vector) ((vector).capacity * sizeof *(vector).items)

#endif
