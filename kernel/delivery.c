/*
 * Hands a task's callouts to timers and queues. The locks are taken before the task validates, so
 * callouts arrive in the serial order of their senders. Shards come before queues, each in order.
 */
#include "kernel/outbox.h"
#include "kernel/queue.h"

#define NO_QUEUE UINT32_MAX

enum {
    WORD_BITS = 64
};

/* Sets `index` to each bit of a word in turn, lowest first. */
#define EACH_BIT(index, word)                                                                  \
    for (uint64_t bits_ = (word), index; bits_ != 0 && (index = __builtin_ctzll(bits_), true); \
         bits_ &= bits_ - 1)

static void add_shard(Delivery *delivery, ObjectId target)
{
    delivery->shards |= UINT64_C(1) << timers_shard(slot_of(target));
}

static void add_queue(Task *task, Delivery *delivery, ObjectId target)
{
    uint32_t home = PEEK(lives[slot_of(target)].home);
    delivery->queues[home / WORD_BITS] |= UINT64_C(1) << home % WORD_BITS;
    task->homes.items[task->homes.count++] = home;
}

static void plan(Task *task, Delivery *delivery)
{
    *delivery = (Delivery){0};
    task->homes.count = 0;
    VECTOR_RESERVE(task->homes, task->outbox.count + task->watches.count);
    VECTOR_EACH (entry, task->outbox) {
        if (UNLIKELY(entry->kind == CALLOUT_TIMER)) {
            add_shard(delivery, PEEK(entry->target));
            if (entry->timer->due != 0) {
                task->homes.items[task->homes.count++] = NO_QUEUE;
                continue;
            }
        }
        add_queue(task, delivery, PEEK(entry->target));
    }
    VECTOR_EACH (watch, task->watches) {
        add_shard(delivery, watch->object);
        add_queue(task, delivery, watch->object);
    }
    VECTOR_EACH (removal, task->removals) {
        if (removal->is_summand) {
            add_shard(delivery, removal->target);
        }
    }
    if (task->summand_target != 0) {
        add_shard(delivery, task->summand_target);
    }
}

static size_t queue_words(void)
{
    return (executor_count + WORD_BITS - 1) / WORD_BITS;
}

/* False if a target has moved since the plan, or must. */
static bool plan_holds(const Task *task)
{
    for (size_t i = 0; i < task->homes.count; i++) {
        uint32_t home = task->homes.items[i];
        uint32_t slot =
            slot_of(i < task->outbox.count ? PEEK(task->outbox.items[i].target)
                                           : task->watches.items[i - task->outbox.count].object);
        if (home != NO_QUEUE && (PEEK(lives[slot].home) != home || PEEK(queues[home].parked))) {
            return false;
        }
    }
    return true;
}

static COLD void settle_homes(const Task *task)
{
    VECTOR_EACH (entry, task->outbox) {
        lock_release(&queue_lock_home(slot_of(PEEK(entry->target)))->lock);
    }
    VECTOR_EACH (watch, task->watches) {
        lock_release(&queue_lock_home(slot_of(watch->object))->lock);
    }
}

void outbox_lock(Task *task, Delivery *delivery)
{
    for (;;) {
        plan(task, delivery);
        EACH_BIT (shard, delivery->shards) {
            timers_lock((uint32_t)shard);
        }
        for (size_t word = 0; word < queue_words(); word++) {
            EACH_BIT (bit, delivery->queues[word]) {
                lock_take(&queues[word * WORD_BITS + bit].lock);
            }
        }
        if (LIKELY(executor_count == 1 || plan_holds(task))) {
            return;
        }
        outbox_unlock(delivery);
        settle_homes(task);
    }
}

/* A claimed target may share cells with the parcel, so it adopts that at once. */
static void adopt_if_claimed(Task *task, const Callout *callout)
{
    const Claim *claim = task_find_claim(task, slot_of(PEEK(callout->target)));
    if (claim != NULL) {
        callout_adopt(callout, claim->object);
    }
}

/* True if the entry goes to a queue. */
static NEVER_INLINE bool deliver_unusual(Task *task, Callout *entry)
{
    Callout *callout = callout_behind(entry);
    if (callout->removed) {
        if (entry->kind == CALLOUT_TIMER) {
            pool_free(task->vm.pool, entry->timer, sizeof *entry->timer);
        }
        return false;
    }
    if (callout->kind == CALLOUT_PARCEL && callout->parcel->has_cells) {
        adopt_if_claimed(task, callout);
    }
    return entry->kind != CALLOUT_TIMER || timers_add(task, entry->timer);
}

/* Those who have added to a summand came before its remover. Those after it start another. */
void outbox_deliver(Task *task)
{
    VECTOR_EACH (removal, task->removals) {
        if (removal->is_summand) {
            timers_close_summand(slot_of(removal->target));
        }
    }
    for (size_t i = 0; i < task->outbox.count; i++) {
        Callout *entry = &task->outbox.items[i];
        if (LIKELY(entry->kind == CALLOUT_INLINE && !entry->removed) ||
            deliver_unusual(task, entry)) {
            queue_append(&queues[task->homes.items[i]], entry);
        }
    }
    task->outbox.count = 0;
}

void outbox_unlock(const Delivery *delivery)
{
    for (size_t word = 0; word < queue_words(); word++) {
        EACH_BIT (bit, delivery->queues[word]) {
            queue_unlock(&queues[word * WORD_BITS + bit]);
        }
    }
    EACH_BIT (shard, delivery->shards) {
        timers_unlock((uint32_t)shard);
    }
}
