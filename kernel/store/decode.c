/* Turns bytes into committed values. Whatever the bytes are, what it makes is safe to run on. */
#include "kernel/master.h"
#include "kernel/store/values.h"
#include "vm/collection.h"
#include "vm/object.h"

void decoder_aim(Decoder *decoder, uint32_t slot)
{
    decoder->slot = slot;
    decoder->numbered.count = 0;
}

void decoder_start_record(Decoder *decoder, const Buffer *bytes)
{
    decoder->in = wire_over(bytes);
    decoder->first = decoder->filled = decoder->numbered.count;
}

static ObjectId take_id(Wire *in)
{
    uint64_t slot = wire_take_below(in, slot_capacity);
    wire_expect(in, slot != 0);
    return wire_take_below(in, UINT64_C(1) << GENERATION_SHIFT) << GENERATION_SHIFT | slot;
}

static Value decode_string(Decoder *decoder, ValueCode code)
{
    String text = {.space = SPACE_LENT};
    text.text = (char *)wire_take_text(&decoder->in, &text.length);
    Value value = value_string(
        code == CODE_NAME ? string_intern(text.text, text.length)
                          : heap_add_string(decoder->pool, &decoder->heap, decoder->slot, &text));
    if (code == CODE_NUMBERED_STRING) {
        *VECTOR_ADD(decoder->numbered) = value;
    }
    return value;
}

static Value decode_handle(Decoder *decoder, Tag tag)
{
    Handle identity = {.tag = tag, .serial = wire_take(&decoder->in)};
    if (tag == TAG_LIGHT) {
        identity.master = take_id(&decoder->in);
    }
    Stored *stored = heap_add_handle(decoder->pool, &decoder->heap, decoder->slot, &identity);
    return *VECTOR_ADD(decoder->numbered) = value_handle(&stored->handle);
}

static Value decode_number(Decoder *decoder, size_t first, size_t end)
{
    size_t number = first + wire_take_below(&decoder->in, end - first);
    return decoder->in.failed ? (Value){0} : decoder->numbered.items[number];
}

Value decode_value(Decoder *decoder)
{
    Wire *in = &decoder->in;
    ValueCode code = (ValueCode)wire_take_below(in, CODE_IN_OBJECT + 1);
    switch (code) {
    case CODE_INT:
        return value_int(wire_take_signed(in));
    case CODE_FLOAT:
        return value_float(wire_take_real(in));
    case CODE_STRING:
    case CODE_NAME:
    case CODE_NUMBERED_STRING:
        return decode_string(decoder, code);
    case CODE_OBJECT:
        return value_object(take_id(in));
    case CODE_ARRAY:
        return decode_handle(decoder, TAG_ARRAY);
    case CODE_MAPPING:
        return decode_handle(decoder, TAG_MAPPING);
    case CODE_LIGHT:
        return decode_handle(decoder, TAG_LIGHT);
    case CODE_AGAIN:
        return decode_number(decoder, decoder->first, decoder->numbered.count);
    case CODE_IN_OBJECT:
        return decode_number(decoder, 0, decoder->first);
    default:
        return (Value){.tag = TAG_NIL};
    }
}

static Body *decode_items(Decoder *decoder, Tag tag)
{
    Body *body = body_alloc(decoder->pool, tag, wire_take_count(&decoder->in));
    View view = body_view(body);
    for (uint32_t i = 0; i < view.size; i++) {
        *(Value *)view_at(&view, i) = decode_value(decoder);
    }
    return body;
}

static Body *decode_pairs(Decoder *decoder)
{
    ValueList pairs = {0};
    for (Value value; (value = decode_value(decoder)).tag != TAG_NIL;) {
        Value key = decode_value(decoder);
        *VECTOR_ADD(pairs) = key;
        *VECTOR_ADD(pairs) = value;
    }
    Body *body = mapping_body(decoder->pool, pairs.items, decoder->in.failed ? 0 : pairs.count / 2);
    VECTOR_FREE(pairs);
    return body;
}

/* Whether these can be the variables of some version of the program. */
static bool fits(const Body *variables, const Program *program)
{
    if (variables->size == 0 || variables->items[0].tag != TAG_INT) {
        return false;
    }
    uint64_t layout = variables->items[0].bits >> LAYOUT_SHIFT;
    if (program == NULL || layout >= program->layout) {
        return program == NULL ||
               (layout == program->layout && variables->size - 1 == program->total_variables);
    }
    return variables->size - 1 == program->master->conversions.items[layout]->old_count;
}

/* Nobody looks inside a light-weight object whose master has gone. */
static bool light_fits(const Handle *light, const Body *body)
{
    const Program *program = programs[slot_of(light->master)];
    if (program != NULL && program->master->id == light->master) {
        return fits(body, program);
    }
    return host_is_gone(light->master) && fits(body, NULL);
}

void decode_contents(Decoder *decoder)
{
    while (decoder->filled < decoder->numbered.count && !decoder->in.failed) {
        Value value = decoder->numbered.items[decoder->filled++];
        if (value_is_handle(value)) {
            Body *body =
                value.tag == TAG_MAPPING ? decode_pairs(decoder) : decode_items(decoder, value.tag);
            atomic_init(&((Stored *)value.handle)->body, body);
            value.handle->size = body->size;
            decoder->heap.credit -= (int64_t)body_flat_size(body->size);
            wire_expect(&decoder->in, value.tag != TAG_LIGHT || light_fits(value.handle, body));
        }
    }
}

Body *decode_object(Decoder *decoder, const Buffer *bytes)
{
    decoder_start_record(decoder, bytes);
    wire_expect(&decoder->in,
                wire_take(&decoder->in) == PEEK(lives[decoder->slot].word) >> GENERATION_SHIFT);
    Body *variables = decode_items(decoder, TAG_LIGHT);
    decode_contents(decoder);
    if (!wire_is_done(&decoder->in) || !fits(variables, program_in(decoder->slot))) {
        body_retire(decoder->pool, variables);
        heap_retire(decoder->pool, &decoder->heap);
        return NULL;
    }
    decoder->heap.credit = -decoder->heap.credit; /* all of it is alive */
    return variables;
}
