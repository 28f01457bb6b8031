/* The world's record, and the order in which a file is restored. */
#include "kernel/store/world.h"

#include "kernel/master.h"
#include "kernel/store/callouts.h"
#include "kernel/store/lives.h"
#include "kernel/store/programs.h"
#include "kernel/store/swap.h"

#define NUMBERS(world)                                                                       \
    {                                                                                        \
        &(world)->cut, &(world)->typechecking, &(world)->start_time, &(world)->uptime,       \
            &(world)->clock, &(world)->next_serial, &(world)->next_handle, &(world)->extent, \
            &(world)->program_count, &(world)->callouts_count                                \
    }

#define LARGEST_NUMBER (UINT64_C(1) << 62)

bool world_store(Database *database, World *world)
{
    if (!database_count(database, RECORD_PROGRAM, &world->program_count) ||
        !database_count(database, RECORD_CALLOUTS, &world->callouts_count)) {
        return false;
    }
    Buffer bytes = {0};
    uint64_t *numbers[] = NUMBERS(world);
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        wire_put(&bytes, *numbers[i]);
    }
    wire_put(&bytes, world->connected.count);
    VECTOR_EACH (object, world->connected) {
        wire_put(&bytes, *object);
    }
    bool done = database_put(database, RECORD_WORLD, 0, bytes.items, bytes.count);
    VECTOR_FREE(bytes);
    return done;
}

bool world_read(Database *database, World *world)
{
    Buffer bytes = {0};
    bool sound = database_get(database, RECORD_WORLD, 0, &bytes);
    if (sound) {
        Wire in = wire_over(&bytes);
        uint64_t *numbers[] = NUMBERS(world);
        for (size_t i = 0; i < COUNT_OF(numbers); i++) {
            *numbers[i] = i == 0 ? wire_take(&in) : wire_take_below(&in, LARGEST_NUMBER);
        }
        for (uint32_t left = wire_take_count(&in); left != 0; left--) {
            *VECTOR_ADD(world->connected) = wire_take(&in);
        }
        sound = (wire_is_done(&in) && world->typechecking <= 2 && world->extent <= INT32_MAX) ||
                fault("%s is damaged: its first record cannot be read", database_path(database));
    }
    VECTOR_FREE(bytes);
    return sound;
}

static bool restore_callouts_of(Database *database, Decoder *decoder, uint32_t slot, Buffer *bytes)
{
    if (slot == 0 || slot >= slot_capacity || !(PEEK(lives[slot].word) & LIFE_ALIVE)) {
        return fault("%s is damaged: it has callouts for no object", database_path(database));
    }
    decoder_aim(decoder, slot);
    atomic_fetch_or(&objects[slot].state, STATE_HAS_CALLOUTS);
    bool sound = database_get(database, RECORD_CALLOUTS, slot, bytes) &&
                 (!callouts_are_joined(bytes) || swap_read(database, decoder)) &&
                 (callouts_decode(decoder, bytes) ||
                  fault("%s is damaged: a record cannot be read", database_path(database)));
    return sound || swap_blame("the callouts of ", slot);
}

static bool restore_callouts(Database *database, uint64_t expected)
{
    IdList slots = {0};
    Buffer bytes = {0};
    Decoder decoder = {.pool = tasks[0]->vm.pool};
    bool sound = database_list(database, RECORD_CALLOUTS, &slots) &&
                 (slots.count == expected ||
                  fault("%s is damaged: it has the callouts of %zu objects, not %llu",
                        database_path(database), slots.count, (unsigned long long)expected));
    for (size_t i = 0; sound && i < slots.count; i++) {
        sound = restore_callouts_of(database, &decoder, slots.items[i], &bytes);
    }
    VECTOR_FREE(decoder.numbered);
    VECTOR_FREE(bytes);
    VECTOR_FREE(slots);
    return sound;
}

static uint64_t round_up(uint64_t number, uint64_t step)
{
    return (number + step - 1) / step * step;
}

/* Each executor goes on from where the furthest had come, and keeps its own remainder. */
static void restore_counters(const World *world)
{
    for (uint32_t i = 0; i < executor_count; i++) {
        tasks[i]->vm.next_serial += round_up(world->next_serial, SERIAL_STEP);
        tasks[i]->next_handle += round_up(world->next_handle, 2 * (uint64_t)executor_count);
    }
    callouts_set_clock((int64_t)world->clock);
}

static bool fits_the_table(Database *database, uint64_t extent, bool fits)
{
    return fits || fault("%s needs `objects` to be at least %llu", database_path(database),
                         (unsigned long long)extent - 1);
}

bool world_restore(Database *database, const World *world)
{
    uint32_t extent = (uint32_t)world->extent;
    if ((world->typechecking >= 2) != (vm_settings.typechecking >= 2)) {
        return fault("%s was made with `typechecking` %d, whose nil differs from that of level %d",
                     database_path(database), (int)world->typechecking, vm_settings.typechecking);
    }
    restore_counters(world);
    if (!fits_the_table(database, extent, extent <= slot_capacity) ||
        !programs_restore(database, world->program_count) || !lives_restore(database, extent)) {
        return false;
    }
    int64_t used = objects_restore(extent);
    POKE(tasks[0]->object_count, used);
    return fits_the_table(database, extent, used >= 0) &&
           restore_callouts(database, world->callouts_count);
}
