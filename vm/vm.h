/*
 * One executor's virtual machine, as kfuns and the kernel see it.
 *
 * Three things can happen to C code that calls in here or into the kernel:
 *
 *   An LPC error leaves by longjmp. So does a conflict with another task, which almost any look
 *   at a value may find. Whatever must be freed is therefore taken from vm_scratch(), or
 *   registered with vm_defer().
 *
 *   A call back into LPC may collect the nursery, which moves strings and handles. A value that is
 *   needed afterwards waits in the kfun's `args` or in a slot from vm_push(), and is read again.
 *
 *   The task may be run again from its start, so nothing outside it changes before it commits.
 */
#ifndef VM_VM_H
#define VM_VM_H

#include "vm/nursery.h"
#include "vm/program.h"

enum {
    MAX_CALL_DEPTH = 100000, /* LPC calls in progress */
    MAX_REENTRIES = 2000,    /* of those, calls that C code made */
    STACK_VALUES = 1 << 22,
    ACQUAINTANCES = 256,
    UNLIMITED = -1,
};

/* How a frame was entered. */
typedef enum FrameEntry {
    ENTRY_LOCAL,
    ENTRY_NAMED, /* by call_other */
    ENTRY_HOST,  /* by C code */
} FrameEntry;

/* A call in progress. */
typedef struct Frame {
    const Instruction *pc; /* the instruction being executed, when that can be seen */
    Value *base;           /* register 0 */
    Value *top;            /* past the last register or pushed value */
    const Function *function;
    const Part *part;
    Value self;
    const Value *readable; /* the object's variables, or NULL until they are looked up again */
    Value *writable;
    FrameEntry entry;
} Frame;

/*
 * What the task knows about a live object, so that it asks the kernel once. An acquaintance may be
 * forgotten at any time. The fields are ordered as they are needed by a call.
 */
typedef struct Acquaintance {
    ObjectId id;
    ObjectId callable; /* the id again, if the object awaits neither create() nor touch() */
    const Program *program;
    const Value *readable; /* as in a Frame */
    Value *writable;
} Acquaintance;

typedef void Cleanup(void *data);

typedef struct Limits {
    int64_t ticks;     /* left, apart from the fuel; meaningless if not `ticks_limited` */
    int64_t max_depth; /* frames that may exist, or UNLIMITED */
    bool ticks_limited;
} Limits;

struct Vm {
    Frame *frame;        /* the innermost; frames[0] stands for the kernel */
    Frame *frame_limit;  /* the first frame that may not be entered */
    Value *stack_clean;  /* below this the stack holds no stale pointer */
    int64_t fuel;        /* ticks until the next safe point */
    uint8_t plain_space; /* the space that can be written without an undo record, if any */
    bool has_destructed; /* a frame's own object may be dead */
    Nursery nursery;
    uint64_t next_serial;
    struct Pool *pool;

    Value *stack;
    Frame *frames;
    Limits limits;
    int64_t fuel_given;  /* what `fuel` was last set to */
    uint64_t ticks_used; /* by all tasks so far, apart from the fuel */
    uint32_t reentries;
    uint32_t atomic_depth;
    uint64_t atomic_serial; /* handles from this one on are younger than the atomic call */
    uint32_t reporting;     /* error hooks of the driver that are running */
    Value error;            /* the message being raised; no root, so stale once LPC code runs */
    VECTOR(struct Scope) scopes;
    VECTOR(struct Undo) undo;
    struct UndoFilter *undo_filter;
    VECTOR(struct Draft) drafts;
    VECTOR(struct PageDraft) page_drafts;
    VECTOR(Handle *) unvisited; /* the work list of whichever collector is running */
    VECTOR(String *) long_strings;
    uint64_t parameters_shown; /* by call_trace(), in all tasks so far */
    const Handle *counted;     /* a mapping that is known to hold no destructed object */
    size_t held;  /* bytes outside the nursery that are free only when the task has ended */
    size_t roots; /* values that the running collection has started from */

    uint32_t acquainted_count;
    uint8_t acquainted[ACQUAINTANCES]; /* the entries in use */
    Acquaintance acquaintances[ACQUAINTANCES];
};

/* Raises an LPC error. */
_Noreturn void vm_error(Vm *vm, const char *format, ...) PRINTF_LIKE(2, 3);
_Noreturn void vm_raise(Vm *vm, const String *message);

/* Charges for work done. The error, if any, comes at the next call or loop. */
static inline void vm_charge(Vm *vm, int64_t ticks)
{
    vm->fuel -= ticks;
}

/*
 * Raises "Out of ticks" now if they are spent, and lets the kernel abandon a doomed task. For
 * long loops in C, and before costly work that has been charged. Nothing moves.
 */
void vm_check_ticks(Vm *vm);

/*
 * Counts memory outside the nursery that the task cannot give back before it ends. Once that passes
 * task_memory, every call and loop raises "Out of task memory", as they do when ticks are spent.
 */
void vm_hold(Vm *vm, size_t size);

/* What is left under the current rlimits, or UNLIMITED. */
int64_t vm_ticks_left(const Vm *vm);
int64_t vm_depth_left(const Vm *vm);

static inline bool vm_in_atomic(const Vm *vm)
{
    return vm->atomic_depth != 0;
}

/* The object whose code is running, even if destructed; nil before the task's first call. */
static inline Value vm_self(const Vm *vm)
{
    return vm->frame->self;
}

/* Uninitialised bytes in the nursery, valid until LPC code runs. They count as task memory. */
static inline void *vm_scratch(Vm *vm, size_t size)
{
    return nursery_alloc(vm, &vm->nursery, size);
}

/*
 * Keeps a value on the VM stack, where the collector updates it. The slot itself does not move,
 * and slots pushed in a row are adjacent. They last until vm_pop(), or until the kfun returns.
 */
Value *vm_push(Vm *vm, Value value);

/* Drops that slot and all that were pushed after it. */
static inline void vm_pop(Vm *vm, Value *slot)
{
    vm->frame->top = slot;
}

/* Has `cleanup` called if an error or a conflict unwinds past here. It may only use vm_hold(). */
void vm_defer(Vm *vm, Cleanup *cleanup, void *data);

/* Ends the latest vm_defer(), and calls its cleanup. */
void vm_finish_deferred(Vm *vm);

/*
 * Calls a function by name as the server does: static ones too, after create() and touch() if the
 * object awaits them. False, with a nil result, if the object is destructed or has no such
 * function. `result` may be NULL.
 */
bool vm_call(Vm *vm, Value object, const String *name, const Value *args, int count, Value *result);

/* Calls a function in the running object, even a destructed one. nil if it has none of that name.
 */
Value vm_call_own(Vm *vm, const String *name, Value argument);

/* The program that a live object or light-weight object runs. */
const Program *vm_program_of(Vm *vm, Value object);

/*
 * The variables of an object or light-weight object, numbered as in Part.offset. The array is valid
 * until one is set or LPC code runs.
 */
const Value *vm_variables(Vm *vm, Value object);
void vm_set_variable(Vm *vm, Value object, uint32_t index, Value value);

#endif
