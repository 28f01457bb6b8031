/* Save files: see world/targets/save.c.lpc. */
#include "test/fuzz/world.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    world_feed("/targets/save", data, size);
    return 0;
}
