/* Short locks, waiting, and the clock that the kernel times things by. */
#ifndef KERNEL_LOCK_H
#define KERNEL_LOCK_H

#include "vm/memory.h"

#include <stdatomic.h>

enum {
    MICROSECOND = 1000,
    MILLISECOND = 1000 * MICROSECOND,
    SECOND = 1000 * MILLISECOND,
};

/* Monotonic nanoseconds. */
int64_t clock_now(void);

/* One round of a wait for another thread. Rounds count from 0: the first spin, later ones sleep. */
void wait_a_little(unsigned round);

/* Held for moments, and never across LPC code or anything that can longjmp. All zeroes is free. */
typedef struct Lock {
    _Atomic bool held;
} Lock;

void lock_wait(Lock *lock);

static inline void lock_take(Lock *lock)
{
    if (UNLIKELY(atomic_exchange_explicit(&lock->held, true, memory_order_acquire))) {
        lock_wait(lock);
    }
}

static inline void lock_release(Lock *lock)
{
    atomic_store_explicit(&lock->held, false, memory_order_release);
}

/* For a field that only one thread writes at a time, and that others read as a hint. */
#define PEEK(field) atomic_load_explicit(&(field), memory_order_relaxed)
#define POKE(field, value) atomic_store_explicit(&(field), (value), memory_order_relaxed)
#define BUMP(field, amount) POKE(field, PEEK(field) + (amount))

#endif
