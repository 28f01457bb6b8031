/*
 * Tasks that share their objects can run faster on few executors than on many. Nothing predicts
 * that as well as trying it. So while the executors are busy and in each other's way, half of them
 * are parked for a moment; while some are parked, twice as many are let in for a moment. The count
 * that commits more stays, and each trial that loses puts off the next for longer.
 *
 * More executors than cores never help, unless some are stuck in long tasks: for each of those
 * another is let in.
 */
#include "kernel/parking.h"

#include "config/command_line.h"
#include "kernel/executor.h"

enum {
    WINDOW = 3 * MILLISECOND,
    FIRST_REST = 32 * MILLISECOND,
    LONGEST_REST = SECOND,
    REST_GROWTH = 4,
    COMMITS_FOR_A_HITCH = 16, /* with more of them, the executors are not in each other's way */
    FEWEST_COMMITS = 100,     /* in a window that means anything */
};

/* A trial must win by this much. */
static const double margin = 1.1;

typedef struct Sample {
    int64_t time;
    uint64_t commits, hitches;
} Sample;

static uint32_t most;
static uint32_t wanted; /* active executors, apart from those that are stuck */
static uint32_t before; /* what it was, during a trial; else 0 */
static double rate_before;
static bool tries_more;
static Sample start; /* of the window; its time is 0 until the executors have settled */
static int64_t rest = FIRST_REST, next_trial;
static uint64_t last_commits[COMMAND_LINE_MAX_EXECUTORS];

void parking_init(void)
{
    uint32_t cores = (uint32_t)command_line_cores();
    wanted = most = cores < executor_count ? cores : executor_count;
    POKE(active_executors, wanted);
}

static Sample take_sample(void)
{
    Sample sample = {.time = clock_now()};
    for (uint32_t i = 0; i < executor_count; i++) {
        const ExecutorCounts *counts = &executor_at(i)->counts;
        sample.commits += PEEK(counts->commits);
        sample.hitches += PEEK(counts->retries) + PEEK(counts->waits);
    }
    return sample;
}

static bool has_settled(void)
{
    for (uint32_t i = 0; i < executor_count; i++) {
        if (PEEK(queues[i].parked) != (i >= PEEK(active_executors)) &&
            !(i >= wanted && PEEK(queues[i].sleeping))) {
            return false;
        }
    }
    return true;
}

static bool all_sleep(void)
{
    for (uint32_t i = 0; i < PEEK(active_executors); i++) {
        if (!PEEK(queues[i].sleeping)) {
            return false;
        }
    }
    return true;
}

static void change_to(uint32_t count)
{
    wanted = count;
    start.time = 0;
}

static void end_trial(double rate, int64_t now)
{
    if (rate > rate_before * margin || (wanted > before && rate > rate_before)) {
        rest = FIRST_REST;
    } else {
        change_to(before);
        tries_more = !tries_more;
    }
    before = 0;
    next_trial = now + rest;
    rest = rest < LONGEST_REST / REST_GROWTH ? rest * REST_GROWTH : LONGEST_REST;
}

static void start_trial(double rate, bool is_crowded)
{
    bool can_shrink = is_crowded && wanted > 1;
    if (wanted < most || can_shrink) {
        tries_more = wanted < most && (tries_more || !can_shrink);
        before = wanted;
        rate_before = rate;
        change_to(!tries_more ? wanted / 2 : 2 * wanted < most ? 2 * wanted : most);
    }
}

static void steer(void)
{
    Sample now = take_sample();
    if (all_sleep()) {
        /* There is time to spare, so what matters is that no task waits behind another. */
        before = 0;
        rest = FIRST_REST;
        next_trial = 0;
        change_to(most);
    } else if (start.time == 0) {
        start = has_settled() ? now : start;
    } else if (now.time - start.time >= WINDOW && now.commits - start.commits >= FEWEST_COMMITS) {
        uint64_t commits = now.commits - start.commits;
        double rate = (double)commits / (double)(now.time - start.time);
        bool is_crowded = (now.hitches - start.hitches) * COMMITS_FOR_A_HITCH > commits;
        start = now;
        if (before != 0) {
            end_trial(rate, now.time);
        } else if (now.time >= next_trial) {
            start_trial(rate, is_crowded);
        }
    }
}

void parking_tick(void)
{
    steer();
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
