/* Deals out the credits for callouts, and gathers them in when they run short. */
#include "kernel/credits.h"

#include "kernel/pending.h"

enum {
    LARGEST_BATCH = 1024,
    BATCHES_FOR_EACH_EXECUTOR = 16,
};

static int64_t total;
static int64_t batch;
static _Alignas(CACHE_LINE) _Atomic int64_t stock;

void credits_init(int64_t limit)
{
    total = limit;
    batch = limit / ((int64_t)BATCHES_FOR_EACH_EXECUTOR * executor_count) + 1;
    batch = batch < LARGEST_BATCH ? batch : LARGEST_BATCH;
    POKE(stock, limit);
}

static bool draw(Task *task)
{
    int64_t left = PEEK(stock);
    while (left > 0 && PEEK(task->callout_credit) <= 0) {
        int64_t drawn = left < batch ? left : batch;
        if (atomic_compare_exchange_weak(&stock, &left, left - drawn)) {
            credits_give(task, drawn);
            left -= drawn;
        }
    }
    return PEEK(task->callout_credit) > 0;
}

int64_t credits_in_use(void)
{
    int64_t unused = PEEK(stock);
    for (uint32_t i = 0; i < executor_count; i++) {
        unused += PEEK(tasks[i]->callout_credit);
    }
    return total > unused ? total - unused : 0;
}

int64_t credits_count_exactly(Task *task)
{
    task_make_solo(&task->vm);
    pending_drop_dead(task);
    for (uint32_t i = 0; i < executor_count; i++) {
        atomic_fetch_add(&stock, atomic_exchange(&tasks[i]->callout_credit, 0));
    }
    return credits_in_use();
}

NEVER_INLINE bool credits_refill(Task *task)
{
    if (draw(task)) {
        return true;
    }
    credits_count_exactly(task);
    return draw(task);
}

void credits_trim(Task *task)
{
    int64_t surplus = PEEK(task->callout_credit) - batch;
    if (surplus > batch) {
        atomic_fetch_add(&stock, surplus);
        credits_give(task, -surplus);
    }
}
