/* Waiting spins while the other thread is likely to be running, and then gives it the core. */
#include "kernel/lock.h"

#include <sched.h>
#include <time.h>

enum {
    SPINNING_ROUNDS = 200,
    YIELDING_ROUNDS = 260,
    NAP = 50 * MICROSECOND,
};

int64_t clock_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * SECOND + now.tv_nsec;
}

NEVER_INLINE void wait_a_little(unsigned round)
{
    if (round < SPINNING_ROUNDS) {
#if defined(__x86_64__)
        __builtin_ia32_pause();
#elif defined(__aarch64__)
        __asm__ volatile("isb");
#endif
    } else if (round < YIELDING_ROUNDS) {
        sched_yield();
    } else {
        nanosleep(&(struct timespec){.tv_nsec = NAP}, NULL);
    }
}

NEVER_INLINE void lock_wait(Lock *lock)
{
    for (unsigned round = 0;
         PEEK(lock->held) || atomic_exchange_explicit(&lock->held, true, memory_order_acquire);
         round++) {
        wait_a_little(round);
    }
}
