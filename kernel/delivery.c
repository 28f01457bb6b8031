/*
 * Hands a task's callouts to timers and queues. The locks are taken before the task validates, so
 * callouts arrive in the serial order of their senders. Shards come before queues, each in order.
 */
#include "kernel/outbox.h"
#include "kernel/queue.h"

#include <assert.h>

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

static uint32_t add_queue(Delivery *delivery, ObjectId target)
{
    uint32_t home = executor_count > 1 ? PEEK(lives[slot_of(target)].home) : 0;
    delivery->queues[home / WORD_BITS] |= UINT64_C(1) << home % WORD_BITS;
    return home;
}

static void plan(Task *task, Delivery *delivery)
{
    *delivery = (Delivery){0};
    task->homes.count = 0;
    VECTOR_RESERVE(task->homes, task->outbox.count + task->watches.count + 1);
    task->homes.count = task->outbox.count + task->watches.count;
    uint32_t *home = task->homes.items;
    const Callout *entry = task->outbox.items;
    for (size_t left = task->outbox.count; left != 0; left--, entry++) {
        if (UNLIKELY(entry->kind == CALLOUT_TIMER)) {
            add_shard(delivery, PEEK(entry->target));
            if (entry->timer->due != 0) {
                *home++ = NO_QUEUE;
                continue;
            }
        }
        *home++ = add_queue(delivery, PEEK(entry->target));
    }
    VECTOR_EACH (watch, task->watches) {
        add_shard(delivery, watch->object);
        *home++ = add_queue(delivery, watch->object);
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

static NEVER_INLINE FLATTEN void lock_several(Task *task, Delivery *delivery)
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

void outbox_lock(Task *task, Delivery *delivery, bool watches)
{
    const Callout *first = task->outbox.items;
    if (LIKELY(!watches && task->outbox.count == 1 && first->kind != CALLOUT_TIMER)) {
        delivery->only = queue_lock_home(slot_of(PEEK(first->target)));
    } else {
        lock_several(task, delivery);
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

static void deliver(Task *task, Callout *entry, Queue *queue)
{
    if (LIKELY(entry->kind == CALLOUT_INLINE && !entry->removed) || deliver_unusual(task, entry)) {
        assert(queue != NULL);
        queue_append(queue, entry);
    }
}

/* Those who have added to a summand came before its remover. Those after it start another. */
static NEVER_INLINE FLATTEN void deliver_several(Task *task)
{
    VECTOR_EACH (removal, task->removals) {
        if (removal->is_summand) {
            timers_close_summand(slot_of(removal->target));
        }
    }
    Callout *entry = task->outbox.items;
    for (const uint32_t *home = task->homes.items, *end = home + task->outbox.count; home != end;
         home++) {
        deliver(task, entry++, *home != NO_QUEUE ? &queues[*home] : NULL);
    }
}

void outbox_deliver(Task *task, const Delivery *delivery)
{
    if (LIKELY(delivery->only != NULL)) {
        deliver(task, task->outbox.items, delivery->only);
    } else {
        deliver_several(task);
    }
    task->outbox.count = 0;
}

static NEVER_INLINE void unlock_several(const Delivery *delivery)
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

void outbox_unlock(const Delivery *delivery)
{
    if (LIKELY(delivery->only != NULL)) {
        queue_unlock(delivery->only);
    } else {
        unlock_several(delivery);
    }
}
