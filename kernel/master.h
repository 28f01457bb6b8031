/*
 * Masters: compiled objects, their names, and the programs that outlive them.
 *
 * Only solo tasks change any of this, and they do so in place, with effects to undo it. Since every
 * other task has finished or restarted by then, reading it needs no validation.
 *
 * A destructed master keeps its slot and its program for as long as a clone or an heir needs them.
 */
#ifndef KERNEL_MASTER_H
#define KERNEL_MASTER_H

#include "kernel/transaction.h"

/* How the variables of one version of a program become those of the next. */
typedef struct Conversion {
    uint32_t old_count, count; /* of the variables */
    struct ConvertedVariable {
        uint32_t from; /* its index before, or NOT_KEPT */
        Value initial;
    } variables[];
} Conversion;

#define NOT_KEPT UINT32_MAX

typedef struct Master {
    ObjectId id;
    Program *upgrade; /* what this task has recompiled it to, or NULL */
    int64_t compile_time, upgrade_time;
    uint32_t heirs; /* programs that have its program as a part */
    bool destructed;
    bool removed;                     /* its last use has gone, and it goes when this task ends */
    VECTOR(Conversion *) conversions; /* from each layout but the present one */
    struct Master *same_hash;         /* among the names */
} Master;

static inline Program *master_program(const Master *master)
{
    return programs[slot_of(master->id)];
}

/* The program that counts as an heir. A recompilation lets go of the old parts at once. */
static inline const Program *master_newest_program(const Master *master)
{
    return master->upgrade != NULL ? master->upgrade : master_program(master);
}

/* The live master of that name, which is in normal form; or NULL. */
Master *master_find(const String *name);

/* Enters or removes its name. */
void master_name(Master *master);
void master_unname(Master *master);

/* Before any task: enters a master that has been read from a file, after its program's parts. */
void master_restore(Master *master, Program *program);

/* Frees a Master, but not its program. */
void master_free(void *master);

/* The rest is for solo tasks. A program that is handed over belongs to the kernel from then on. */

/* Makes a new master, which has yet to run create(). `slot` is from lifecycle_take_slot(). */
Master *master_create(Task *task, uint32_t slot, Program *program);

/* The new program takes over when the task ends. */
void master_upgrade(Task *task, Master *master, Program *program);
void master_destruct(Task *task, Master *master);

/* Has remove_program() called if the master is destructed and this was its last use. */
void master_release(Task *task, Master *master);

/* Plans how variables get from the old program to the new one. NULL if all stay in place. */
Conversion *conversion_plan(const Program *old, const Program *program);

#endif
