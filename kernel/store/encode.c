/* Turns values into bytes, on the writer's thread, while tasks go on changing them. */
#include "kernel/store/changes.h"
#include "kernel/store/values.h"

enum {
    NUMBERED_LENGTH = 64
};

void encoder_aim(Encoder *encoder, uint32_t slot, Buffer *out)
{
    table_clear(&encoder->numbers);
    encoder->numbered.count = 0;
    encoder->slot = slot;
    encoder->out = out;
}

void encoder_start_record(Encoder *encoder)
{
    encoder->first = encoder->filled = encoder->numbered.count;
    encoder->joined = false;
}

/* Gives the value a number, or else refers to the one that it has and returns false. */
static bool is_new(Encoder *encoder, Value value)
{
    TableEntry *known = table_enter(&encoder->numbers, value.bits, 0);
    if (known->number > encoder->first) {
        wire_put(encoder->out, CODE_AGAIN);
        wire_put(encoder->out, known->number - 1 - encoder->first);
        return false;
    }
    if (known->number != 0 && value_is_handle(value)) {
        wire_put(encoder->out, CODE_IN_OBJECT);
        wire_put(encoder->out, known->number - 1);
        encoder->joined = true;
        return false;
    }
    *VECTOR_ADD(encoder->numbered) = value;
    known->number = encoder->numbered.count;
    return true;
}

static void put_id(Buffer *out, ObjectId object)
{
    wire_put(out, slot_of(object));
    wire_put(out, object >> GENERATION_SHIFT);
}

static void encode_string(Encoder *encoder, Value value)
{
    const String *string = value.string;
    ValueCode code = string->space == SPACE_INTERNED     ? CODE_NAME
                     : string->length >= NUMBERED_LENGTH ? CODE_NUMBERED_STRING
                                                         : CODE_STRING;
    if (code != CODE_NUMBERED_STRING || is_new(encoder, value)) {
        wire_put(encoder->out, code);
        wire_put_text(encoder->out, string->text, string->length);
    }
}

void encode_value(Encoder *encoder, Value value)
{
    Buffer *out = encoder->out;
    value.tag = item_tag(&value);
    switch (value.tag) {
    case TAG_NIL:
        wire_put(out, CODE_NIL);
        break;
    case TAG_INT:
        wire_put(out, CODE_INT);
        wire_put_signed(out, value.integer);
        break;
    case TAG_FLOAT:
        wire_put(out, CODE_FLOAT);
        wire_put_real(out, value.real);
        break;
    case TAG_STRING:
        encode_string(encoder, value);
        break;
    case TAG_OBJECT:
        wire_put(out, CODE_OBJECT);
        put_id(out, value.object);
        break;
    default:
        if (is_new(encoder, value)) {
            wire_put(out, value.tag == TAG_ARRAY     ? CODE_ARRAY
                          : value.tag == TAG_MAPPING ? CODE_MAPPING
                                                     : CODE_LIGHT);
            wire_put(out, value.handle->serial);
            if (value.tag == TAG_LIGHT) {
                put_id(out, value.handle->master);
            }
        }
    }
}

/* The values from `start`, which is the start of a page, as they were at the cut. */
static const Value *run_at_cut(const Encoder *encoder, const Body *body, uint32_t start)
{
    if (!body->paged) {
        return body->items + start;
    }
    const PageSlot *slot = &body_pages(body)[start / PAGE_VALUES];
    return changes_pointer_at_cut(encoder->slot, &slot->page,
                                  atomic_load_explicit(&slot->page, memory_order_acquire));
}

/* An array's elements, or a mapping's pairs and then a nil. */
static void encode_body(Encoder *encoder, const Body *body, bool is_mapping)
{
    if (!is_mapping) {
        wire_put(encoder->out, body->size);
    }
    for (uint32_t start = 0; start < body->size; start += PAGE_VALUES) {
        const Value *items = run_at_cut(encoder, body, start);
        uint32_t count = body->size - start < PAGE_VALUES ? body->size - start : PAGE_VALUES;
        for (uint32_t i = 0; i < count; i += 1 + is_mapping) {
            if (!is_mapping) {
                encode_value(encoder, items[i]);
            } else if (items[i + 1].tag != TAG_NIL) {
                encode_value(encoder, items[i + 1]);
                encode_value(encoder, items[i]);
            }
        }
    }
    if (is_mapping) {
        wire_put(encoder->out, CODE_NIL);
    }
}

void encode_contents(Encoder *encoder)
{
    while (encoder->filled < encoder->numbered.count) {
        Value value = encoder->numbered.items[encoder->filled++];
        if (value_is_handle(value)) {
            const Stored *stored = (const Stored *)value.handle;
            const Body *now = atomic_load_explicit(&stored->body, memory_order_acquire);
            encode_body(encoder, changes_pointer_at_cut(encoder->slot, &stored->body, now),
                        value.tag == TAG_MAPPING);
        }
    }
}

void encode_object(Encoder *encoder, uint64_t life, const Body *variables)
{
    encoder_start_record(encoder);
    wire_put(encoder->out, life >> GENERATION_SHIFT);
    encode_body(encoder, variables, false);
    encode_contents(encoder);
}

void encoder_free(Encoder *encoder)
{
    table_free(&encoder->numbers);
    VECTOR_FREE(encoder->numbered);
}
