/*
 * What work on large values costs in ticks.
 *
 * No operation may cost more than it does on DGD, or existing quotas would break. DGD copies and
 * searches strings at a flat price, and does the same for arrays within a sum, so such work is free
 * here as well up to the size of DGD's longest string. Larger values exist only under a raised
 * limit, and pay for the excess. Either way the time that one tick can take is bounded.
 */
#ifndef VM_COST_H
#define VM_COST_H

#include "vm/vm.h"

enum {
    COST_FREE_BYTES = 1 << 20,
    COST_BYTES_PER_TICK = 64,
    COST_FREE_PAIRS = 32767, /* DGD's largest mapping */
    COST_TICKS_PER_PAIR = 2,
};

/* For copying, comparing or searching that many bytes. */
static inline void cost_bytes(Vm *vm, size_t bytes)
{
    if (UNLIKELY(bytes > COST_FREE_BYTES)) {
        vm_charge(vm, (int64_t)((bytes - COST_FREE_BYTES) / COST_BYTES_PER_TICK));
    }
}

/* For copying the elements of an array. */
static inline void cost_elements(Vm *vm, size_t elements)
{
    cost_bytes(vm, elements * sizeof(Value));
}

/* For copying or counting the pairs of a mapping, which DGD does free of charge while they are
 * unsorted. */
static inline void cost_pairs(Vm *vm, size_t pairs)
{
    if (UNLIKELY(pairs > COST_FREE_PAIRS)) {
        vm_charge(vm, (int64_t)(pairs - COST_FREE_PAIRS) * COST_TICKS_PER_PAIR);
    }
}

#endif
