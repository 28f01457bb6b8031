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

Heap *host_change_heap(Vm *vm, uint32_t slot)
{
    Claim *claim = task_find_claim(task_of(vm), slot);
    claim->changed = true;
    return has_ended(claim) ? NULL : &claim->fresh;
}

/* Nothing else reads a draft of variables any more, so it is made fit for keeping in place. */
static void stage_variables(Task *task, Claim *claim)
{
    Body *draft = claim->draft;
    const Body *old = PEEK(claim->object->variables);
    claim->changed = true;
    if (!has_ended(claim)) {
        bool comparable = old != NULL && old->items[0].bits == draft->items[0].bits;
        copier_aim(&task->copier, claim->slot, &claim->fresh, true);
        copier_keep(&task->copier, draft->items + 1, comparable ? old->items + 1 : NULL,
                    draft->size - 1);
    }
}

static void stage(Task *task)
{
    if (task->arguments.count != 0) {
        outbox_make_parcels(task);
    }
    if (task->vm.drafts.count != 0) {
        copier_stage_drafts(&task->copier);
    }
    VECTOR_EACH (claim, task->claims) {
        if (claim->draft != NULL) {
            stage_variables(task, claim);
        }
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
    VECTOR_EACH (claim, task->claims) {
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
    VECTOR_EACH (claim, task->claims) {
        atomic_fetch_and(&claim->object->version, ~(uint64_t)WORD_MARK);
        atomic_fetch_and(&lives[claim->slot].word, ~(uint64_t)WORD_MARK);
    }
}

static void note_changes(const Task *task)
{
    VECTOR_EACH (claim, task->claims) {
        uint32_t changes = claim->changed * CHANGED_DATA | claim->life_changed * CHANGED_LIFE;
        if (UNLIKELY(changes_matter(claim->object, changes))) {
            changes_note(claim->slot, changes);
        }
    }
}

static void publish_data(Task *task, Claim *claim)
{
    Object *object = claim->object;
    if (claim->draft != NULL) {
        Body *old = PEEK(object->variables);
        atomic_store_explicit(&object->variables, claim->draft, memory_order_release);
        if (old != NULL) {
            pool_retire(task->vm.pool, old, body_flat_size(old->size));
        }
    }
    if (claim->fresh.credit != 0) {
        heap_adopt(&object->heap, &claim->fresh);
    }
}

/* These releases end the marks. A reader that sees one sees all the data of this commit. */
static void publish_words(const Task *task)
{
    VECTOR_EACH (claim, task->claims) {
        if (claim->changed) {
            uint64_t version = PEEK(claim->object->version) & ~(uint64_t)WORD_MARK;
            atomic_store_explicit(&claim->object->version, version + VERSION_STEP,
                                  memory_order_release);
        }
        if (claim->life_changed) {
            uint64_t next_generation = life_id(claim->life, 0) + (UINT64_C(1) << GENERATION_SHIFT);
            atomic_store_explicit(&lives[claim->slot].word,
                                  has_ended(claim) ? next_generation : claim->life,
                                  memory_order_release);
        }
    }
}

/* A master keeps its slot for as long as its program is in use (kernel/master.h). */
static NEVER_INLINE void bury(Task *task, const Claim *claim)
{
    Object *object = claim->object;
    Body *variables = PEEK(object->variables);
    timers_cancel_all(task, claim->slot);
    atomic_store_explicit(&object->variables, NULL, memory_order_release);
    body_retire(task->vm.pool, variables);
    heap_retire(task->vm.pool, &object->heap);
    object->parcels = NULL;
    if (claim->life & LIFE_CLONE) {
        slots_give(&task->slots, claim->slot);
        BUMP(task->object_count, -1);
    }
}

/* What is freed cannot be reached from the present version, so readers need not be told. */
static NEVER_INLINE void collect(Task *task, Object *object)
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
    if (task->removals.count != 0) {
        pending_finish_removals(task);
    }
    VECTOR_EACH (claim, task->claims) {
        if (UNLIKELY(has_ended(claim))) {
            bury(task, claim);
        } else if (UNLIKELY(heap_needs_collection(&claim->object->heap))) {
            collect(task, claim->object);
        }
    }
    VECTOR_EACH (effect, task->effects) {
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
    bool delivers = (task->outbox.count | task->watches.count | task->removals.count |
                     task->summand_target) != 0;
    Delivery delivery;
    if (UNLIKELY(prints)) {
        console_lock();
    }
    if (executor_count > 1) {
        mark(task);
    }
    if (delivers) {
        outbox_lock(task, &delivery);
    }
    const Read *stale = task_stale_read(task);
    if (UNLIKELY(stale != NULL || (delivers && !pending_watches_hold(task, true)))) {
        fail(task, delivers ? &delivery : NULL, stale != NULL ? read_slot(stale) : 0);
    }
    note_changes(task);
    if (task->vm.drafts.count != 0) {
        drafts_publish(&task->vm);
    }
    VECTOR_EACH (claim, task->claims) {
        publish_data(task, claim);
    }
    if (delivers) {
        outbox_deliver(task);
    }
    publish_words(task);
    if (delivers) {
        outbox_unlock(&delivery);
    }
    if (UNLIKELY(prints)) {
        console_release(task);
        console_unlock();
    }
    tidy(task);
}
