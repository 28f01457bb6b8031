/*
 * The input is the stored form of an object: the length of its callouts' record in one byte, the
 * record of its variables without the generation, and that of its callouts. Whatever decodes is
 * given to a clone of world/targets/subject.c.lpc, which reads and changes all of it.
 */
#include "kernel/driver.h"
#include "kernel/store/callouts.h"
#include "kernel/transaction.h"
#include "test/fuzz/world.h"
#include "vm/string.h"

/* In blocks of their exact size, so that a read past the end is found. */
static Buffer exact(const Buffer *bytes)
{
    return (Buffer){memcpy(memory_alloc(bytes->count), bytes->items, bytes->count), bytes->count,
                    bytes->count};
}

static bool load_variables(Decoder *decoder, ObjectId subject, const uint8_t *data, size_t size)
{
    Buffer record = {0};
    wire_put(&record, subject >> GENERATION_SHIFT);
    buffer_append(&record, data, size);
    Buffer bytes = exact(&record);
    Body *variables = decode_object(decoder, &bytes);
    VECTOR_FREE(bytes);
    VECTOR_FREE(record);
    if (variables != NULL) {
        Object *object = &objects[decoder->slot];
        body_retire(decoder->pool, atomic_exchange(&object->variables, variables));
        heap_adopt(&object->heap, &decoder->heap);
    }
    return variables != NULL;
}

static void load(Vm *vm, const uint8_t *data, size_t size)
{
    Value name = value_string(INTERNED("/targets/encoding"));
    Value target = driver_call(vm, INTERNED("target"), &name, 1);
    Value subject;
    vm_call(vm, target, INTERNED("subject"), NULL, 0, &subject);
    task_make_solo(vm);
    task_claim(vm, subject.object);

    size_t callouts = size - 1 - data[0];
    Decoder decoder = {.pool = vm->pool};
    decoder_aim(&decoder, slot_of(subject.object));
    if (load_variables(&decoder, subject.object, data + 1, callouts) && data[0] != 0 &&
        callouts_decode(&decoder, &(Buffer){(char *)data + 1 + callouts, data[0], data[0]})) {
        callouts_start(task_of(vm));
    }
    VECTOR_FREE(decoder.numbered);
    vm_call(vm, subject, INTERNED("use"), NULL, 0, NULL);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (size != 0 && data[0] < size) {
        world_feed_with("/targets/encoding", data, size, load);
    }
    return 0;
}
