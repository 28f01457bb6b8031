/* Writes and reads the pages of lives. All zeroes is a slot that has never been used. */
#include "kernel/store/lives.h"

#include "kernel/master.h"

#include <endian.h>

enum {
    PAGE_LIVES = 1024,
    STORED_ALIVE = 1 << 0,
    STORED_CLONE = 1 << 1,
    STORED_CREATED = 1 << 2,
    STORED_TOUCHED = 1 << 3,
};

typedef struct __attribute__((packed)) StoredLife {
    uint32_t generation, master; /* little-endian */
    uint8_t flags;
} StoredLife;

static const size_t page_size = PAGE_LIVES * sizeof(StoredLife);

static uint32_t page_count(uint32_t extent)
{
    return (uint32_t)(((uint64_t)extent + PAGE_LIVES - 1) / PAGE_LIVES);
}

static StoredLife pack(const LifeChange *life)
{
    bool alive = life->word & LIFE_ALIVE;
    return (StoredLife){
        .generation = htole32((uint32_t)(life->word >> GENERATION_SHIFT)),
        .master = htole32(alive ? life->master : 0),
        .flags = alive * STORED_ALIVE | (life->word & LIFE_CLONE ? STORED_CLONE : 0) |
                 (life->word & LIFE_CREATED ? STORED_CREATED : 0) |
                 (life->word & LIFE_TOUCHED ? STORED_TOUCHED : 0),
    };
}

static uint64_t unpack(StoredLife life)
{
    return (uint64_t)le32toh(life.generation) << GENERATION_SHIFT |
           (life.flags & STORED_ALIVE ? LIFE_ALIVE : 0) |
           (life.flags & STORED_CLONE ? LIFE_CLONE : 0) |
           (life.flags & STORED_CREATED ? LIFE_CREATED : 0) |
           (life.flags & STORED_TOUCHED ? LIFE_TOUCHED : 0);
}

static bool read_page(Database *database, uint32_t page, Buffer *bytes)
{
    return database_get(database, RECORD_LIVES, page, bytes) &&
           (bytes->count == page_size ||
            fault("%s is damaged: page %u of its lives has a wrong size", database_path(database),
                  page));
}

static int compare_slots(const void *first, const void *second)
{
    const LifeChange *left = first;
    const LifeChange *right = second;
    return (left->slot != right->slot ? left->slot < right->slot : left->order < right->order) ? -1
                                                                                               : 1;
}

bool lives_store(Database *database, LifeChanges *changes, uint32_t *extent)
{
    if (changes->count == 0) {
        return true;
    }
    qsort(changes->items, changes->count, sizeof *changes->items, compare_slots);
    uint32_t stored = page_count(*extent);
    *extent = VECTOR_LAST(*changes).slot >= *extent ? VECTOR_LAST(*changes).slot + 1 : *extent;
    Buffer bytes = {0};
    VECTOR_RESERVE(bytes, page_size);
    bool done = true;
    for (size_t next = 0, page = 0; done && next < changes->count; page++) {
        if (page >= stored) {
            memset(bytes.items, 0, page_size);
        } else if (changes->items[next].slot / PAGE_LIVES != page) {
            continue;
        } else {
            done = read_page(database, page, &bytes);
        }
        for (; done && next < changes->count && changes->items[next].slot / PAGE_LIVES == page;
             next++) {
            ((StoredLife *)bytes.items)[changes->items[next].slot % PAGE_LIVES] =
                pack(&changes->items[next]);
        }
        done = done && database_put(database, RECORD_LIVES, page, bytes.items, page_size);
    }
    VECTOR_FREE(bytes);
    return done;
}

/* A master's slot is alive exactly if its record says so, and a clone's holds no program. */
static bool agrees_with_programs(uint32_t slot, uint64_t word, uint32_t master)
{
    const Program *own = word & LIFE_CLONE ? NULL : programs[slot];
    if (!(word & LIFE_ALIVE)) {
        return life_id(word, 0) == word && (own == NULL || own->master->destructed);
    }
    if (word & LIFE_CLONE) {
        return programs[slot] == NULL && master < slot_capacity && programs[master] != NULL;
    }
    return master == slot && own != NULL && !own->master->destructed &&
           own->master->id == life_id(word, slot);
}

static bool restore_life(uint32_t slot, StoredLife stored, uint32_t home)
{
    uint64_t word = unpack(stored);
    uint32_t master = word & LIFE_ALIVE ? le32toh(stored.master) : slot;
    if (!agrees_with_programs(slot, word, master)) {
        return false;
    }
    POKE(lives[slot].word, word);
    POKE(lives[slot].master, master);
    POKE(lives[slot].home, home);
    if (word & LIFE_CLONE) {
        tasks[0]->clone_counts[master]++;
    }
    return true;
}

bool lives_restore(Database *database, uint32_t extent)
{
    Buffer bytes = {0};
    bool sound = true;
    for (uint32_t slot = 1, home = 0; sound && slot < extent; slot++) {
        home = home + 1 < executor_count ? home + 1 : 0;
        sound = ((slot != 1 && slot % PAGE_LIVES != 0) ||
                 read_page(database, slot / PAGE_LIVES, &bytes)) &&
                (restore_life(slot, ((StoredLife *)bytes.items)[slot % PAGE_LIVES], home) ||
                 fault("%s is damaged: object %u does not fit its program", database_path(database),
                       slot));
    }
    VECTOR_FREE(bytes);
    return sound;
}
