/*
 * Finds, lists and removes callouts. All of it happens under a claim on their object, so others can
 * only add to them. A removal is a flag on the callout until its task commits.
 */
#include "kernel/pending.h"

#include "kernel/credits.h"
#include "kernel/outbox.h"
#include "kernel/queue.h"
#include "kernel/summand.h"
#include "vm/array.h"
#include "vm/cost.h"
#include "vm/host.h"

enum {
    FIXED_FIELDS = 3, /* handle, function and delay */
    MILLISECONDS = SECOND / MILLISECOND,
};

/* A committed callout, with the lock that guards it. */
typedef struct Found {
    Callout *callout;
    Queue *queue; /* or NULL: it is a timer's */
    uint32_t shard;
} Found;

static Found find(ObjectId target, uint64_t handle)
{
    Found found = {.shard = timers_shard(slot_of(target))};
    if (handle & HANDLE_IS_TIMED) {
        timers_lock(found.shard);
        found.callout = (Callout *)timers_find(target, handle);
    } else {
        found.queue = queue_lock_home(slot_of(target));
        found.callout = queue_find(found.queue, target, handle);
    }
    return found;
}

static void unlock(const Found *found)
{
    if (found->queue != NULL) {
        lock_release(&found->queue->lock);
    } else {
        timers_unlock(found->shard);
    }
}

static Value time_left(const Callout *callout)
{
    const Timer *timer = callout->handle & HANDLE_IS_TIMED ? (const Timer *)callout : NULL;
    int64_t left = timer != NULL && timer->due != 0 ? timer->due - timers_now() : 0;
    if (left <= 0) {
        return value_int(0);
    }
    return timer->is_float ? value_float((double)left / MILLISECONDS)
                           : value_int((left + MILLISECONDS - 1) / MILLISECONDS);
}

typedef struct Undoing {
    Task *task;
    Removal removal;
} Undoing;

static void undo_removal(void *data)
{
    const Undoing *undoing = data;
    Callout *own = outbox_find(undoing->task, undoing->removal.handle);
    if (own != NULL) {
        callout_behind(own)->removed = false;
    } else {
        Found found = find(undoing->removal.target, undoing->removal.handle);
        found.callout->removed = false;
        unlock(&found);
        undoing->task->removals.count--;
    }
    credits_give(undoing->task, -1);
}

static Value mark_removed(Task *task, Callout *callout)
{
    static const EffectKind kind = {.undo = undo_removal};
    callout->removed = true;
    credits_give(task, 1);
    *(Undoing *)task_effect(&task->vm, &kind, sizeof(Undoing)) =
        (Undoing){task, {.target = PEEK(callout->target), .handle = callout->handle}};
    return time_left(callout);
}

Value pending_remove(Task *task, ObjectId object, uint64_t handle)
{
    Callout *own = outbox_find(task, handle);
    if (own != NULL) {
        own = callout_behind(own);
        return PEEK(own->target) == object && !own->removed ? mark_removed(task, own)
                                                            : value_int(-1);
    }
    task_claim_object(task, object);
    Value left = value_int(-1);
    Found found = find(object, handle);
    if (found.callout != NULL && !found.callout->removed && handle != task->running_handle) {
        bool is_summand = found.queue == NULL && ((Timer *)found.callout)->is_summand;
        *VECTOR_ADD(task->removals) = (Removal){object, handle, is_summand};
        left = mark_removed(task, found.callout);
        own = is_summand ? outbox_summand(task, object) : NULL;
    }
    unlock(&found);
    /* What this task has added to that summand goes with it. */
    if (own != NULL) {
        mark_removed(task, callout_behind(own));
    }
    return left;
}

int64_t pending_count_removed_long(const Task *task)
{
    int64_t count = 0;
    VECTOR_EACH (removal, task->removals) {
        Found found = find(removal->target, removal->handle);
        count += found.queue == NULL && ((const Timer *)found.callout)->is_long;
        unlock(&found);
    }
    return count;
}

/* If the task has destructed the target, somebody may be dropping the callout at the same time. */
NEVER_INLINE void pending_finish_removals(Task *task)
{
    VECTOR_EACH (removal, task->removals) {
        Object *target = host_is_gone(removal->target) ? NULL : &objects[slot_of(removal->target)];
        Found found = find(removal->target, removal->handle);
        if (found.callout != NULL && found.queue == NULL) {
            timers_remove(task, (Timer *)found.callout, target);
        } else if (found.callout != NULL && atomic_exchange(&found.callout->target, 0) != 0) {
            callout_release(task->vm.pool, found.callout, target);
        }
        unlock(&found);
    }
    task->removals.count = 0;
}

/* Under the locks of its shard and its queue. Timers are copied whole, which time_left() needs. */
typedef VECTOR(Timer) Listing;

static size_t gather(ObjectId object, Listing *listing)
{
    CalloutList due = {0};
    size_t count = queue_list(&queues[PEEK(lives[slot_of(object)].home)], object,
                              listing != NULL ? &due : NULL);
    VECTOR_EACH (callout, due) {
        Timer *copy = memset(VECTOR_ADD(*listing), 0, sizeof(Timer));
        memcpy(&copy->callout, callout, sizeof *callout);
    }
    VECTOR_FREE(due);
    for (const Timer *timer = timers_of(slot_of(object)); timer != NULL; timer = timer->next) {
        if (listing != NULL) {
            memcpy(VECTOR_ADD(*listing), timer, sizeof *timer);
        }
        count++;
    }
    return count;
}

static size_t lock_and_gather(ObjectId object, Listing *listing)
{
    timers_lock(timers_shard(slot_of(object)));
    Queue *queue = queue_lock_home(slot_of(object));
    size_t count = gather(object, listing);
    lock_release(&queue->lock);
    timers_unlock(timers_shard(slot_of(object)));
    return count;
}

/* Without the locks the task is solo, and only the event loop can touch timers and queues. */
NEVER_INLINE bool pending_watches_hold(Task *task, bool locked)
{
    VECTOR_EACH (watch, task->watches) {
        if ((locked ? gather : lock_and_gather)(watch->object, NULL) != watch->count) {
            return false;
        }
    }
    return summand_holds(task, locked);
}

static void add_own(Task *task, ObjectId object, Listing *listing)
{
    bool has_summand = false;
    VECTOR_EACH (timer, *listing) {
        has_summand |= timer->is_summand && !timer->callout.removed &&
                       timer->callout.handle != task->running_handle;
    }
    VECTOR_EACH (entry, task->outbox) {
        if (PEEK(entry->target) != object) {
            continue;
        }
        if (entry->kind != CALLOUT_TIMER) {
            Timer *copy = memset(VECTOR_ADD(*listing), 0, sizeof(Timer));
            memcpy(&copy->callout, entry, sizeof *entry);
        } else if (!entry->timer->is_summand || !has_summand) {
            memcpy(VECTOR_ADD(*listing), entry->timer, sizeof(Timer));
        }
    }
}

/* As in DGD, the sum of a summand is shown as 0.0. */
static Value describe(Task *task, const Timer *timer)
{
    CalloutCall call;
    callout_decode(&timer->callout, task->arguments.items, &call);
    size_t fixed = FIXED_FIELDS + timer->is_summand;
    Handle *fields = array_filled(&task->vm, fixed + call.count, value_float(0.0));
    fields->items[0] = value_int((int64_t)timer->callout.handle);
    fields->items[1] = value_string(call.function);
    fields->items[2] = time_left(&timer->callout);
    values_copy(fields->items + fixed, call.args, call.count);
    return value_handle(fields);
}

static int compare_handles(const void *left, const void *right)
{
    uint64_t first = ((const Timer *)left)->callout.handle;
    uint64_t second = ((const Timer *)right)->callout.handle;
    return (first > second) - (first < second);
}

static void free_listing(void *data)
{
    Listing *listing = data;
    VECTOR_FREE(*listing);
    free(listing);
}

static void watch(Task *task, ObjectId object, size_t count)
{
    bool repeats = task->watches.count != 0 && VECTOR_LAST(task->watches).object == object &&
                   VECTOR_LAST(task->watches).count == count;
    if (task->notes_reads && !repeats) {
        *VECTOR_ADD(task->watches) = (Watch){object, count};
    }
}

Value pending_list(Task *task, ObjectId object)
{
    Vm *vm = &task->vm;
    if (task->mode == MODE_IRREVOCABLE) {
        task_make_solo(vm);
    }
    Object *target = task_claim_object(task, object)->object;
    Listing *listing = memory_zeroed(1, sizeof *listing);
    vm_defer(vm, free_listing, listing);
    watch(task, object, lock_and_gather(object, listing));
    add_own(task, object, listing);
    cost_elements(vm, listing->count);
    size_t count = 0;
    VECTOR_EACH (timer, *listing) {
        if (!timer->callout.removed && timer->callout.handle != task->running_handle) {
            callout_adopt(&timer->callout, target);
            memmove(&listing->items[count++], timer, sizeof *timer);
        }
    }
    if (count > 1) {
        qsort(listing->items, count, sizeof(Timer), compare_handles);
    }
    Value result = value_nil();
    if (count <= vm_settings.array_size) {
        result = value_handle(array_filled(vm, count, value_nil()));
        for (size_t i = 0; i < count; i++) {
            result.handle->items[i] = describe(task, &listing->items[i]);
        }
    }
    vm_finish_deferred(vm);
    return result;
}

void pending_drop(Task *task, Callout *entry)
{
    if (atomic_exchange(&entry->target, 0) == 0) {
        return;
    }
    if (entry->kind == CALLOUT_EVENT) {
        if (entry->event->finish != NULL) {
            entry->event->finish(entry->event, false);
        }
    } else if (entry->kind == CALLOUT_TIMER) {
        timers_finish(task, entry->timer, NULL);
    } else {
        callout_release(task->vm.pool, entry, NULL);
        credits_give(task, !entry->removed);
    }
}

void pending_drop_dead(Task *task)
{
    for (Queue *queue = queues; queue != queues + executor_count; queue++) {
        Batch *batches[] = {&queue->running, &queue->inbox};
        lock_take(&queue->lock);
        for (size_t i = 0; i < COUNT_OF(batches); i++) {
            VECTOR_EACH (entry, batches[i]->callouts) {
                ObjectId target = PEEK(entry->target);
                if (target != 0 && entry->kind < CALLOUT_TIMER && host_is_gone(target)) {
                    pending_drop(task, entry);
                }
            }
        }
        lock_release(&queue->lock);
    }
}
