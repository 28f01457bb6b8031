/*
 * A task as a transaction. The protocol is Silo's, with conflicts between writers caught early.
 *
 *   Reading   notes a word and what it held: an object's version, a life, or a resource. Nothing
 *             shared is written, and claims are ignored.
 *   Writing   claims the object with one compare-and-swap, and works on drafts. A task that finds
 *             the object claimed is abandoned and retried. It never waits while it holds a claim,
 *             so there is no deadlock.
 *   Commit    copies what is to be kept; marks the words that it will change; locks the queues that
 *             it will append to; validates its reads; appends; publishes and unmarks; unlocks.
 *
 * The task takes its place in the serial order when it validates. Nothing that it has read has
 * changed until then, and what it writes is marked from before then until it is all visible.
 *
 * A task that has read a replaced state is doomed, and may see a mix of states before it finds out.
 * That is harmless: replaced memory stays readable (vm/pool.h), all effects wait for the commit,
 * and a long task revalidates as it goes.
 *
 * One task at a time may be irrevocable: it claims whatever it reads, waiting if need be, and so
 * cannot fail. A solo task has also stopped the other executors (kernel/gate.h). With one executor
 * nothing can conflict, and no read is noted.
 */
#ifndef KERNEL_TRANSACTION_H
#define KERNEL_TRANSACTION_H

#include "kernel/callout.h"
#include "kernel/task.h"
#include "vm/copier.h"

#include <setjmp.h>

typedef enum TaskMode {
    MODE_OPTIMISTIC,
    MODE_IRREVOCABLE,
    MODE_SOLO,
} TaskMode;

/* Why a task was left by longjmp. */
typedef enum TaskExit {
    EXIT_UNCAUGHT = 1, /* an LPC error: it commits */
    EXIT_CONFLICT,     /* it is abandoned, and tried again in the mode that it `needs` */
    EXIT_TOO_LARGE,    /* it is abandoned for good */
} TaskExit;

typedef struct Read {
    const _Atomic uint64_t *word;
    uint64_t seen;
} Read;

typedef struct Claim {
    Object *object;
    uint32_t slot;
    bool changed; /* its data */
    bool life_changed;
    uint64_t life; /* the word as this task has changed it */
    Body *draft;   /* of its variables; becomes the committed body */
    Heap fresh;    /* made by commit */
} Claim;

typedef struct Effect {
    const EffectKind *kind;
    void *data;
    size_t size;
} Effect;

/* What a task has learnt of an object's callouts. Messages that arrive later make it untrue. */
typedef struct Watch {
    ObjectId object;
    size_t count; /* of those pending */
} Watch;

/* A committed callout that the task has removed. */
typedef struct Removal {
    ObjectId target;
    uint64_t handle;
    bool is_summand;
} Removal;

/* Each executor has one, which it uses for task after task. Other threads read only the atomics. */
typedef struct Task {
    Vm vm;
    uint32_t number; /* of the executor, from 1 */
    TaskMode mode;
    bool notes_reads; /* it is optimistic, and there are other executors */
    bool changes_lives;
    bool was_reported; /* the driver object has heard of the last error */
    ObjectId user;
    uint64_t running_handle; /* of the callout that the task runs, or 0 */
    ObjectId summand_target; /* if the task runs a summand */
    bool bars_readers;       /* of that object (kernel/summand.h) */
    VECTOR(Read) reads;
    VECTOR(Claim) claims;
    VECTOR(Effect) effects;
    VECTOR(Callout) outbox;
    VECTOR(Value) arguments;
    VECTOR(Removal) removals;
    VECTOR(Watch) watches;
    VECTOR(Resource *) changed_resources;
    VECTOR(uint32_t) homes; /* in a commit: the queue for each callout in the outbox */
    Table summands;         /* from a target to the place of its summand in the outbox */
    Buffer console;
    Copier copier;
    struct CompileContext *compiling;

    size_t reads_limit;    /* the count at which repeats are weeded out */
    uint64_t validated_at; /* in ticks */
    TaskMode needs;
    uint32_t lost_on; /* the slot that the last conflict was about, or 0 */
    jmp_buf exit;

    /* These outlast the task. */
    SlotCache slots;
    uint32_t *clone_counts; /* by master; only the sum over all executors means anything */
    uint64_t next_handle;
    uint32_t next_home;
    _Atomic int64_t object_count;   /* likewise a part of a sum */
    _Atomic int64_t callout_credit; /* callouts that it may start without asking */
} Task;

/* For a loop in which no claim is made. */
#define EACH_CLAIM(claim, task)                                                                    \
    for (Claim *claim = (task)->claims.items, *end_ = claim + (task)->claims.count; claim != end_; \
         claim++)

extern uint32_t executor_count;
extern Task *tasks[];

static inline Task *task_of(Vm *vm)
{
    return (Task *)vm;
}

void task_init(Task *task, uint32_t number);

static inline void task_begin(Task *task, TaskMode mode)
{
    task->mode = mode;
    task->notes_reads = mode == MODE_OPTIMISTIC && executor_count > 1;
}

/* May be left by longjmp, until it has validated. The claims are still held afterwards. */
void task_commit(Task *task);

/* Undoes a task that did not commit. The claims are still held afterwards. */
void task_undo(Task *task);

/* After either: releases the claims, and clears the task. */
void task_end(Task *task);

/* Abandons the task. `slot` is the object that it lost, if that is known. */
_Noreturn void task_conflict(Task *task, uint32_t slot);

/* Abandons the task unless all that it has read is unchanged. */
void task_validate(Task *task);

/* The first read that no longer holds, or NULL. */
const Read *task_stale_read(const Task *task);

/* The slot that a read is about, or 0. */
uint32_t read_slot(const Read *read);

/* The task's claim on a slot, or NULL. A claim moves when another is made. */
static inline Claim *task_find_claim(Task *task, uint32_t slot)
{
    Object *object = &objects[slot];
    return PEEK(object->owner) == task->number ? &task->claims.items[object->claim] : NULL;
}

/* NULL if somebody else has it. */
Claim *task_try_claim(Task *task, uint32_t slot);

/* Waits if the task is irrevocable, and otherwise abandons it, if somebody else has it. */
Claim *task_claim_slot(Task *task, uint32_t slot);

/* Claims an object that the task has seen alive. */
Claim *task_claim_object(Task *task, ObjectId object);

/* Whether the irrevocable task is waiting for one of this task's claims. */
bool task_is_in_the_way(const Task *task);

/* A slot's life word as the task sees it, as a read. */
uint64_t task_read_life(Task *task, uint32_t slot);

/* Changes the life word of a claimed slot, in a way that an atomic function can undo. */
void task_set_life(Task *task, uint32_t slot, uint64_t word);

#endif
