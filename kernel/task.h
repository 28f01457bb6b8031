/*
 * What a kfun may ask of the task that it runs in.
 *
 * A task runs optimistically: at any moment before it commits, it may be abandoned by longjmp and
 * run again. State outside LPC values stays serial in one of three ways:
 *
 *   It belongs to an object, and is changed only under task_claim(), with an effect to undo that.
 *   It is a Resource: readers are validated, and the one writer at a time is irrevocable.
 *   It is changed only by solo tasks, as names and programs are.
 */
#ifndef KERNEL_TASK_H
#define KERNEL_TASK_H

#include "vm/vm.h"

/* From here until it ends, no other task can claim or change this live object. */
void task_claim(Vm *vm, ObjectId object);

/* After this returns the task will commit, and is the only one of which that is known. */
void task_make_irrevocable(Vm *vm);

/* The same, and no other task is running. */
void task_make_solo(Vm *vm);

/* Something shared that is read often and changed seldom. All zeroes is a fresh one. */
typedef struct Resource {
    _Alignas(CACHE_LINE) _Atomic uint64_t generation; /* a word as in kernel/objects.h */
} Resource;

extern Resource resource_files; /* the base directory */
extern Resource resource_users; /* which objects have a connection or an editor */

/*
 * Before reading it: the task commits only if nobody has changed it since. A change may still be
 * under way during the read, which must survive that (a lock, atomics, or the operating system).
 */
void task_read_resource(Vm *vm, Resource *resource);

/* Before changing it: makes the task irrevocable. */
void task_change_resource(Vm *vm, Resource *resource);

/* Exactly one of the two is called for each effect. Either may be NULL. Neither may use the VM. */
typedef struct EffectKind {
    /* At commit, oldest first, while the task still holds its claims. */
    void (*commit)(void *data);
    /* When an atomic function fails or the task is abandoned, newest first, claims still held. */
    void (*undo)(void *data);
} EffectKind;

/* Records an effect. Returns its `data`: that many zeroed bytes, which last as long as the task. */
void *task_effect(Vm *vm, const EffectKind *kind, size_t size);

/* Writes to standard output when the task commits. A failing atomic function does not undo it. */
void task_print(Vm *vm, const char *text, size_t length);

/* The object that this_user() gives, or 0. It is 0 when a task starts. */
ObjectId task_user(Vm *vm);
void task_set_user(Vm *vm, ObjectId user);

#endif
