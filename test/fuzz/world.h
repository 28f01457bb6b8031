/*
 * A whole server inside the fuzzer, for input that reaches the server through a kfun. It runs the
 * LPC in test/fuzz/world/, from the copy whose configuration HYDRA_FUZZ_CONFIG names.
 */
#ifndef TEST_FUZZ_WORLD_H
#define TEST_FUZZ_WORLD_H

#include "test/fuzz/fuzz.h"
#include "vm/value.h"

/*
 * Calls feed(input) in the LPC object `target`, and then check() in a task of its own. If that
 * returns a string, it is printed and the process aborts.
 */
void world_feed(const char *target, const uint8_t *data, size_t size);

typedef void WorldStage(Vm *vm, const uint8_t *data, size_t size);

/* The same, with `between` as a task between those two. */
void world_feed_with(const char *target, const uint8_t *data, size_t size, WorldStage *between);

#endif
