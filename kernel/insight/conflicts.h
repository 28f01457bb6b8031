/*
 * Why tasks are retried, and why some do not run beside the others.
 *
 * A task that meets no conflict only signs what it claims, on a cache line that it has just
 * written. All the counting is done by tasks that lose, each in its own executor's table.
 */
#ifndef KERNEL_INSIGHT_CONFLICTS_H
#define KERNEL_INSIGHT_CONFLICTS_H

#include "kernel/transaction.h"

typedef enum IncidentKind {
    INCIDENT_RETRY,
    INCIDENT_IRREVOCABLE,
    INCIDENT_SOLO,
} IncidentKind;

/* The strings are interned, and any but the subject may be NULL. */
typedef struct Incident {
    IncidentKind kind;
    uint32_t clone;         /* the subject's number, if it is one */
    const String *subject;  /* of a retry: the object's program, or another cause in brackets */
    const String *writer;   /* the function that last claimed that object */
    const String *task;     /* the task's first function */
    const String *function; /* where the task was, unless it had come to its commit */
    uint64_t count;
} Incident;

typedef VECTOR(Incident) IncidentList;

/* The first frame outlasts its call, and then tells a loser which task it was. */
static inline void conflicts_begin_task(Task *task)
{
    task->vm.frames[1].function = NULL;
}

/* Under the claim. The release pairs with a loser's acquire, before the label's text is read. */
static inline Claim *conflicts_sign(Claim *claim, const Function *function)
{
    if (function != NULL) {
        atomic_store_explicit(&claim->object->signature, function->label, memory_order_release);
    }
    return claim;
}

/* For a task that is about to be undone, while its frames and its reads still stand. */
void conflicts_note_loss(Task *task);

/* For a task that asks for a mode. Only the first such request of a task that commits counts. */
void conflicts_note_request(Task *task, TaskMode mode);

/* After the commit of a task that may have been irrevocable or solo. */
void conflicts_note_commit(Task *task);

/* From any thread: adds what each executor has counted. */
void conflicts_list(IncidentList *list);

#endif
