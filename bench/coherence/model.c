/*
 * A model of cache coherence, for the `coherence` build. The compiler instruments each access to
 * memory as it does for ThreadSanitizer, and these functions stand in for that library.
 *
 * Each line has the set of executors that have used it since it was last written. A write is
 * counted if another is in that set: real hardware would have to take the line from it. Caches have
 * no limit here, so it counts sharing and nothing else. The totals go to standard error at the end.
 */
#include "kernel/executor.h"

#include <stdio.h>

// NOLINTBEGIN(bugprone-reserved-identifier, cert-dcl*, bugprone-macro-parentheses)

enum {
    ADDRESS_BITS = 47,
    MOST_EXECUTORS = 32,
};

typedef struct Line {
    _Atomic uint32_t users;
    _Atomic uint32_t taken;
} Line;

typedef enum Place {
    PLACE_QUEUES,
    PLACE_TABLE,
    PLACE_GLOBALS,
    PLACE_DATA,
    PLACES
} Place;

extern char __data_start[], _end[];

static Line *lines;
static _Thread_local uint32_t own_bit; /* 0 in any other thread */
static _Atomic uint64_t counts[PLACES];
static _Atomic uint32_t hottest;

static bool lies_in(uintptr_t address, const void *start, size_t size)
{
    return address - (uintptr_t)start < size;
}

static Place place_of(uintptr_t address)
{
    if (lies_in(address, queues, executor_count * sizeof *queues)) {
        return PLACE_QUEUES;
    }
    if (lies_in(address, objects, slot_capacity * sizeof *objects) ||
        lies_in(address, lives, slot_capacity * sizeof *lives)) {
        return PLACE_TABLE;
    }
    return lies_in(address, __data_start, (size_t)(_end - __data_start)) ? PLACE_GLOBALS
                                                                         : PLACE_DATA;
}

static void use(const volatile void *start, size_t size, bool writes)
{
    for (uintptr_t index = (uintptr_t)start / CACHE_LINE;
         own_bit != 0 && index * CACHE_LINE < (uintptr_t)start + size; index++) {
        Line *line = &lines[index];
        uint32_t users = PEEK(line->users);
        if (!writes && !(users & own_bit)) {
            atomic_fetch_or(&line->users, own_bit);
        } else if (writes && users != own_bit &&
                   (atomic_exchange(&line->users, own_bit) & ~own_bit)) {
            counts[place_of(index * CACHE_LINE)]++;
            uint32_t taken = ++line->taken;
            if (taken > PEEK(hottest)) {
                POKE(hottest, taken);
            }
        }
    }
}

__attribute__((destructor)) static void report(void)
{
    uint64_t commits = 0;
    for (uint32_t i = 0; i < executor_count; i++) {
        commits += PEEK(executor_at(i)->counts.commits);
    }
    fprintf(stderr, "Commits: %lu\nQueues: %lu\nTable: %lu\nGlobals: %lu\nData: %lu\nHottest: %u\n",
            commits, counts[PLACE_QUEUES], counts[PLACE_TABLE], counts[PLACE_GLOBALS],
            counts[PLACE_DATA], hottest);
}

void __tsan_init(void)
{
    if (lines == NULL) {
        lines = memory_reserve(((size_t)1 << ADDRESS_BITS) / CACHE_LINE * sizeof *lines);
    }
}

void __tsan_atomic_thread_fence(int order)
{
    __atomic_thread_fence(order);
}

/* The linker sends these calls here. Each executor makes the first as it starts. */
void __real_profile_start(Task *task);
void *__real_memcpy(void *to, const void *from, size_t size);
void *__real_memset(void *to, int byte, size_t size);

void __wrap_profile_start(Task *task)
{
    own_bit = 1U << (task->number - 1) % MOST_EXECUTORS;
    __real_profile_start(task);
}

void *__wrap_memcpy(void *to, const void *from, size_t size)
{
    use(from, size, false);
    use(to, size, true);
    return __real_memcpy(to, from, size);
}

void *__wrap_memset(void *to, int byte, size_t size)
{
    use(to, size, true);
    return __real_memset(to, byte, size);
}

// clang-format off
void __tsan_read_range(void *place, size_t size) { use(place, size, false); }
void __tsan_write_range(void *place, size_t size) { use(place, size, true); }

#define ACCESSES(size) \
    void __tsan_read##size(void *place) { use(place, size, false); } \
    void __tsan_write##size(void *place) { use(place, size, true); }
ACCESSES(1) ACCESSES(2) ACCESSES(4) ACCESSES(8) ACCESSES(16)

#define UPDATE(bits, name, builtin) \
    uint##bits##_t __tsan_atomic##bits##_##name(volatile void *place, uint##bits##_t value, int order) { \
        use(place, bits / 8, true); \
        return builtin((volatile uint##bits##_t *)place, value, order); \
    }
#define COMPARE(bits, strength) \
    bool __tsan_atomic##bits##_compare_exchange_##strength( \
        volatile void *place, void *expected, uint##bits##_t value, int order, int otherwise) { \
        use(place, bits / 8, true); \
        return __atomic_compare_exchange_n((volatile uint##bits##_t *)place, \
                                           (uint##bits##_t *)expected, value, false, order, otherwise); \
    }
#define ATOMICS(bits) \
    uint##bits##_t __tsan_atomic##bits##_load(const volatile void *place, int order) { \
        use(place, bits / 8, false); \
        return __atomic_load_n((const volatile uint##bits##_t *)place, order); \
    } \
    void __tsan_atomic##bits##_store(volatile void *place, uint##bits##_t value, int order) { \
        use(place, bits / 8, true); \
        __atomic_store_n((volatile uint##bits##_t *)place, value, order); \
    } \
    UPDATE(bits, exchange, __atomic_exchange_n) \
    UPDATE(bits, fetch_add, __atomic_fetch_add) \
    UPDATE(bits, fetch_sub, __atomic_fetch_sub) \
    UPDATE(bits, fetch_and, __atomic_fetch_and) \
    UPDATE(bits, fetch_or, __atomic_fetch_or) \
    COMPARE(bits, strong) COMPARE(bits, weak)
ATOMICS(8) ATOMICS(16) ATOMICS(32) ATOMICS(64)
    // clang-format on

    // NOLINTEND(bugprone-reserved-identifier, cert-dcl*, bugprone-macro-parentheses)
