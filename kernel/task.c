/* A task's life between its start and its commit: effects, savepoints, modes and safe points. */
#include "config/command_line.h"
#include "kernel/console.h"
#include "kernel/gate.h"
#include "kernel/insight/conflicts.h"
#include "kernel/insight/long_task.h"
#include "kernel/outbox.h"
#include "kernel/pending.h"
#include "kernel/summand.h"
#include "kernel/token.h"
#include "vm/collector.h"
#include "vm/host.h"
#include "vm/machine.h"

enum {
    FIRST_READS_LIMIT = 1 << 16,
    TICKS_FOR_EACH_READ = 32, /* between revalidations */
    TOKEN_ROUNDS = 220,
};

uint32_t executor_count;
Task *tasks[COMMAND_LINE_MAX_EXECUTORS];

void task_init(Task *task, uint32_t number)
{
    vm_init(&task->vm, pool_create(), number - 1);
    task->vm.pool->has_rivals = executor_count > 1;
    task->number = number;
    VECTOR_RESERVE(task->claims, 1);
    VECTOR_RESERVE(task->reads, 1);
    task->copier.vm = &task->vm;
    task->reads_limit = FIRST_READS_LIMIT;
    task->clone_counts = memory_reserve(slot_capacity * sizeof *task->clone_counts);
    task->next_handle = 2 * (uint64_t)number;
    task->next_home = number - 1;
    tasks[number - 1] = task;
}

ObjectId task_user(Vm *vm)
{
    return task_of(vm)->user;
}

void task_set_user(Vm *vm, ObjectId user)
{
    task_of(vm)->user = user;
}

void *task_effect(Vm *vm, const EffectKind *kind, size_t size)
{
    size = size != 0 ? size : 1;
    void *data = memset(pool_alloc(vm->pool, size), 0, size);
    *VECTOR_ADD(task_of(vm)->effects) = (Effect){kind, data, size};
    vm_hold(vm, sizeof(Effect) + size);
    return data;
}

Savepoint host_savepoint(Vm *vm)
{
    const Task *task = task_of(vm);
    return (Savepoint){task->effects.count, task->outbox.count, task->arguments.count};
}

/* The data of undone effects is kept, since it is promised to last as long as the task. */
void host_rollback(Vm *vm, Savepoint savepoint)
{
    static const EffectKind undone = {0};
    Task *task = task_of(vm);
    for (size_t i = task->effects.count; i-- > savepoint.effects;) {
        Effect *effect = &task->effects.items[i];
        if (effect->kind->undo != NULL) {
            effect->kind->undo(effect->data);
        }
        effect->kind = &undone;
    }
    outbox_drop(task, savepoint.callouts);
    task->arguments.count = savepoint.arguments;
}

void host_trace(Vm *vm)
{
    Task *task = task_of(vm);
    VECTOR_EACH (claim, task->claims) {
        if (claim->draft != NULL) {
            collector_trace(vm, claim->draft->items, claim->draft->size);
        }
    }
    if (task->arguments.count != 0) {
        collector_trace(vm, task->arguments.items, task->arguments.count);
    }
}

static _Noreturn void restart_as(Task *task, TaskMode mode)
{
    task->needs = mode;
    task_conflict(task, 0);
}

/* The holder may be waiting for one of this task's claims, so the wait is short. */
static void take_token(Task *task, TaskMode mode)
{
    for (unsigned round = 0; !token_try(task); round++) {
        if (round == TOKEN_ROUNDS || task_is_in_the_way(task) || !gate_is_open()) {
            restart_as(task, mode);
        }
        wait_a_little(round);
    }
}

static void check_watches(Task *task)
{
    if (!pending_watches_hold(task, false)) {
        task_conflict(task, 0);
    }
}

NEVER_INLINE void task_make_solo(Vm *vm)
{
    Task *task = task_of(vm);
    conflicts_note_request(task, MODE_SOLO);
    if (task->mode == MODE_SOLO) {
        return;
    }
    if (task->mode == MODE_OPTIMISTIC) {
        take_token(task, MODE_SOLO);
    }
    task->needs = MODE_SOLO;
    if (!gate_stop_others()) {
        task_conflict(task, 0);
    }
    task_begin(task, MODE_SOLO);
    task_validate(task);
    check_watches(task);
    task->reads.count = task->watches.count = 0;
    console_release(task);
}

void task_make_irrevocable(Vm *vm)
{
    Task *task = task_of(vm);
    conflicts_note_request(task, MODE_IRREVOCABLE);
    if (task->mode != MODE_OPTIMISTIC) {
        return;
    }
    /* No claim keeps messages from arriving. */
    if (task->watches.count != 0 || (task->summand_target != 0 && executor_count > 1)) {
        task_make_solo(vm);
        return;
    }
    take_token(task, MODE_IRREVOCABLE);
    task->needs = MODE_IRREVOCABLE;
    task_begin(task, MODE_IRREVOCABLE);
    VECTOR_EACH (read, task->reads) {
        uint32_t slot = read_slot(read);
        if (slot != 0) {
            task_claim_slot(task, slot);
        }
    }
    task_validate(task);
    task->reads.count = 0;
}

/* A task whose reads all hold has no pointer to anything that has been replaced. */
static void revalidate(Task *task)
{
    Vm *vm = &task->vm;
    if (vm->ticks_used - task->validated_at >= TICKS_FOR_EACH_READ * task->reads.count) {
        task->validated_at = vm->ticks_used;
        pool_announce(vm->pool);
        task_validate(task);
        pool_confirm(vm->pool);
    }
}

void host_safe_point(Vm *vm)
{
    Task *task = task_of(vm);
    summand_admit_readers(task);
    if (task->mode != MODE_SOLO) {
        gate_allow_pause();
    }
    GateState gate = gate_state();
    if (gate == GATE_CLOSED ||
        (task->mode == MODE_OPTIMISTIC && (gate == GATE_SOLO || task_is_in_the_way(task)))) {
        task_conflict(task, 0);
    }
    revalidate(task);
    long_task_check(task);
}

/* A doomed task may owe its size to a mix of states, and must be tried again like any other. */
void host_commit_too_large(Vm *vm)
{
    task_validate(task_of(vm));
    longjmp(task_of(vm)->exit, EXIT_TOO_LARGE);
}

void task_undo(Task *task)
{
    vm_unwind(&task->vm);
    host_rollback(&task->vm, (Savepoint){0});
    copier_settle(&task->copier, false);
    VECTOR_EACH (claim, task->claims) {
        body_retire(task->vm.pool, claim->draft);
        heap_retire(task->vm.pool, &claim->fresh);
    }
}

/* What most tasks do not have. */
static NEVER_INLINE FLATTEN void clear_rarities(Task *task)
{
    VECTOR_EACH (effect, task->effects) {
        pool_free(task->vm.pool, effect->data, effect->size);
    }
    VECTOR_EACH (resource, task->changed_resources) {
        atomic_store(&(*resource)->generation,
                     (PEEK((*resource)->generation) & ~(uint64_t)WORD_MARK) + VERSION_STEP);
    }
    task->effects.count = task->changed_resources.count = task->watches.count = 0;
    task->console.count = task->arguments.count = 0;
    task->reads_limit = FIRST_READS_LIMIT;
    task->changes_lives = false;
    table_clear(&task->summands);
    copier_reset(&task->copier);
}

/* The release pairs with the next claim's acquire. */
void task_end(Task *task)
{
    if (task->vm.drafts.count != 0) {
        drafts_close(&task->vm);
    }
    if (task->effects.count | task->changed_resources.count | task->watches.count |
        task->console.count | task->arguments.count | task->summands.count | task->copier.size |
        task->copier.copies.count | task->copier.handles.count | task->changes_lives |
        (task->reads_limit - FIRST_READS_LIMIT)) {
        clear_rarities(task);
    }
    EACH_CLAIM (claim, task) {
        atomic_store_explicit(&claim->object->owner, 0, memory_order_release);
    }
    task->claims.count = task->reads.count = 0;
    task->user = task->summand_target = 0;
    vm_reset(&task->vm);
}
