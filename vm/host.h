/*
 * What the VM asks of the kernel. Any of these may abandon the task by longjmp, unless it says
 * otherwise.
 */
#ifndef VM_HOST_H
#define VM_HOST_H

#include "vm/heap.h"
#include "vm/vm.h"

/* Looks at an object's life, as a read. Returns its entry from object_introduce(); NULL if dead. */
Acquaintance *host_meet(Vm *vm, ObjectId object);

/* Whether a committed task has destructed the object. This is no read, and never abandons. */
bool host_is_gone(ObjectId object);

/* Runs create() or touch() if the object in `object`, a stack slot, awaits it. */
void host_prepare(Vm *vm, Value *object, const Value *function_name);

/* An object's variables in its program's layout, as a read. */
const Value *host_read(Vm *vm, ObjectId object);

/* This task's draft of them. If it is new, `replaced` is set to what host_read() gave until now. */
Value *host_write(Vm *vm, ObjectId object, const Value **replaced);

/* The program of an object that is running, even if this task has destructed it. */
const Program *host_program(ObjectId object);

/* Fills `to`, the variables of `program`, from those of an earlier layout. */
void host_convert(const Program *program, const Value *from, Value *to);

/* Claims the object in that slot, whose data the task has reached. */
void host_claim_owner(Vm *vm, uint32_t slot);

/* The driver object's hooks. An error hook returns the text to go on with, or anything else. */
Value host_call_object(Vm *vm, Value path);
bool host_allow_rlimits(Vm *vm, int64_t depth, int64_t ticks);
Value host_runtime_error(Vm *vm, Value message, int64_t caught, int64_t ticks);
Value host_atomic_error(Vm *vm, Value message, int64_t atom, int64_t ticks);

/* Ends the task after an error that nothing caught. */
_Noreturn void host_uncaught(Vm *vm, const String *message);

/* Called every so many ticks. */
void host_safe_point(Vm *vm);

/* Passes the values that the kernel holds to collector_trace(). Never abandons. */
void host_trace(Vm *vm);

/* The kernel's part of an atomic call. Neither abandons. */
typedef struct Savepoint {
    size_t effects, callouts, arguments;
} Savepoint;

Savepoint host_savepoint(Vm *vm);
void host_rollback(Vm *vm, Savepoint savepoint);

/* In a commit: the new cells of a claimed object that is changing, or NULL if it is destructed. */
Heap *host_change_heap(Vm *vm, uint32_t slot);

/* The committed heap of a claimed object. */
Heap *host_heap(uint32_t slot);

/* In a commit: the pointer at `place`, in the object in that slot, is about to be replaced. */
void host_replacing(uint32_t slot, const void *place, void *old);

/* In a commit: the copies would take too much memory. */
_Noreturn void host_commit_too_large(Vm *vm);

#endif
