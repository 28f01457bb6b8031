/* How a task reads and claims objects, lives and resources. */
#include "kernel/gate.h"
#include "kernel/insight/conflicts.h"
#include "kernel/master.h"
#include "kernel/special.h"
#include "kernel/store/swap.h"
#include "kernel/summand.h"
#include "vm/object.h"

enum {
    COMMIT_ROUNDS = 210
};

Resource resource_files;
Resource resource_users;

/* The object that the irrevocable task is waiting for. Its owner gives up, and nobody else takes
 * it. */
static _Alignas(CACHE_LINE) Object *_Atomic wanted;

void task_conflict(Task *task, uint32_t slot)
{
    task->lost_on = slot;
    longjmp(task->exit, EXIT_CONFLICT);
}

/* The loads pair with the exchanges that mark words: of two commits, one sees the other's mark. */
const Read *task_stale_read(const Task *task)
{
    for (const Read *read = task->reads.items, *end = read + task->reads.count; read != end;
         read++) {
        uint64_t word = atomic_load(read->word);
        if (UNLIKELY(word != read->seen) && word != (read->seen | task->number)) {
            return read;
        }
    }
    return NULL;
}

NEVER_INLINE uint32_t read_slot(const Read *read)
{
    uintptr_t as_life = ((uintptr_t)read->word - (uintptr_t)lives) / sizeof *lives;
    uintptr_t as_object = ((uintptr_t)read->word - (uintptr_t)objects) / sizeof *objects;
    return (uint32_t)(as_life < slot_capacity     ? as_life
                      : as_object < slot_capacity ? as_object
                                                  : 0);
}

void task_validate(Task *task)
{
    const Read *stale = task_stale_read(task);
    if (stale != NULL) {
        task_conflict(task, read_slot(stale));
    }
}

/* A task that meets many objects over and over notes each many times. */
static NEVER_INLINE void weed_reads(Task *task)
{
    task_validate(task);
    Table known = {0};
    size_t kept = 0;
    VECTOR_EACH (read, task->reads) {
        if (table_enter(&known, (uintptr_t)read->word, 0)->number++ == 0) {
            task->reads.items[kept++] = *read;
        }
    }
    table_free(&known);
    task->reads.count = kept;
    task->reads_limit += 8 * kept;
}

/* The wait is bounded, since a summand's task has a mark while it runs, and may wait for us. */
static NEVER_INLINE uint64_t await_commit(Task *task, const _Atomic uint64_t *word)
{
    uint64_t seen;
    for (unsigned round = 0; (seen = atomic_load(word)) & WORD_MARK; round++) {
        if (round == COMMIT_ROUNDS) {
            task_conflict(task, read_slot(&(Read){word, seen}));
        }
        wait_a_little(round);
    }
    return seen;
}

/* The acquire pairs with the release that ends a commit, whose data is then all visible. */
ALWAYS_INLINE uint64_t note_read(Task *task, const _Atomic uint64_t *word)
{
    uint64_t seen = atomic_load_explicit(word, memory_order_acquire);
    if (UNLIKELY(seen & WORD_MARK)) {
        seen = await_commit(task, word);
    }
    if (UNLIKELY(task->reads.count >= task->reads_limit)) {
        weed_reads(task);
    }
    *VECTOR_ADD(task->reads) = (Read){word, seen};
    return seen;
}

/* The acquire pairs with the release of the last claim, so all that its owner did is visible. */
ALWAYS_INLINE bool take(Task *task, Object *object)
{
    if (executor_count == 1) {
        POKE(object->owner, task->number);
        return true;
    }
    uint32_t nobody = 0;
    return atomic_compare_exchange_strong_explicit(&object->owner, &nobody, task->number,
                                                   memory_order_acquire, memory_order_relaxed);
}

/*
 * A task that writes many objects, such as all those in a room, tends to take them in the order
 * that the last one did. So each claim fetches the line of the next but one, and the variables of
 * the next.
 */
static void fetch_ahead(Claim *claim)
{
    claim[-2].object->follower = claim->slot;
    memory_prefetch_to_write(&objects[claim->object->follower]);
    const char *variables = (const char *)PEEK(objects[claim[-1].object->follower].variables);
    if (variables != NULL) {
        __builtin_prefetch(variables);
        __builtin_prefetch(variables + CACHE_LINE);
        __builtin_prefetch(variables + 2 * CACHE_LINE);
    }
}

ALWAYS_INLINE Claim *add_claim(Task *task, uint32_t slot)
{
    objects[slot].claim = (uint32_t)task->claims.count;
    Claim *claim = VECTOR_ADD(task->claims);
    *claim = (Claim){.object = &objects[slot], .slot = slot};
    if (task->claims.count > 3) {
        fetch_ahead(claim);
    }
    return claim;
}

Claim *task_try_claim(Task *task, uint32_t slot)
{
    Object *object = &objects[slot];
    return PEEK(wanted) != object && take(task, object) ? add_claim(task, slot) : NULL;
}

static NEVER_INLINE Claim *claim_contended(Task *task, uint32_t slot)
{
    if (task->mode == MODE_OPTIMISTIC) {
        task_conflict(task, slot);
    }
    Object *object = &objects[slot];
    POKE(wanted, object);
    for (unsigned round = 0; PEEK(object->owner) != 0 || !take(task, object); round++) {
        gate_allow_pause();
        wait_a_little(round);
    }
    POKE(wanted, NULL);
    return add_claim(task, slot);
}

Claim *task_claim_slot(Task *task, uint32_t slot)
{
    Claim *claim = task_find_claim(task, slot);
    claim = claim != NULL ? claim : task_try_claim(task, slot);
    return claim != NULL ? claim : claim_contended(task, slot);
}

Claim *task_claim_object(Task *task, ObjectId object)
{
    Claim *claim = task_claim_slot(task, slot_of(object));
    if (UNLIKELY(!life_matches(PEEK(lives[slot_of(object)].word), object))) {
        task_conflict(task, slot_of(object));
    }
    return conflicts_sign(claim, task->vm.frame->function);
}

void task_claim(Vm *vm, ObjectId object)
{
    task_claim_object(task_of(vm), object);
}

void host_claim_owner(Vm *vm, uint32_t slot)
{
    conflicts_sign(task_claim_slot(task_of(vm), slot), vm->frame->function);
}

bool task_is_in_the_way(const Task *task)
{
    const Object *object = PEEK(wanted);
    return object != NULL && PEEK(object->owner) == task->number;
}

/* What the irrevocable task has read cannot change. */
static COLD void claim_to_read(Task *task, uint32_t slot)
{
    if (executor_count > 1) {
        task_claim_slot(task, slot);
    }
}

uint64_t task_read_life(Task *task, uint32_t slot)
{
    if (UNLIKELY(task->changes_lives)) {
        const Claim *claim = task_find_claim(task, slot);
        if (claim != NULL) {
            return claim->life_changed ? claim->life : PEEK(lives[slot].word);
        }
    }
    if (task->notes_reads) {
        return note_read(task, &lives[slot].word);
    }
    if (UNLIKELY(task->mode == MODE_IRREVOCABLE)) {
        claim_to_read(task, slot);
    }
    return PEEK(lives[slot].word);
}

typedef struct LifeChange {
    Task *task;
    uint32_t slot;
    bool was_changed;
    uint64_t word;
} LifeChange;

static void undo_life_change(void *data)
{
    const LifeChange *change = data;
    Claim *claim = task_find_claim(change->task, change->slot);
    object_forget(&change->task->vm, life_id(claim->life, change->slot));
    claim->life_changed = change->was_changed;
    claim->life = change->word;
}

void task_set_life(Task *task, uint32_t slot, uint64_t word)
{
    static const EffectKind kind = {.undo = undo_life_change};
    Claim *claim = task_find_claim(task, slot);
    if (vm_in_atomic(&task->vm)) {
        *(LifeChange *)task_effect(&task->vm, &kind, sizeof(LifeChange)) =
            (LifeChange){task, slot, claim->life_changed, claim->life};
    }
    claim->life = word;
    claim->life_changed = task->changes_lives = true;
    object_forget(&task->vm, life_id(word, slot));
}

/* A destructed object stays so, which needs no validation. The acquire pairs with its commit. */
bool host_is_gone(ObjectId object)
{
    if (LIKELY(life_matches(
            atomic_load_explicit(&lives[slot_of(object)].word, memory_order_acquire), object))) {
        return false;
    }
    summand_has_seen_gone = true;
    return true;
}

NEVER_INLINE FLATTEN Acquaintance *host_meet(Vm *vm, ObjectId object)
{
    uint32_t slot = slot_of(object);
    /* A read is likely to follow. If only a message does, the line is best left to its owner. */
    if (!task_of(vm)->notes_reads) {
        __builtin_prefetch(&objects[slot]);
    }
    if (host_is_gone(object)) {
        return NULL;
    }
    uint64_t word = task_read_life(task_of(vm), slot);
    uint32_t master = atomic_load_explicit(&lives[slot].master, memory_order_acquire);
    /* The slot may have been reused between the two loads. */
    if (!(word & LIFE_ALIVE) || host_is_gone(object)) {
        return NULL;
    }
    return object_introduce(vm, object, programs[master],
                            (word & (LIFE_CREATED | LIFE_TOUCHED)) == LIFE_CREATED);
}

const Program *host_program(ObjectId object)
{
    return program_in(slot_of(object));
}

static NEVER_INLINE void draft_converted(Task *task, Claim *claim, const Program *program,
                                         const Body *old)
{
    claim->draft = body_alloc_flat(task->vm.pool, program->total_variables + 1);
    host_convert(program, old->items + 1, claim->draft->items + 1);
}

Value *host_write(Vm *vm, ObjectId object, const Value **replaced)
{
    Claim *claim = task_claim_object(task_of(vm), object);
    if (claim->draft == NULL) {
        const Program *program = program_in(claim->slot);
        const Body *old = PEEK(claim->object->variables);
        old = LIKELY(old != NULL) ? old : swap_in(task_of(vm), object);
        swap_note_use(claim->object);
        if (LIKELY(variables_layout(old->items + 1) == program->layout)) {
            claim->draft = body_alloc_flat(vm->pool, old->size);
            values_copy(claim->draft->items, old->items, old->size);
            *replaced = old->items + 1;
        } else {
            draft_converted(task_of(vm), claim, program, old);
        }
    }
    return claim->draft->items + 1;
}

static COLD const Value *read_converted(Vm *vm, ObjectId object)
{
    const Value *replaced;
    return host_write(vm, object, &replaced);
}

const Value *host_read(Vm *vm, ObjectId object)
{
    Task *task = task_of(vm);
    uint32_t slot = slot_of(object);
    const Claim *claim = task_find_claim(task, slot);
    if (claim == NULL) {
        if (task->notes_reads) {
            note_read(task, &objects[slot].version);
        } else if (UNLIKELY(task->mode == MODE_IRREVOCABLE)) {
            claim_to_read(task, slot);
        }
    }
    const Body *body = claim != NULL && claim->draft != NULL
                           ? claim->draft
                           : atomic_load_explicit(&objects[slot].variables, memory_order_acquire);
    uint32_t master = atomic_load_explicit(&lives[slot].master, memory_order_acquire);
    /* If the object is still there now, those two were its own. */
    if (UNLIKELY(host_is_gone(object))) {
        task_conflict(task, slot);
    }
    body = LIKELY(body != NULL) ? body : swap_in(task, object);
    swap_note_use(&objects[slot]);
    if (UNLIKELY(variables_layout(body->items + 1) != programs[master]->layout)) {
        return read_converted(vm, object);
    }
    return body->items + 1;
}

void task_read_resource(Vm *vm, Resource *resource)
{
    Task *task = task_of(vm);
    if (!task->notes_reads) {
        return;
    }
    if (atomic_load(&resource->generation) & WORD_MARK) {
        /* Its writer may take long. Waiting for the token is waiting for that task. */
        task->needs = MODE_IRREVOCABLE;
        task_conflict(task, 0);
    }
    uint64_t seen = atomic_load(&resource->generation) & ~(uint64_t)WORD_MARK;
    if (task->reads.count >= task->reads_limit) {
        weed_reads(task);
    }
    *VECTOR_ADD(task->reads) = (Read){&resource->generation, seen};
}

void task_change_resource(Vm *vm, Resource *resource)
{
    Task *task = task_of(vm);
    task_make_irrevocable(vm);
    if (!(atomic_fetch_or(&resource->generation, task->number) & WORD_MARK)) {
        *VECTOR_ADD(task->changed_resources) = resource;
    }
}

bool special_is(Vm *vm, Value object)
{
    if (object.tag != TAG_OBJECT) {
        return false;
    }
    /* Both change only under a claim, so one's own object needs no look at the resource. */
    if (task_find_claim(task_of(vm), slot_of(object.object)) == NULL) {
        task_read_resource(vm, &resource_users);
    }
    Special *special = special_of(object.object);
    return atomic_load(&special->connection) != NULL || atomic_load(&special->editor) != NULL;
}
