/*
 * The tables have a fixed size. A new incident takes the place of the rarest in its bucket, so a
 * count may be too low, but what is frequent stays.
 */
#include "kernel/insight/conflicts.h"

#include "config/command_line.h"
#include "kernel/executor.h"
#include "kernel/gate.h"
#include "kernel/token.h"

enum {
    BUCKETS = 1024,
    BUCKET_SIZE = 4,
    MOST_FRAMES_SKIPPED = 8,
};

typedef struct Tally {
    _Alignas(CACHE_LINE) Lock lock;
    Incident (*buckets)[BUCKET_SIZE]; /* NULL until the first incident */

    /* The executor's own: the running task's first request for each mode. */
    Incident requests[MODE_SOLO + 1];
    uint64_t attempt; /* the one that made them */
} Tally;

static Tally tallies[COMMAND_LINE_MAX_EXECUTORS];

static bool is_alike(const Incident *left, const Incident *right)
{
    return left->kind == right->kind && left->clone == right->clone &&
           left->subject == right->subject && left->writer == right->writer &&
           left->task == right->task && left->function == right->function;
}

static void count(const Task *task, Incident incident)
{
    Tally *tally = &tallies[task->number - 1];
    uint32_t hash = table_mix((uintptr_t)incident.subject + incident.clone) +
                    table_mix((uintptr_t)incident.writer + 3 * (uintptr_t)incident.task +
                              5 * (uintptr_t)incident.function);
    lock_take(&tally->lock);
    if (tally->buckets == NULL) {
        tally->buckets = memory_reserve(BUCKETS * sizeof *tally->buckets);
    }
    Incident *bucket = tally->buckets[hash % BUCKETS];
    Incident *place = bucket;
    for (Incident *entry = bucket; entry != bucket + BUCKET_SIZE; entry++) {
        if (is_alike(entry, &incident)) {
            incident.count = entry->count;
            place = entry;
            break;
        }
        place = entry->count < place->count ? entry : place;
    }
    incident.count++;
    *place = incident;
    lock_release(&tally->lock);
}

/* The auto object's functions mostly stand for kfuns, so their caller says more. */
static const String *innermost_label(const Vm *vm)
{
    const Frame *frame = vm->frame;
    for (; frame != vm->frames && vm->frame - frame < MOST_FRAMES_SKIPPED; frame--) {
        if (frame->function->program->part_count > 1) {
            return frame->function->label;
        }
    }
    return vm->frame != vm->frames ? vm->frame->function->label : NULL;
}

static Incident describe(const Task *task, IncidentKind kind)
{
    const Function *first = task->vm.frames[1].function;
    return (Incident){.kind = kind,
                      .task = first != NULL ? first->label : NULL,
                      .function = innermost_label(&task->vm)};
}

static const String *other_cause(const Task *task)
{
    const Read *stale = task_stale_read(task);
    if (stale != NULL && stale->word == &resource_files.generation) {
        return INTERNED("(files)");
    }
    if (stale != NULL && stale->word == &resource_users.generation) {
        return INTERNED("(the list of users)");
    }
    if (task->mode != MODE_SOLO && gate_state() == GATE_SOLO) {
        return INTERNED("(stopped by a solo task)");
    }
    if (task->watches.count != 0 || task->summand_target != 0) {
        return INTERNED("(callouts that arrived meanwhile)");
    }
    return INTERNED("(gave way to an irrevocable task)");
}

/* An irrevocable task claims what it only reads too, and does not sign that. */
static const String *winner(const Task *task, const Object *object)
{
    uint32_t owner = PEEK(object->owner);
    return owner != 0 && owner != task->number && token_is_held(tasks[owner - 1])
               ? INTERNED("(an irrevocable task)")
               : atomic_load_explicit(&object->signature, memory_order_acquire);
}

void conflicts_note_loss(Task *task)
{
    Incident incident = describe(task, INCIDENT_RETRY);
    uint32_t slot = task->lost_on;
    const Program *program = slot != 0 ? program_in(slot) : NULL;
    if (program != NULL) {
        incident.subject = program->name;
        incident.clone = PEEK(lives[slot].master) != slot ? slot : 0;
        incident.writer = winner(task, &objects[slot]);
    } else {
        incident.subject = other_cause(task);
    }
    count(task, incident);
}

static Incident *request_for(const Task *task, TaskMode mode)
{
    Tally *tally = &tallies[task->number - 1];
    uint64_t attempt = executor_attempts(executor_at(task->number - 1));
    if (tally->attempt != attempt) {
        tally->attempt = attempt;
        memset(tally->requests, 0, sizeof tally->requests);
    }
    return &tally->requests[mode];
}

static IncidentKind kind_of(TaskMode mode)
{
    return mode == MODE_SOLO ? INCIDENT_SOLO : INCIDENT_IRREVOCABLE;
}

void conflicts_note_request(Task *task, TaskMode mode)
{
    Incident *request = request_for(task, mode);
    if (request->kind != kind_of(mode)) {
        *request = describe(task, kind_of(mode));
    }
}

/* A task that has not asked for its mode was given it after losing, and has no function to name. */
void conflicts_note_commit(Task *task)
{
    if (task->mode != MODE_OPTIMISTIC) {
        conflicts_note_request(task, task->mode);
        count(task, *request_for(task, task->mode));
    }
}

void conflicts_list(IncidentList *list)
{
    for (Tally *tally = tallies; tally != tallies + executor_count; tally++) {
        VECTOR_RESERVE(*list, BUCKETS * BUCKET_SIZE);
        lock_take(&tally->lock);
        for (size_t i = 0; tally->buckets != NULL && i < (size_t)BUCKETS * BUCKET_SIZE; i++) {
            const Incident *entry = &tally->buckets[i / BUCKET_SIZE][i % BUCKET_SIZE];
            if (entry->count != 0) {
                list->items[list->count++] = *entry;
            }
        }
        lock_release(&tally->lock);
    }
}
