/*
 * The `yield` build puts this before the files that hold the transaction protocol. Every atomic
 * operation there, and so every step of claiming, validating, publishing and stealing, may then be
 * preceded by a delay, in which other threads get far ahead.
 *
 * HYDRA_YIELD_SEED chooses a few places in the source at which that happens often. A race needs a
 * thread to stall in one narrow window, and the next seed tries other windows.
 */
#ifndef TEST_HISTORY_YIELD_H
#define TEST_HISTORY_YIELD_H

#include <sched.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdlib.h>
#include <time.h>

enum {
    YIELD_FAVOURED_PLACES = 24, /* one place in so many */
    YIELD_OFTEN = 1 << 6,       /* once in so many visits */
    YIELD_SELDOM = 1 << 12,
    YIELD_LONGEST_SPIN = 1 << 15,
};

__attribute__((weak)) uint64_t yield_seed;
__attribute__((weak)) _Thread_local uint64_t yield_state;

__attribute__((constructor)) static void yield_read_seed(void)
{
    const char *seed = getenv("HYDRA_YIELD_SEED");
    yield_seed = seed != NULL ? strtoull(seed, NULL, 10) : 0;
}

static inline uint64_t yield_scramble(uint64_t number)
{
    number = (number ^ number >> 31) * UINT64_C(0x9e3779b97f4a7c15);
    return number ^ number >> 29;
}

__attribute__((noinline, unused, no_sanitize("address", "undefined"))) static void
yield_perhaps(uint64_t place)
{
    uint64_t chance = yield_scramble(yield_scramble(++yield_state + (uintptr_t)&yield_state));
    if (chance % YIELD_OFTEN != 0 ||
        (chance % YIELD_SELDOM != 0 &&
         yield_scramble(yield_scramble(yield_seed) + place) % YIELD_FAVOURED_PLACES != 0)) {
        return;
    }
    chance /= YIELD_SELDOM;
    if (chance % 8 == 0) {
        nanosleep(&(struct timespec){.tv_nsec = 1}, NULL);
    } else if (chance % 8 == 1) {
        sched_yield();
    } else {
        for (uint64_t left = chance / 8 % YIELD_LONGEST_SPIN; left != 0; left--) {
            __asm__ volatile("");
        }
    }
}

#define YIELD(operation) \
    (yield_perhaps(sizeof __FILE__ << 32 | __LINE__ << 16 | __COUNTER__), operation)

/* The forms without `_explicit` are defined by these. */
#undef atomic_load_explicit
#undef atomic_store_explicit
#undef atomic_exchange_explicit
#undef atomic_compare_exchange_strong_explicit
#undef atomic_fetch_add
#undef atomic_fetch_and
#undef atomic_fetch_or
#define atomic_load_explicit(...) YIELD(__atomic_load_n(__VA_ARGS__))
#define atomic_store_explicit(...) YIELD(__atomic_store_n(__VA_ARGS__))
#define atomic_exchange_explicit(...) YIELD(__atomic_exchange_n(__VA_ARGS__))
#define atomic_compare_exchange_strong_explicit(word, old, new, ...) \
    YIELD(__atomic_compare_exchange_n(word, old, new, 0, __VA_ARGS__))
#define atomic_fetch_add(...) YIELD(__atomic_fetch_add(__VA_ARGS__, __ATOMIC_SEQ_CST))
#define atomic_fetch_and(...) YIELD(__atomic_fetch_and(__VA_ARGS__, __ATOMIC_SEQ_CST))
#define atomic_fetch_or(...) YIELD(__atomic_fetch_or(__VA_ARGS__, __ATOMIC_SEQ_CST))

#endif
