/* Chooses the objects that move towards those they write. kernel/steal.c moves them. */
#include "kernel/affinity.h"

#include "kernel/steal.h"

enum {
    LEAST_LOAD = 4, /* added to each backlog, since small ones mean little */
};

static uint32_t home_of(const Claim *claim)
{
    return PEEK(lives[claim->slot].home);
}

static float load_of(uint32_t executor)
{
    return (float)(queue_backlog(&queues[executor]) + LEAST_LOAD);
}

/*
 * One heir serves a whole batch: the first other home that is met. Under a plain majority all
 * objects would gather on one executor, so the odds favour whichever has less to do. The square is
 * what sorts the `world` benchmark: the ratio alone lets the loads drift, and its fourth power
 * swings.
 */
static void choose_heir(Leavers *leavers, const Task *task)
{
    EACH_CLAIM (claim, task) {
        uint32_t home = home_of(claim);
        if (home != task->number - 1 && home < PEEK(active_executors)) {
            float ratio = load_of(home) / load_of(task->number - 1);
            leavers->heir = home;
            leavers->odds = ratio * ratio;
            return;
        }
    }
}

NEVER_INLINE void affinity_note(Leavers *leavers, const Task *task)
{
    if (leavers->odds == 0 && PEEK(active_executors) > 1) {
        choose_heir(leavers, task);
    }
    if (leavers->odds == 0) {
        return;
    }
    uint32_t ours = 0;
    uint32_t theirs = 0;
    EACH_CLAIM (claim, task) {
        uint32_t home = home_of(claim);
        ours += home == task->number - 1;
        theirs += home == leavers->heir;
    }
    if ((float)theirs > (float)ours * leavers->odds) {
        table_enter(&leavers->slots, task->claims.items[0].slot, 0);
    }
}

void affinity_send_off(Leavers *leavers, uint32_t giver)
{
    if (leavers->slots.count != 0) {
        steal_give_some(giver, leavers->heir, &leavers->slots);
        table_clear(&leavers->slots);
    }
    leavers->odds = 0;
}
