/* Editor commands: see world/targets/editor.c.lpc. */
#include "test/fuzz/world.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    world_feed("/targets/editor", data, size);
    return 0;
}
