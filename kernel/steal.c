/* Both queues are locked throughout, so no callout can be appended to the wrong one. */
#include "kernel/steal.h"

#include "vm/host.h"

typedef struct Theft {
    Task *thief;
    uint32_t salt, side; /* which half of the objects */
    ObjectId kept;       /* what the victim runs, or else the first that waits */
    Table busy;          /* objects that could not be claimed */
    size_t taken;
} Theft;

static void lock_both(uint32_t first, uint32_t second)
{
    lock_take(&queues[first < second ? first : second].lock);
    lock_take(&queues[first < second ? second : first].lock);
}

/* Once an object has been passed over, all its later callouts are too. */
static bool can_take(Theft *theft, ObjectId target)
{
    uint32_t slot = slot_of(target);
    if (target == theft->kept || (table_mix(slot + theft->salt) & 1) != theft->side) {
        return false;
    }
    if (task_find_claim(theft->thief, slot) == NULL &&
        (table_find(&theft->busy, target, 0) != NULL ||
         task_try_claim(theft->thief, slot) == NULL)) {
        table_enter(&theft->busy, target, 0);
        return false;
    }
    return !host_is_gone(target);
}

static void take_from(Theft *theft, Batch *batch)
{
    uint32_t home = theft->thief->number - 1;
    VECTOR_EACH (callout, batch->callouts) {
        ObjectId target = PEEK(callout->target);
        if (theft->kept == 0) {
            theft->kept = target;
        }
        /* It may have been run between the load and the claim. */
        if (target != 0 && can_take(theft, target) && PEEK(callout->target) != 0) {
            queue_append(&queues[home], callout);
            POKE(callout->target, 0);
            POKE(lives[slot_of(target)].home, home);
            theft->taken++;
        }
    }
}

bool steal_from(Task *thief, uint32_t victim)
{
    Queue *queue = &queues[victim];
    Theft theft = {.thief = thief, .salt = (uint32_t)clock_now() >> 1};
    lock_both(victim, thief->number - 1);
    size_t head = PEEK(queue->head);
    if (head < queue->running.callouts.count) {
        theft.kept = PEEK(queue->running.callouts.items[head].target);
    }
    for (; theft.side < 2 && theft.taken == 0; theft.side++) {
        take_from(&theft, &queue->running);
        take_from(&theft, &queue->inbox);
    }
    task_end(thief);
    lock_release(&queue->lock);
    queue_unlock(&queues[thief->number - 1]);
    table_free(&theft.busy);
    return theft.taken != 0;
}

/* If the object is dead, its slot may hold one that lives elsewhere. */
static void rehome(uint32_t slot, uint32_t giver, uint32_t heir)
{
    atomic_compare_exchange_strong(&lives[slot].home, &giver, heir);
}

/* `slots` is NULL for all. */
static void give(Batch *batch, uint32_t giver, uint32_t heir, const Table *slots)
{
    VECTOR_EACH (callout, batch->callouts) {
        ObjectId target = PEEK(callout->target);
        if (target != 0 && (slots == NULL || table_find(slots, slot_of(target), 0) != NULL)) {
            rehome(slot_of(target), giver, heir);
            queue_append(&queues[heir], callout);
            POKE(callout->target, 0);
        }
    }
}

void steal_give_some(uint32_t giver, uint32_t heir, const Table *slots)
{
    lock_both(giver, heir);
    if (!PEEK(queues[heir].parked)) {
        give(&queues[giver].running, giver, heir, slots);
        give(&queues[giver].inbox, giver, heir, slots);
        for (size_t i = 0; i < slots->capacity; i++) {
            if (slots->entries[i].key != 0) {
                rehome((uint32_t)slots->entries[i].key, giver, heir);
            }
        }
    }
    lock_release(&queues[giver].lock);
    queue_unlock(&queues[heir]);
}

void steal_give_all(uint32_t giver)
{
    uint32_t heir = queue_pick_active(giver);
    if (heir == giver) {
        return;
    }
    lock_both(giver, heir);
    bool can_give = !PEEK(queues[heir].parked);
    if (can_give) {
        give(&queues[giver].running, giver, heir, NULL);
        give(&queues[giver].inbox, giver, heir, NULL);
        POKE(queues[giver].parked, true);
    }
    lock_release(&queues[giver].lock);
    queue_unlock(&queues[heir]);
    if (can_give) {
        queue_swap(&queues[giver]);
    }
}
