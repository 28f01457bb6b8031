/* Commit, in the order that kernel/transaction.h explains. */
#include "kernel/console.h"
#include "kernel/outbox.h"
#include "kernel/pending.h"
#include "kernel/store/changes.h"
#include "vm/object.h"

static bool has_ended(const Claim *claim)
{
    return claim->life_changed && (claim->life & LIFE_ENDED);
}

Heap *host_heap(uint32_t slot)
{
    return &objects[slot].heap;
}

Heap *host_change_heap(Vm *vm, uint32_t slot)
{
    Claim *claim = task_find_claim(task_of(vm), slot);
    claim->changed = true;
    return has_ended(claim) ? NULL : &claim->fresh;
}

/* Nothing else reads a draft of variables any more, so it is made fit for keeping in place. */
static void stage_claim(Task *task, Claim *claim)
{
    if (claim->draft != NULL) {
        claim->changed = true;
        if (UNLIKELY(has_ended(claim))) {
            body_retire(task->vm.pool, claim->draft);
            claim->draft = NULL;
        } else {
            copier_aim(&task->copier, claim->slot, &claim->fresh, true);
            copier_keep_variables(&task->copier, claim->draft, PEEK(claim->object->variables));
        }
    }
    /* No cut comes between here and the end, and a change that fails is only written needlessly. */
    uint32_t changes = claim->changed * CHANGED_DATA | claim->life_changed * CHANGED_LIFE;
    if (UNLIKELY(changes_matter(claim->object, changes))) {
        changes_note(claim->slot, changes);
    }
}

static void stage(Task *task)
{
    if (UNLIKELY(task->arguments.count != 0)) {
        outbox_make_parcels(task);
    }
    if (task->vm.drafts.count != 0) {
        copier_stage_drafts(&task->copier);
    }
    EACH_CLAIM (claim, task) {
        stage_claim(task, claim);
    }
}

/* The exchange keeps validation from reading before the mark can be seen. */
static void mark_word(const Task *task, _Atomic uint64_t *word)
{
    if (task->reads.count != 0) {
        atomic_exchange(word, PEEK(*word) | task->number);
    } else {
        POKE(*word, PEEK(*word) | task->number);
    }
}

static void mark(const Task *task)
{
    EACH_CLAIM (claim, task) {
        if (claim->changed) {
            mark_word(task, &claim->object->version);
        }
        if (claim->life_changed) {
            mark_word(task, &lives[claim->slot].word);
        }
    }
}

static COLD void unmark(const Task *task)
{
    EACH_CLAIM (claim, task) {
        atomic_fetch_and(&claim->object->version, ~(uint64_t)WORD_MARK);
        atomic_fetch_and(&lives[claim->slot].word, ~(uint64_t)WORD_MARK);
    }
}

/*
 * The releases end the marks. A reader that sees one end has this object's data, and finds the
 * others either published or still marked.
 */
static void publish(Task *task, Claim *claim)
{
    Object *object = claim->object;
    if (claim->changed) {
        Body *old = PEEK(object->variables);
        if (claim->draft != NULL) {
            atomic_store_explicit(&object->variables, claim->draft, memory_order_release);
            if (LIKELY(old != NULL)) {
                pool_retire(task->vm.pool, old, body_flat_size(old->size));
            }
        }
        if (claim->fresh.credit != 0) {
            heap_adopt(&object->heap, &claim->fresh);
        }
        uint64_t version = PEEK(object->version) & ~(uint64_t)WORD_MARK;
        atomic_store_explicit(&object->version, version + VERSION_STEP, memory_order_release);
    }
    if (UNLIKELY(claim->life_changed)) {
        uint64_t next_generation = life_id(claim->life, 0) + (UINT64_C(1) << GENERATION_SHIFT);
        atomic_store_explicit(&lives[claim->slot].word,
                              has_ended(claim) ? next_generation : claim->life,
                              memory_order_release);
    }
}

/* A master keeps its slot for as long as its program is in use (kernel/master.h). */
static NEVER_INLINE FLATTEN void bury(Task *task, const Claim *claim)
{
    Object *object = claim->object;
    Body *variables = PEEK(object->variables);
    timers_cancel_all(task, claim->slot);
    atomic_store_explicit(&object->variables, NULL, memory_order_release);
    variables_retire(task->vm.pool, variables);
    heap_retire(task->vm.pool, &object->heap);
    object->parcels = NULL;
    if (claim->life & LIFE_CLONE) {
        slots_give(&task->slots, claim->slot);
        BUMP(task->object_count, -1);
    }
}

/* What is freed cannot be reached from the present version, so readers need not be told. */
static NEVER_INLINE FLATTEN void collect(Task *task, Object *object)
{
    const Body *variables = PEEK(object->variables);
    size_t roots = variables != NULL ? variables->size : 0;
    if (variables != NULL) {
        heap_mark(&task->vm, variables->items, roots);
    }
    for (const Parcel *parcel = object->parcels; parcel != NULL; parcel = parcel->next) {
        heap_mark(&task->vm, parcel->values, parcel->count);
        roots += parcel->count + 1;
    }
    heap_sweep(task->vm.pool, &object->heap, roots);
}

static void tidy(Task *task)
{
    if ((task->copier.held.count | task->copier.released.count) != 0) {
        copier_settle(&task->copier, true);
    }
    if (task->removals.count != 0) {
        pending_finish_removals(task);
    }
    EACH_CLAIM (claim, task) {
        if (UNLIKELY(has_ended(claim))) {
            bury(task, claim);
        } else if (UNLIKELY(heap_needs_collection(&claim->object->heap))) {
            collect(task, claim->object);
        }
    }
    for (size_t i = 0; i < task->effects.count; i++) {
        const Effect *effect = &task->effects.items[i];
        if (effect->kind->commit != NULL) {
            effect->kind->commit(effect->data);
        }
    }
}

static COLD _Noreturn void fail(Task *task, const Delivery *delivery, uint32_t slot)
{
    unmark(task);
    if (delivery != NULL) {
        outbox_unlock(delivery);
    }
    if (task->console.count != 0) {
        console_unlock();
    }
    task_conflict(task, slot);
}

void task_commit(Task *task)
{
    stage(task);
    bool prints = task->console.count != 0;
    bool watches = (task->watches.count | task->removals.count | task->summand_target) != 0;
    bool delivers = watches || task->outbox.count != 0;
    Delivery delivery;
    if (UNLIKELY(prints)) {
        console_lock();
    }
    if (executor_count > 1) {
        mark(task);
    }
    if (delivers) {
        outbox_lock(task, &delivery, watches);
    }
    const Read *stale = task_stale_read(task);
    if (UNLIKELY(stale != NULL || (watches && !pending_watches_hold(task, true)))) {
        fail(task, delivers ? &delivery : NULL, stale != NULL ? read_slot(stale) : 0);
    }
    if (task->vm.drafts.count != 0) {
        drafts_publish(&task->vm);
    }
    if (delivers) {
        outbox_deliver(task, &delivery);
    }
    EACH_CLAIM (claim, task) {
        publish(task, claim);
    }
    if (delivers) {
        outbox_unlock(&delivery);
    }
    if (UNLIKELY(prints)) {
        console_release(task);
        console_unlock();
    }
    tidy(task);
}
