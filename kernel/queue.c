/* Appending to queues, swapping their batches, and finding an object's callouts in them. */
#include "kernel/queue.h"

Queue *queues;
_Alignas(CACHE_LINE) _Atomic uint32_t active_executors;

void queues_init(uint32_t count)
{
    queues = memory_reserve(count * sizeof *queues);
    for (uint32_t i = 0; i < count; i++) {
        sem_init(&queues[i].alarm, 0, 0);
    }
    POKE(active_executors, count);
}

uint32_t queue_pick_active(uint32_t number)
{
    uint32_t index = number % PEEK(active_executors);
    return PEEK(queues[index].parked) ? 0 : index;
}

/* A parked queue is empty, so an object can leave it without taking any callouts along. */
Queue *queue_lock_home(uint32_t slot)
{
    _Atomic uint32_t *home = &lives[slot].home;
    for (;;) {
        uint32_t index = PEEK(*home);
        Queue *queue = &queues[index];
        lock_take(&queue->lock);
        if (PEEK(queue->parked)) {
            atomic_compare_exchange_strong(home, &index, queue_pick_active(slot));
        } else if (PEEK(*home) == index) {
            return queue;
        }
        lock_release(&queue->lock);
    }
}

void queue_unlock(Queue *queue)
{
    size_t count = queue->inbox.callouts.count;
    bool wakes = count != 0 && PEEK(queue->sleeping);
    POKE(queue->arrivals, count);
    if (UNLIKELY(wakes)) {
        POKE(queue->sleeping, false);
    }
    lock_release(&queue->lock);
    if (UNLIKELY(wakes)) {
        sem_post(&queue->alarm);
    }
}

void queue_wake(Queue *queue)
{
    lock_take(&queue->lock);
    bool wakes = PEEK(queue->sleeping);
    POKE(queue->sleeping, false);
    lock_release(&queue->lock);
    if (wakes) {
        sem_post(&queue->alarm);
    }
}

void event_post(ObjectId target, Event *event)
{
    Queue *queue = queue_lock_home(slot_of(target));
    queue_append(queue, &(Callout){.target = target, .kind = CALLOUT_EVENT, .event = event});
    queue_unlock(queue);
}

size_t queue_backlog(const Queue *queue)
{
    size_t head = PEEK(queue->head);
    size_t length = PEEK(queue->length);
    return PEEK(queue->arrivals) + (length > head ? length - head - 1 + PEEK(queue->skipped) : 0);
}

static void drop_index(Batch *batch)
{
    if (UNLIKELY(batch->earlier.count != 0)) {
        batch->earlier.count = 0;
        table_clear(&batch->places);
    }
}

static NEVER_INLINE void merge(Queue *queue)
{
    Batch *running = &queue->running;
    size_t kept = 0;
    VECTOR_EACH (callout, running->callouts) {
        if (PEEK(callout->target) != 0) {
            memmove(&running->callouts.items[kept++], callout, sizeof *callout);
        }
    }
    running->callouts.count = kept;
    VECTOR_EACH (callout, queue->inbox.callouts) {
        memcpy(VECTOR_ADD(running->callouts), callout, sizeof *callout);
    }
    POKE(queue->skipped, false);
}

void queue_swap(Queue *queue)
{
    lock_take(&queue->lock);
    drop_index(&queue->running);
    drop_index(&queue->inbox);
    if (UNLIKELY(PEEK(queue->skipped))) {
        merge(queue);
    } else {
        __typeof__(queue->running.callouts) spent = queue->running.callouts;
        queue->running.callouts = queue->inbox.callouts;
        queue->inbox.callouts = spent;
    }
    queue->inbox.callouts.count = 0;
    POKE(queue->arrivals, 0);
    POKE(queue->head, 0);
    POKE(queue->length, queue->running.callouts.count);
    lock_release(&queue->lock);
}

/* Each callout is indexed at most once in a batch, so a search costs constant time on average. */
static void extend_index(Batch *batch)
{
    for (size_t place = batch->earlier.count; place < batch->callouts.count; place++) {
        const Callout *callout = &batch->callouts.items[place];
        ObjectId target = PEEK(callout->target);
        uint32_t earlier = 0;
        if (target != 0 && callout->kind != CALLOUT_TIMER && callout->kind != CALLOUT_EVENT) {
            table_enter(&batch->places, callout->handle, 1)->number = place + 1;
            TableEntry *last = table_enter(&batch->places, target, 0);
            earlier = (uint32_t)last->number;
            last->number = place + 1;
        }
        *VECTOR_ADD(batch->earlier) = earlier;
    }
}

Callout *queue_find(Queue *queue, ObjectId target, uint64_t handle)
{
    Batch *batches[] = {&queue->running, &queue->inbox};
    for (size_t i = 0; i < COUNT_OF(batches); i++) {
        extend_index(batches[i]);
        const TableEntry *entry = table_find(&batches[i]->places, handle, 1);
        Callout *callout = entry != NULL ? &batches[i]->callouts.items[entry->number - 1] : NULL;
        if (callout != NULL && PEEK(callout->target) == target) {
            return callout;
        }
    }
    return NULL;
}

/* Newest first. */
static size_t list_batch(Batch *batch, ObjectId target, CalloutList *found)
{
    extend_index(batch);
    const TableEntry *last = table_find(&batch->places, target, 0);
    size_t count = 0;
    for (size_t place = last != NULL ? last->number : 0; place != 0;
         place = batch->earlier.items[place - 1]) {
        const Callout *callout = &batch->callouts.items[place - 1];
        if (PEEK(callout->target) == target) {
            count++;
            if (found != NULL) {
                memcpy(VECTOR_ADD(*found), callout, sizeof *callout);
            }
        }
    }
    return count;
}

size_t queue_list(Queue *queue, ObjectId target, CalloutList *found)
{
    size_t count = list_batch(&queue->inbox, target, found);
    return count + list_batch(&queue->running, target, found);
}
