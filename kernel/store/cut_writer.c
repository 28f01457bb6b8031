/*
 * Objects are encoded into memory, and the records handed to the database a little at a time, so
 * that urgent objects never wait long for the disk. The cut's lock is held only while encoding.
 */
#include "kernel/store/cut_writer.h"

#include "kernel/store/callouts.h"

enum {
    SLICE = 128 * 1024, /* bytes */
    SLICE_SLOTS = 4096,
    WORD_BITS = 64,
};

typedef struct Staged {
    RecordKind kind;
    uint32_t id;
    size_t start, size; /* a size of 0 removes the record */
} Staged;

typedef struct Writer {
    Cut *cut;
    uint32_t takes;  /* of the cut, when the rest was made */
    size_t programs; /* that have been encoded */
    uint64_t
        *slots; /* a bit for each that may be pending, so that they go in the database's order */
    size_t slot_words, next_word;
    Table first_due;    /* from a slot to 1 + the index of its first due callout */
    uint32_t *next_due; /* the same for the one after each */

    Encoder encoder;
    TimerCopies callouts; /* of the object in hand */
    Buffer bytes;
    VECTOR(Staged) staged;
    size_t flushed; /* of those */
} Writer;

/* The record is what has been encoded since `start`. */
static void stage(Writer *writer, RecordKind kind, uint32_t id, size_t start)
{
    *VECTOR_ADD(writer->staged) = (Staged){kind, id, start, writer->bytes.count - start};
}

static void encode_programs(Writer *writer)
{
    while (writer->programs < writer->cut->programs.count) {
        const CutProgram *entry = &writer->cut->programs.items[writer->programs++];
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
    table_clear(&writer->first_due);
    free(writer->next_due);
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
        *VECTOR_ADD(writer->cut->lives) =
            (LifeChange){slot, object.master, object.life, writer->takes};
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

static void add_slot(uint32_t slot, void *writer)
{
    ((Writer *)writer)->slots[slot / WORD_BITS] |= UINT64_C(1) << slot % WORD_BITS;
}

static void start_over(Writer *writer)
{
    writer->takes = writer->cut->takes;
    encode_programs(writer);
    index_due(writer);
    free(writer->slots);
    writer->slot_words = objects_extent() / WORD_BITS + 1;
    writer->slots = memory_zeroed(writer->slot_words, sizeof *writer->slots);
    writer->next_word = 0;
    cut_each_slot(writer->cut, add_slot, writer);
}

static void encode_ordinary(Writer *writer)
{
    for (size_t left = SLICE_SLOTS;
         left != 0 && writer->next_word < writer->slot_words && writer->bytes.count < SLICE;
         left--) {
        uint64_t *word = &writer->slots[writer->next_word];
        if (*word != 0) {
            encode_slot(writer, (uint32_t)(writer->next_word * WORD_BITS + __builtin_ctzll(*word)));
            *word &= *word - 1;
        }
        writer->next_word += *word == 0;
    }
}

static void encode_urgent(Writer *writer)
{
    IdList *urgent = &writer->cut->urgent;
    pool_announce(cut_pool);
    changes_take_urgent(urgent);
    while (urgent->count != 0 && !PEEK(writer->cut->is_wanted)) {
        encode_slot(writer, urgent->items[--urgent->count]);
    }
    if (urgent->count == 0) {
        pool_confirm(cut_pool);
    }
}

/* False once the cut has been closed. That waits for the flushing, so that it can be taken again.
 */
static bool encode_slice(Writer *writer)
{
    Cut *cut = writer->cut;
    for (unsigned round = 0; PEEK(cut->is_wanted); round++) {
        wait_a_little(round);
    }
    pthread_mutex_lock(&cut->lock);
    if (writer->takes != cut->takes) {
        start_over(writer);
    }
    encode_ordinary(writer);
    encode_urgent(writer);
    bool goes_on = writer->next_word < writer->slot_words || writer->staged.count != 0;
    if (!goes_on) {
        cut_close(cut);
    }
    pthread_mutex_unlock(&cut->lock);
    return goes_on;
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

bool cut_write(Cut *cut, Database *database)
{
    Writer writer = {.cut = cut};
    bool done = true;
    bool is_open = true;
    while (done && is_open) {
        is_open = encode_slice(&writer);
        done = flush_slice(&writer, database);
    }
    if (is_open) {
        cut_drop(cut);
    }
    encoder_free(&writer.encoder);
    table_free(&writer.first_due);
    free(writer.next_due);
    free(writer.slots);
    VECTOR_FREE(writer.bytes);
    VECTOR_FREE(writer.staged);
    VECTOR_FREE(writer.callouts);
    return done;
}

bool cut_finish(Cut *cut, Database *database, uint32_t extent)
{
    bool done = lives_store(database, &cut->lives, &extent);
    cut->world.extent = extent;
    return done && world_store(database, &cut->world);
}
