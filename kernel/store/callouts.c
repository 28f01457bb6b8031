/* Stores callouts, and brings them back in the order in which they would have run. */
#include "kernel/store/callouts.h"

#include "kernel/credits.h"
#include "kernel/queue.h"

enum {
    FLAG_IS_FLOAT = 1 << 0,
    FLAG_IS_LONG = 1 << 1,
    FLAG_IS_SUMMAND = 1 << 2,
    FLAG_IS_DUE = 1 << 3,
    FLAG_LIMIT = 1 << 4,
};

#define LATEST_DUE (UINT64_C(1) << 60)

typedef struct Restored {
    int64_t due;
    uint64_t order; /* among those that are due at once */
    size_t index;   /* in the order of decoding */
    Timer *timer;
} Restored;

static int64_t downtime; /* set before any other thread starts */
static VECTOR(Restored) restored;

int64_t callouts_clock(void)
{
    return timers_now() - downtime;
}

void callouts_set_clock(int64_t now)
{
    downtime = timers_now() - now;
}

bool callouts_may_join(const TimerCopies *callouts)
{
    VECTOR_EACH (timer, *callouts) {
        if (timer->callout.kind == CALLOUT_PARCEL && timer->callout.parcel->has_cells) {
            return true;
        }
    }
    return false;
}

static void encode_callout(Encoder *encoder, const Timer *timer)
{
    Buffer *out = encoder->out;
    CalloutCall call;
    callout_decode(&timer->callout, NULL, &call);
    wire_put(out, timer->callout.handle);
    wire_put(out, timer->is_float * FLAG_IS_FLOAT | timer->is_long * FLAG_IS_LONG |
                      timer->is_summand * FLAG_IS_SUMMAND | (timer->due == 0) * FLAG_IS_DUE);
    wire_put(out, timer->due == 0 ? timer->place : (uint64_t)(timer->due - downtime));
    if (timer->is_summand) {
        wire_put_real(out, timer->sum);
    }
    encode_value(encoder, value_string(call.function));
    wire_put(out, call.count);
    for (uint32_t i = 0; i < call.count; i++) {
        encode_value(encoder, call.args[i]);
    }
}

void callouts_encode(Encoder *encoder, const TimerCopies *callouts)
{
    size_t start = encoder->out->count;
    encoder_start_record(encoder);
    wire_put(encoder->out, false);
    wire_put(encoder->out, callouts->count);
    VECTOR_EACH (timer, *callouts) {
        encode_callout(encoder, timer);
    }
    encode_contents(encoder);
    encoder->out->items[start] = (char)encoder->joined;
}

bool callouts_are_joined(const Buffer *bytes)
{
    return bytes->count != 0 && bytes->items[0] != 0;
}

/* Values that do not fit in the callout are left on the list. */
static void decode_call(Decoder *decoder, Callout *callout, ValueList *values)
{
    size_t first = values->count;
    Value name = *VECTOR_ADD(*values) = decode_value(decoder);
    uint32_t count = wire_take_count(&decoder->in);
    for (uint32_t i = 0; i < count; i++) {
        Value argument = decode_value(decoder);
        *VECTOR_ADD(*values) = argument;
    }
    if (!wire_expect(&decoder->in, name.tag == TAG_STRING)) {
        return;
    }
    if (callout_pack(callout, name.string, values->items + first + 1, count)) {
        values->count = first;
        return;
    }
    callout->function = NULL;
    callout->kind = CALLOUT_STAGED;
    callout->first = (uint32_t)first;
    callout->count = count + 1;
}

/*
 * Handles ascend in the order of commits on one executor. On several they need not, and then
 * `latest` keeps one object's callouts that are due at once in the order of the record.
 */
static void decode_callout(Decoder *decoder, ValueList *values, Table *latest)
{
    Wire *in = &decoder->in;
    Timer *timer = memset(pool_alloc(decoder->pool, sizeof *timer), 0, sizeof *timer);
    atomic_init(&timer->callout.target, life_id(PEEK(lives[decoder->slot].word), decoder->slot));
    uint64_t handle = timer->callout.handle = wire_take(in);
    uint64_t flags = wire_take_below(in, FLAG_LIMIT);
    uint64_t when = wire_take_below(in, LATEST_DUE);
    timer->is_float = flags & FLAG_IS_FLOAT;
    timer->is_long = flags & FLAG_IS_LONG;
    timer->is_summand = flags & FLAG_IS_SUMMAND;
    timer->sum = timer->is_summand ? wire_take_real(in) : 0;
    wire_expect(in, handle != 0 && ((handle & HANDLE_IS_TIMED) || flags == FLAG_IS_DUE));
    if (!(flags & FLAG_IS_DUE)) {
        timer->due = (int64_t)when + downtime > 0 ? (int64_t)when + downtime : 1;
        uint64_t *order = &table_enter(latest, (uint64_t)timer->due, 0)->number;
        when = *order = handle > *order ? handle : *order;
    }
    decode_call(decoder, &timer->callout, values);
    Restored entry = {timer->due, when, restored.count, timer};
    *VECTOR_ADD(restored) = entry;
}

/* One parcel serves all of an object's callouts, which keeps whatever they share. */
static void share_parcel(Decoder *decoder, const ValueList *values, size_t first, bool joined)
{
    Parcel *parcel = parcel_new(decoder->pool, (uint32_t)values->count, 0, true);
    values_copy(parcel->values, values->items, values->count);
    heap_adopt(&parcel->heap, &decoder->heap);
    for (size_t i = first; i < restored.count; i++) {
        Callout *callout = &restored.items[i].timer->callout;
        if (callout->kind == CALLOUT_STAGED) {
            callout->kind = CALLOUT_PARCEL;
            callout->parcel = parcel;
            BUMP(parcel->pending, 1);
            if (joined) {
                callout_adopt(callout, &objects[decoder->slot]);
            }
        }
    }
}

bool callouts_decode(Decoder *decoder, const Buffer *bytes)
{
    ValueList values = {0};
    Table latest = {0};
    size_t first = restored.count;
    decoder_start_record(decoder, bytes);
    bool joined = wire_take_below(&decoder->in, 2);
    for (uint32_t left = wire_take_count(&decoder->in); left != 0 && !decoder->in.failed; left--) {
        decode_callout(decoder, &values, &latest);
    }
    decode_contents(decoder);
    bool sound = wire_is_done(&decoder->in);
    if (!sound) {
        heap_retire(decoder->pool, &decoder->heap);
        while (restored.count > first) {
            pool_free(decoder->pool, restored.items[--restored.count].timer, sizeof(Timer));
        }
    } else if (values.count != 0) {
        share_parcel(decoder, &values, first, joined);
    }
    VECTOR_FREE(values);
    table_free(&latest);
    return sound;
}

static int compare_restored(const void *first, const void *second)
{
    const Restored *left = first;
    const Restored *right = second;
    if (left->due != right->due) {
        return left->due < right->due ? -1 : 1;
    }
    if (left->order != right->order) {
        return left->order < right->order ? -1 : 1;
    }
    return left->index < right->index ? -1 : 1;
}

static void start(Task *task, Timer *timer)
{
    ObjectId target = PEEK(timer->callout.target);
    bool is_timed = timer->callout.handle & HANDLE_IS_TIMED;
    credits_give(task, -1);
    timers_lock(timers_shard(slot_of(target)));
    if (!is_timed || timers_add(task, timer)) {
        Callout pointer = {.target = target, .kind = CALLOUT_TIMER, .timer = timer};
        Queue *queue = queue_lock_home(slot_of(target));
        queue_append(queue, is_timed ? &pointer : &timer->callout);
        queue_unlock(queue);
    }
    timers_unlock(timers_shard(slot_of(target)));
    if (!is_timed) {
        changes_mark(slot_of(target), CHANGED_CALLOUTS);
        pool_free(task->vm.pool, timer, sizeof *timer);
    }
}

void callouts_start(Task *task)
{
    if (restored.count != 0) {
        qsort(restored.items, restored.count, sizeof *restored.items, compare_restored);
    }
    VECTOR_EACH (entry, restored) {
        start(task, entry->timer);
    }
    VECTOR_FREE(restored);
}
