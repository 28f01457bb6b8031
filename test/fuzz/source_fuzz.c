/* LPC source, compiled and run: see world/targets/source.c.lpc. */
#include "test/fuzz/world.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    world_feed("/targets/source", data, size);
    return 0;
}
