/* Grammars of parse_string(): see world/targets/grammar.c.lpc. */
#include "test/fuzz/world.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    world_feed("/targets/grammar", data, size);
    return 0;
}
