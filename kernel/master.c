/* Creates, recompiles and destructs masters, and counts the uses of their programs. */
#include "kernel/master.h"

#include "kernel/driver.h"
#include "kernel/lifecycle.h"
#include "kernel/store/changes.h"
#include "vm/scope.h"

#include <time.h>

typedef struct MasterChange {
    Task *task;
    Master *master;
} MasterChange;

static Table names; /* from a hash to the first master with it */

Master *master_find(const String *name)
{
    const TableEntry *entry = table_find(&names, string_hash(name), 0);
    Master *master = entry != NULL ? entry->pointer : NULL;
    while (master != NULL && !string_equal(master_program(master)->name, name)) {
        master = master->same_hash;
    }
    return master;
}

void master_name(Master *master)
{
    TableEntry *entry = table_enter(&names, string_hash(master_program(master)->name), 0);
    master->same_hash = entry->pointer;
    entry->pointer = master;
}

void master_unname(Master *master)
{
    TableEntry *entry = table_find(&names, string_hash(master_program(master)->name), 0);
    if (entry->pointer == master) {
        entry->pointer = master->same_hash;
        return;
    }
    Master *before = entry->pointer;
    while (before->same_hash != master) {
        before = before->same_hash;
    }
    before->same_hash = master->same_hash;
}

static void note(Task *task, const EffectKind *kind, Master *master)
{
    *(MasterChange *)task_effect(&task->vm, kind, sizeof(MasterChange)) =
        (MasterChange){task, master};
    changes_note_program(slot_of(master->id));
}

static void count_heir(const Program *program, int change)
{
    for (uint32_t i = 0; i + 1 < program->part_count; i++) {
        program->parts[i].program->master->heirs += (uint32_t)change;
    }
}

static void free_program(void *program)
{
    program_free(program);
}

/* Frames of an atomic call that is being undone, or a snapshot, may still refer to it. */
static void retire_program(Task *task, Program *program)
{
    pool_retire_with(task->vm.pool, free_program, program, program->arena.size);
}

void master_free(void *master)
{
    VECTOR_EACH (conversion, ((Master *)master)->conversions) {
        free(*conversion);
    }
    VECTOR_FREE(((Master *)master)->conversions);
    free(master);
}

static void retire_master(Task *task, Master *master)
{
    retire_program(task, master_program(master));
    programs[slot_of(master->id)] = NULL;
    pool_retire_with(task->vm.pool, master_free, master, sizeof *master);
}

static void undo_create(void *data)
{
    const MasterChange *change = data;
    count_heir(master_program(change->master), -1);
    master_unname(change->master);
    retire_master(change->task, change->master);
}

Master *master_create(Task *task, uint32_t slot, Program *program)
{
    static const EffectKind kind = {.undo = undo_create};
    Master *master = memory_zeroed(1, sizeof *master);
    master->compile_time = time(NULL);
    program->master = master;
    programs[slot] = program;
    master->id = lifecycle_give_life(task, slot, slot, 0);
    master_name(master);
    count_heir(program, 1);
    note(task, &kind, master);
    return master;
}

void master_restore(Master *master, Program *program)
{
    program->master = master;
    program->layout = (uint32_t)master->conversions.count;
    programs[slot_of(master->id)] = program;
    count_heir(program, 1);
    if (!master->destructed) {
        master_name(master);
    }
}

static bool has_clones(const Master *master)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < executor_count; i++) {
        count += tasks[i]->clone_counts[slot_of(master->id)];
    }
    return count != 0;
}

static void commit_removal(void *data)
{
    const MasterChange *change = data;
    slots_give(&change->task->slots, slot_of(change->master->id));
    BUMP(change->task->object_count, -1);
    retire_master(change->task, change->master);
}

static void undo_removal(void *data)
{
    const MasterChange *change = data;
    change->master->removed = false;
    count_heir(master_newest_program(change->master), 1);
}

static bool remove_if_unused(Task *task, Master *master)
{
    static const EffectKind kind = {commit_removal, undo_removal};
    if (!master->destructed || master->removed || master->heirs != 0 || has_clones(master)) {
        return false;
    }
    master->removed = true;
    count_heir(master_newest_program(master), -1);
    note(task, &kind, master);
    return true;
}

/*
 * Parts come after all that they inherit, so one pass backwards finds each that has lost its last
 * use. The driver object is told afterwards, since it may fail or change things.
 */
static void release_parts(Task *task, const Program *program, uint32_t count)
{
    Vm *vm = &task->vm;
    Value *first = vm->frame->top;
    for (uint32_t i = count; i-- > 0;) {
        Master *master = program->parts[i].program->master;
        if (remove_if_unused(task, master)) {
            vm_push(vm, value_string(master_program(master)->name));
            vm_push(vm, value_int(master->compile_time));
            vm_push(vm, value_int(lifecycle_number(master->id)));
        }
    }
    const Value *end = vm->frame->top;
    scope_open_rlimits(vm, UNLIMITED, UNLIMITED);
    for (const Value *args = first; args != end; args += 3) {
        driver_try(vm, INTERNED("remove_program"), args, 3, NULL);
    }
    scope_close(vm);
    vm_pop(vm, first);
}

NEVER_INLINE void master_release(Task *task, Master *master)
{
    const Program *program = master_newest_program(master);
    release_parts(task, program, program->part_count);
}

static void commit_upgrade(void *data)
{
    const MasterChange *change = data;
    Master *master = change->master;
    Program *old = master_program(master);
    Conversion *plan = conversion_plan(old, master->upgrade);
    if (plan != NULL) {
        *VECTOR_ADD(master->conversions) = plan;
    }
    master->upgrade->layout = (uint32_t)master->conversions.count;
    master->compile_time = master->upgrade_time;
    programs[slot_of(master->id)] = master->upgrade;
    master->upgrade = NULL;
    retire_program(change->task, old);
}

static void undo_upgrade(void *data)
{
    const MasterChange *change = data;
    count_heir(change->master->upgrade, -1);
    count_heir(master_program(change->master), 1);
    retire_program(change->task, change->master->upgrade);
    change->master->upgrade = NULL;
}

void master_upgrade(Task *task, Master *master, Program *program)
{
    static const EffectKind kind = {commit_upgrade, undo_upgrade};
    const Program *old = master_program(master);
    program->master = master;
    master->upgrade = program;
    master->upgrade_time = time(NULL);
    count_heir(program, 1);
    count_heir(old, -1);
    note(task, &kind, master);
    release_parts(task, old, old->part_count - 1);
}

static void undo_destruct(void *data)
{
    const MasterChange *change = data;
    change->master->destructed = false;
    master_name(change->master);
}

NEVER_INLINE void master_destruct(Task *task, Master *master)
{
    static const EffectKind kind = {.undo = undo_destruct};
    master->destructed = true;
    master_unname(master);
    note(task, &kind, master);
}
