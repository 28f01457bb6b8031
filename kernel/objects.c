/* The table's memory, and its free slots. There are as many slots as the `objects` setting allows.
 */
#include "kernel/objects.h"

#include "kernel/event.h"
#include "kernel/special.h"

enum {
    SLOT_BATCH = 32,
    /* A slot whose generations are used up is never used again. These make up for such ones. */
    SPARE_SLOTS = 1 << 20,
};

Life *lives;
Object *objects;
Program **programs;
uint32_t slot_capacity;

static Special *specials;

static struct {
    Lock lock;
    SlotCache free;
    _Atomic uint32_t extent;
    uint32_t limit; /* of the extent */
} stock;

void objects_init(uint32_t limit)
{
    slot_capacity = limit + 1 + SPARE_SLOTS;
    lives = memory_reserve(slot_capacity * sizeof *lives);
    objects = memory_reserve(slot_capacity * sizeof *objects);
    programs = memory_reserve(slot_capacity * sizeof(Program *));
    specials = memory_reserve(slot_capacity * sizeof *specials);
    POKE(lives[0].word, SYSTEM_OBJECT | LIFE_ALIVE);
    POKE(stock.extent, 1);
    stock.limit = limit + 1;
}

static bool is_worn_out(uint32_t slot)
{
    return PEEK(lives[slot].word) >> GENERATION_SHIFT == UINT32_MAX;
}

int64_t objects_restore(uint32_t extent)
{
    int64_t used = 0;
    for (uint32_t slot = extent; slot-- > 1;) {
        if ((PEEK(lives[slot].word) & LIFE_ALIVE) || programs[slot] != NULL) {
            used++;
        } else if (is_worn_out(slot)) {
            stock.limit += stock.limit < slot_capacity;
        } else {
            *VECTOR_ADD(stock.free) = slot;
        }
    }
    POKE(stock.extent, extent > 1 ? extent : 1);
    return extent <= stock.limit ? used : -1;
}

uint32_t objects_extent(void)
{
    return PEEK(stock.extent);
}

Special *special_of(ObjectId object)
{
    return &specials[slot_of(object)];
}

/* The lowest slot ends up last, where it is taken first. */
static NEVER_INLINE void refill(SlotCache *cache)
{
    lock_take(&stock.lock);
    while (cache->count < SLOT_BATCH && stock.free.count != 0) {
        *VECTOR_ADD(*cache) = stock.free.items[--stock.free.count];
    }
    if (cache->count == 0) {
        uint32_t first = PEEK(stock.extent);
        uint32_t end = stock.limit - first > SLOT_BATCH ? first + SLOT_BATCH : stock.limit;
        for (uint32_t slot = end; slot-- > first;) {
            *VECTOR_ADD(*cache) = slot;
        }
        POKE(stock.extent, end);
    }
    lock_release(&stock.lock);
}

uint32_t slots_take(SlotCache *cache)
{
    if (cache->count == 0) {
        refill(cache);
    }
    return cache->count != 0 ? cache->items[--cache->count] : 0;
}

static NEVER_INLINE void spill(SlotCache *cache, size_t kept)
{
    lock_take(&stock.lock);
    while (cache->count > kept) {
        *VECTOR_ADD(stock.free) = cache->items[--cache->count];
    }
    lock_release(&stock.lock);
}

void slots_give(SlotCache *cache, uint32_t slot)
{
    if (UNLIKELY(is_worn_out(slot))) {
        lock_take(&stock.lock);
        stock.limit += stock.limit < slot_capacity;
        lock_release(&stock.lock);
        return;
    }
    if (cache->count >= (size_t)4 * SLOT_BATCH) {
        spill(cache, (size_t)2 * SLOT_BATCH);
    }
    *VECTOR_ADD(*cache) = slot;
}

void slots_surrender(SlotCache *cache)
{
    spill(cache, 0);
}
