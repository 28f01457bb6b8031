/* Starts callouts, and takes them back. Handles ascend in an outbox. */
#include "kernel/outbox.h"

#include "kernel/credits.h"

static NEVER_INLINE void stage_arguments(Task *task, Callout *callout, const Value *name,
                                         const Value *args, uint32_t count)
{
    bool named = name->string->space == SPACE_INTERNED;
    callout->function = named ? name->string : NULL;
    callout->kind = CALLOUT_STAGED;
    callout->first = (uint32_t)task->arguments.count;
    callout->count = count + !named;
    if (!named) {
        *VECTOR_ADD(task->arguments) = *name;
    }
    for (uint32_t i = 0; i < count; i++) {
        *VECTOR_ADD(task->arguments) = args[i];
    }
}

ALWAYS_INLINE void describe(Task *task, Callout *callout, const Value *name, const Value *args,
                            uint32_t count)
{
    if (UNLIKELY(!callout_pack(callout, name->string, args, count))) {
        stage_arguments(task, callout, name, args, count);
    }
}

ALWAYS_INLINE Callout *add_entry(Task *task, ObjectId target)
{
    Callout *entry = VECTOR_ADD(task->outbox);
    atomic_init(&entry->target, target);
    entry->handle = task->next_handle;
    entry->removed = false;
    entry->failures = 0;
    task->next_handle += 2 * (uint64_t)executor_count;
    return entry;
}

static NEVER_INLINE Timer *add_timer(Task *task, ObjectId target, const Value *name, Delay delay,
                                     const Value *args, uint32_t count)
{
    Callout *entry = add_entry(task, target);
    entry->handle |= HANDLE_IS_TIMED;
    entry->kind = CALLOUT_TIMER;
    entry->timer = pool_alloc(task->vm.pool, sizeof *entry->timer);
    *entry->timer = (Timer){.callout = {.target = target, .handle = entry->handle},
                            .due = delay.due,
                            .is_float = delay.is_float,
                            .is_long = delay.is_long};
    describe(task, &entry->timer->callout, name, args, count);
    return entry->timer;
}

static void check_memory(Task *task, uint32_t count)
{
    if (UNLIKELY((task->arguments.count + count) * sizeof(Value) +
                     task->outbox.count * sizeof(Callout) >
                 vm_settings.task_memory)) {
        vm_raise(&task->vm, INTERNED("Out of task memory"));
    }
}

uint64_t outbox_add(Task *task, ObjectId target, const Value *name, Delay delay, const Value *args,
                    uint32_t count)
{
    check_memory(task, count);
    if (UNLIKELY(!credits_take(task))) {
        vm_error(&task->vm, "Too many callouts");
    }
    if (delay.due != 0) {
        return add_timer(task, target, name, delay, args, count)->callout.handle;
    }
    Callout *entry = add_entry(task, target);
    describe(task, entry, name, args, count);
    return entry->handle;
}

Callout *outbox_summand(Task *task, ObjectId target)
{
    const TableEntry *known = table_find(&task->summands, target, 0);
    Callout *entry = known != NULL ? outbox_find(task, known->number) : NULL;
    return entry != NULL && !entry->timer->callout.removed ? entry : NULL;
}

typedef struct SummandChange {
    Task *task;
    ObjectId target;
    uint64_t handle; /* of the task's summand before, or 0 */
    double sum;
} SummandChange;

static void undo_summand_change(void *data)
{
    const SummandChange *change = data;
    table_find(&change->task->summands, change->target, 0)->number = change->handle;
    Callout *entry = outbox_find(change->task, change->handle);
    if (entry != NULL) {
        entry->timer->sum = change->sum;
    }
}

static void note_summand_change(Task *task, ObjectId target)
{
    static const EffectKind kind = {.undo = undo_summand_change};
    uint64_t handle = table_enter(&task->summands, target, 0)->number;
    const Callout *entry = outbox_find(task, handle);
    *(SummandChange *)task_effect(&task->vm, &kind, sizeof(SummandChange)) =
        (SummandChange){task, target, handle, entry != NULL ? entry->timer->sum : 0};
}

/* At the limit, a summand that will be merged can borrow its credit until then. */
static void take_summand_credit(Task *task, uint32_t slot)
{
    if (credits_take(task)) {
        return;
    }
    timers_lock(timers_shard(slot));
    bool merges = timers_summand(slot) != NULL && !timers_summand(slot)->callout.removed;
    timers_unlock(timers_shard(slot));
    if (!merges) {
        vm_error(&task->vm, "Too many callouts");
    }
    credits_give(task, -1);
}

void outbox_add_summand(Task *task, ObjectId target, const Value *name, Delay delay, double amount,
                        const Value *args, uint32_t count)
{
    if (vm_in_atomic(&task->vm)) {
        note_summand_change(task, target);
    }
    Callout *entry = outbox_summand(task, target);
    if (entry != NULL) {
        entry->timer->sum += amount;
        return;
    }
    check_memory(task, count);
    take_summand_credit(task, slot_of(target));
    Timer *timer = add_timer(task, target, name, delay, args, count);
    timer->is_summand = true;
    timer->sum = amount;
    table_enter(&task->summands, target, 0)->number = timer->callout.handle;
}

static int compare_handles(const void *handle, const void *entry)
{
    uint64_t wanted = *(const uint64_t *)handle;
    uint64_t found = ((const Callout *)entry)->handle;
    return (wanted > found) - (wanted < found);
}

Callout *outbox_find(Task *task, uint64_t handle)
{
    return task->outbox.count == 0 ? NULL
                                   : bsearch(&handle, task->outbox.items, task->outbox.count,
                                             sizeof(Callout), compare_handles);
}

void outbox_drop(Task *task, size_t count)
{
    while (task->outbox.count > count) {
        Callout *entry = &task->outbox.items[--task->outbox.count];
        callout_release(task->vm.pool, callout_behind(entry), NULL);
        if (entry->kind == CALLOUT_TIMER) {
            pool_free(task->vm.pool, entry->timer, sizeof *entry->timer);
        }
        credits_give(task, 1);
    }
}
