/* Formats of sscanf(): see world/targets/sscanf.c.lpc. */
#include "test/fuzz/world.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    world_feed("/targets/sscanf", data, size);
    return 0;
}
