/*
 * Takes cuts and writes them. The writer encodes objects into memory and then hands the records to
 * the database a little at a time, so that urgent objects never wait long for the disk.
 */
#include "kernel/store/cut.h"

#include "kernel/connection.h"
#include "kernel/outbox.h"
#include "kernel/queue.h"
#include "kernel/server.h"
#include "kernel/store/callouts.h"
#include "kernel/store/lives.h"
#include "kernel/store/programs.h"
#include "vm/host.h"

#include <sys/random.h>

enum {
    SLICE = 128 * 1024, /* bytes */
    SLICE_SLOTS = 4096,
};

typedef struct Staged {
    RecordKind kind;
    uint32_t id;
    size_t start, size; /* a size of 0 removes the record */
} Staged;

typedef struct Writer {
    Cut *cut;
    Encoder encoder;
    Buffer bytes;
    VECTOR(Staged) staged;
    size_t flushed; /* of those */
    LifeChanges lives;
    Table first_due;      /* from a slot to 1 + the index of its first due callout */
    uint32_t *next_due;   /* the same for the one after each */
    TimerCopies callouts; /* of the object in hand */
    IdList slots, urgent;
} Writer;

/* It is away while no cut is open. */
static Pool *pool;

void cut_init(void)
{
    pool = pool_create();
}

/* A removal that has not committed is ignored, and the callout of a paused task has yet to run. */
static void copy_due(Cut *cut, Batch *batch)
{
    VECTOR_EACH (entry, batch->callouts) {
        ObjectId target = PEEK(entry->target);
        if (target == 0 || entry->kind == CALLOUT_EVENT || host_is_gone(target) ||
            (entry->kind == CALLOUT_TIMER && entry->timer->cancelled)) {
            continue;
        }
        Timer *copy = memset(VECTOR_ADD(cut->due), 0, sizeof *copy);
        memcpy(copy, callout_behind(entry),
               entry->kind == CALLOUT_TIMER ? sizeof *copy : sizeof *entry);
        copy->due = 0;
        copy->place = (uint32_t)cut->due.count;
        changes_add_pending(&cut->changed, slot_of(target));
    }
}

static void note_connected(ObjectId object, void *world)
{
    *VECTOR_ADD(((World *)world)->connected) = object;
}

static void describe_world(World *world)
{
    if (getrandom(&world->cut, sizeof world->cut, 0) != sizeof world->cut) {
        world->cut = (uint64_t)clock_now();
    }
    world->typechecking = (uint64_t)vm_settings.typechecking;
    world->start_time = (uint64_t)server_start_time;
    world->uptime = (uint64_t)server_uptime();
    world->clock = (uint64_t)callouts_clock();
    for (uint32_t i = 0; i < executor_count; i++) {
        const Task *task = tasks[i];
        world->next_serial =
            task->vm.next_serial > world->next_serial ? task->vm.next_serial : world->next_serial;
        world->next_handle =
            task->next_handle > world->next_handle ? task->next_handle : world->next_handle;
    }
    connections_each(note_connected, world);
    connections_each_lost(note_connected, world);
}

Cut *cut_take(void)
{
    Cut *cut = memory_zeroed(1, sizeof *cut);
    pool_return(pool);
    timers_lock_all();
    changes_cut(&cut->changed);
    for (Queue *queue = queues; queue != queues + executor_count; queue++) {
        lock_take(&queue->lock);
        copy_due(cut, &queue->running);
        copy_due(cut, &queue->inbox);
        lock_release(&queue->lock);
    }
    timers_unlock_all();
    VECTOR_EACH (slot, cut->changed.programs) {
        CutProgram *program = VECTOR_ADD(cut->programs);
        *program = (CutProgram){.slot = *slot, .program = programs[*slot]};
        if (program->program != NULL) {
            programs_encode_head(program->program, &program->head);
        }
    }
    describe_world(&cut->world);
    return cut;
}

/* The record is what has been encoded since `start`. */
static void stage(Writer *writer, RecordKind kind, uint32_t id, size_t start)
{
    *VECTOR_ADD(writer->staged) = (Staged){kind, id, start, writer->bytes.count - start};
}

static void encode_programs(Writer *writer)
{
    VECTOR_EACH (entry, writer->cut->programs) {
        size_t start = writer->bytes.count;
        if (entry->program != NULL) {
            buffer_append(&writer->bytes, entry->head.items, entry->head.count);
            buffer_append(&writer->bytes, entry->program->recipe, entry->program->recipe_size);
        }
        stage(writer, RECORD_PROGRAM, entry->slot, start);
    }
}

static void index_due(Writer *writer)
{
    const TimerCopies *due = &writer->cut->due;
    writer->next_due = memory_zeroed(due->count + 1, sizeof *writer->next_due);
    for (size_t i = due->count; i-- > 0;) {
        TableEntry *first =
            table_enter(&writer->first_due, slot_of(PEEK(due->items[i].callout.target)), 0);
        writer->next_due[i] = (uint32_t)first->number;
        first->number = i + 1;
    }
}

/* Nobody reports that a due callout has run, so its object is taken to change. */
static void gather_callouts(Writer *writer, uint32_t slot)
{
    const TableEntry *first = table_find(&writer->first_due, slot, 0);
    if (first != NULL) {
        changes_mark(slot, CHANGED_CALLOUTS);
        for (size_t place = first->number; place != 0; place = writer->next_due[place - 1]) {
            memcpy(VECTOR_ADD(writer->callouts), &writer->cut->due.items[place - 1], sizeof(Timer));
        }
    }
    changes_timers_at_cut(slot, &writer->callouts);
}

static void encode_slot(Writer *writer, uint32_t slot)
{
    uint32_t changes = changes_pending(slot);
    if (changes == 0) {
        return;
    }
    SlotAtCut object = changes_slot_at_cut(slot);
    bool alive = object.life & LIFE_ALIVE;
    if (changes & CHANGED_LIFE) {
        *VECTOR_ADD(writer->lives) = (LifeChange){slot, object.master, object.life};
    }
    writer->callouts.count = 0;
    encoder_aim(&writer->encoder, slot, &writer->bytes);
    size_t start = writer->bytes.count;
    if (!alive) {
        stage(writer, RECORD_OBJECT, slot, start);
    } else {
        gather_callouts(writer, slot);
        if (object.variables != NULL &&
            ((changes & CHANGED_DATA) || callouts_may_join(&writer->callouts))) {
            encode_object(&writer->encoder, object.life, object.variables);
            stage(writer, RECORD_OBJECT, slot, start);
        }
    }
    start = writer->bytes.count;
    bool has_callouts = writer->callouts.count != 0;
    if (has_callouts) {
        callouts_encode(&writer->encoder, &writer->callouts);
    }
    if (has_callouts || (PEEK(objects[slot].state) & STATE_HAS_CALLOUTS)) {
        stage(writer, RECORD_CALLOUTS, slot, start);
    }
    changes_settle(slot, STATE_UNCOMMITTED | (has_callouts ? STATE_HAS_CALLOUTS : 0));
}

static void encode_urgent(Writer *writer)
{
    pool_announce(pool);
    writer->urgent.count = 0;
    changes_take_urgent(&writer->urgent);
    VECTOR_EACH (slot, writer->urgent) {
        encode_slot(writer, *slot);
    }
    pool_confirm(pool);
}

static bool flush_slice(Writer *writer, Database *database)
{
    bool done = true;
    for (size_t size = 0; done && size < SLICE && writer->flushed < writer->staged.count;) {
        const Staged *record = &writer->staged.items[writer->flushed++];
        size += record->size + sizeof *record;
        done = record->size == 0 ? database_remove(database, record->kind, record->id)
                                 : database_put(database, record->kind, record->id,
                                                writer->bytes.items + record->start, record->size);
    }
    if (writer->flushed == writer->staged.count) {
        writer->flushed = writer->staged.count = writer->bytes.count = 0;
    }
    return done;
}

static int compare_ids(const void *left, const void *right)
{
    return *(const uint32_t *)left < *(const uint32_t *)right ? -1 : 1;
}

/* In the order of the database's pages. */
static void list_slots(Writer *writer)
{
    for (size_t i = 0; i < CHANGE_STRIPES; i++) {
        VECTOR_EACH (slot, writer->cut->changed.slots[i]) {
            *VECTOR_ADD(writer->slots) = *slot;
        }
    }
    if (writer->slots.count != 0) {
        qsort(writer->slots.items, writer->slots.count, sizeof(uint32_t), compare_ids);
    }
}

static bool write_objects(Writer *writer, Database *database)
{
    bool done = true;
    for (size_t next = 0; done && (next < writer->slots.count || writer->staged.count != 0);) {
        for (size_t end = next + SLICE_SLOTS;
             next < end && next < writer->slots.count && writer->bytes.count < SLICE; next++) {
            encode_slot(writer, writer->slots.items[next]);
        }
        encode_urgent(writer);
        done = flush_slice(writer, database);
    }
    return done;
}

void cut_drop(Cut *cut)
{
    for (size_t i = 0; i < CHANGE_STRIPES; i++) {
        VECTOR_EACH (slot, cut->changed.slots[i]) {
            if (changes_pending(*slot) != 0) {
                changes_settle(*slot, STATE_UNCOMMITTED);
            }
        }
    }
    changes_forget_cut();
    pool_leave(pool);
}

bool cut_write(Cut *cut, Database *database, uint32_t extent)
{
    Writer writer = {.cut = cut};
    encode_programs(&writer);
    index_due(&writer);
    list_slots(&writer);
    bool done = write_objects(&writer, database);
    cut_drop(cut);
    done = done && lives_store(database, &writer.lives, &extent);
    cut->world.extent = extent;
    encoder_free(&writer.encoder);
    table_free(&writer.first_due);
    free(writer.next_due);
    VECTOR_FREE(writer.bytes);
    VECTOR_FREE(writer.staged);
    VECTOR_FREE(writer.lives);
    VECTOR_FREE(writer.callouts);
    VECTOR_FREE(writer.slots);
    VECTOR_FREE(writer.urgent);
    return done && world_store(database, &cut->world);
}

void cut_end(Cut *cut, bool committed)
{
    for (size_t i = 0; i < CHANGE_STRIPES; i++) {
        VECTOR_EACH (slot, cut->changed.slots[i]) {
            if (!committed) {
                changes_mark(*slot, CHANGED_ANY);
                atomic_fetch_or(&objects[*slot].state, STATE_HAS_CALLOUTS);
            }
            atomic_fetch_and(&objects[*slot].state, ~(uint32_t)STATE_UNCOMMITTED);
        }
        VECTOR_FREE(cut->changed.slots[i]);
    }
    VECTOR_EACH (program, cut->programs) {
        if (!committed) {
            changes_note_program(program->slot);
        }
        VECTOR_FREE(program->head);
    }
    VECTOR_FREE(cut->changed.programs);
    VECTOR_FREE(cut->programs);
    VECTOR_FREE(cut->due);
    VECTOR_FREE(cut->world.connected);
    free(cut);
}
