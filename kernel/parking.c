/*
 * More executors than cores only get in each other's way, unless some are stuck in long tasks: for
 * each of those another is let in.
 */
#include "kernel/parking.h"

#include "config/command_line.h"
#include "kernel/executor.h"

static uint32_t wanted; /* active executors, apart from those that are stuck */
static uint64_t last_commits[COMMAND_LINE_MAX_EXECUTORS];

void parking_init(void)
{
    uint32_t cores = (uint32_t)command_line_cores();
    wanted = cores < executor_count ? cores : executor_count;
    POKE(active_executors, wanted);
}

void parking_tick(void)
{
    uint32_t active = 0;
    for (uint32_t free = 0; active < executor_count && free < wanted; active++) {
        uint64_t commits = PEEK(executor_at(active)->counts.commits);
        free += commits != last_commits[active] || PEEK(queues[active].sleeping);
        last_commits[active] = commits;
    }
    if (active != PEEK(active_executors)) {
        POKE(active_executors, active);
    }
}
