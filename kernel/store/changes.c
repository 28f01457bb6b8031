/* Lists and tables are striped by slot. A stripe's lock is the last that anybody takes. */
#include "kernel/store/changes.h"

#include "vm/host.h"

enum {
    SLOTS_IN_A_ROW = 32,
    STATE_OF_CUT = STATE_URGENT | STATE_KEEPS_POINTERS | STATE_KEEPS_LIFE | STATE_KEEPS_TIMERS,
};

typedef struct Stripe {
    _Alignas(CACHE_LINE) Lock lock;
    IdList changed, urgent;
    Table kept; /* from a place to what it held; from (slot, 1) and (slot, 2) into `timers` */
    TimerCopies timers; /* each object's in a row, newest first */
} Stripe;

ChangeSets change_sets = {.pending = CHANGED_ALL_SETS & ~CHANGED_ANY};

static uint32_t last_shift;
static Stripe stripes[CHANGE_STRIPES];
static Lock programs_lock;
static IdList changed_programs;
static _Alignas(CACHE_LINE) _Atomic uint64_t urgent_stripes;

static size_t stripe_index(uint32_t slot)
{
    return slot / SLOTS_IN_A_ROW % CHANGE_STRIPES;
}

static Stripe *lock_stripe(uint32_t slot)
{
    Stripe *stripe = &stripes[stripe_index(slot)];
    lock_take(&stripe->lock);
    return stripe;
}

/* Returns the state before. */
static uint32_t set_state(uint32_t slot, uint32_t bits)
{
    return atomic_fetch_or(&objects[slot].state, bits);
}

static void mark(Stripe *stripe, uint32_t slot, uint32_t changes)
{
    if (changes != 0 &&
        !(set_state(slot, changes << change_sets.shift) & CHANGED_ANY << change_sets.shift)) {
        *VECTOR_ADD(stripe->changed) = slot;
    }
}

void changes_mark(uint32_t slot, uint32_t changes)
{
    Stripe *stripe = lock_stripe(slot);
    mark(stripe, slot, changes);
    lock_release(&stripe->lock);
}

/* True the first time that a pending slot is asked to keep this. */
static bool starts_keeping(Stripe *stripe, uint32_t slot, uint32_t what)
{
    if (changes_pending(slot) == 0) {
        return false;
    }
    uint32_t before = set_state(slot, what | STATE_URGENT);
    if (!(before & STATE_URGENT)) {
        *VECTOR_ADD(stripe->urgent) = slot;
        atomic_fetch_or(&urgent_stripes, UINT64_C(1) << stripe_index(slot));
    }
    return !(before & what);
}

static uint64_t *kept(Stripe *stripe, const void *place)
{
    return &table_enter(&stripe->kept, (uintptr_t)place, 0)->number;
}

NEVER_INLINE void changes_note(uint32_t slot, uint32_t changes)
{
    Stripe *stripe = lock_stripe(slot);
    if (starts_keeping(stripe, slot, STATE_KEEPS_POINTERS)) {
        *kept(stripe, &objects[slot].variables) = (uintptr_t)PEEK(objects[slot].variables);
    }
    if ((changes & CHANGED_LIFE) && starts_keeping(stripe, slot, STATE_KEEPS_LIFE)) {
        *kept(stripe, &lives[slot].word) = PEEK(lives[slot].word);
        *kept(stripe, &lives[slot].master) = PEEK(lives[slot].master);
    }
    mark(stripe, slot, changes);
    lock_release(&stripe->lock);
}

static NEVER_INLINE void keep_pointer(uint32_t slot, const void *place, void *old)
{
    Stripe *stripe = lock_stripe(slot);
    if (changes_pending(slot) != 0 && *kept(stripe, place) == 0) {
        *kept(stripe, place) = (uintptr_t)old;
    }
    lock_release(&stripe->lock);
}

void host_replacing(uint32_t slot, const void *place, void *old)
{
    if (UNLIKELY(PEEK(objects[slot].state) & STATE_KEEPS_POINTERS)) {
        keep_pointer(slot, place, old);
    }
}

/* Those in a queue were copied with it. */
static void copy_timers(uint32_t slot, TimerCopies *copies)
{
    for (const Timer *timer = timers_of(slot); timer != NULL; timer = timer->next) {
        if (timer->place != 0) {
            memcpy(VECTOR_ADD(*copies), timer, sizeof *timer);
        }
    }
}

void changes_note_timers(uint32_t slot)
{
    if (LIKELY(!changes_matter(&objects[slot], CHANGED_CALLOUTS))) {
        return;
    }
    Stripe *stripe = lock_stripe(slot);
    if (starts_keeping(stripe, slot, STATE_KEEPS_TIMERS)) {
        table_enter(&stripe->kept, slot, 1)->number = stripe->timers.count;
        copy_timers(slot, &stripe->timers);
        table_enter(&stripe->kept, slot, 2)->number = stripe->timers.count;
    }
    mark(stripe, slot, CHANGED_CALLOUTS);
    lock_release(&stripe->lock);
}

void changes_note_program(uint32_t slot)
{
    static Table listed;
    lock_take(&programs_lock);
    if (changed_programs.count == 0) {
        table_clear(&listed);
    }
    if (table_enter(&listed, slot, 0)->number++ == 0) {
        *VECTOR_ADD(changed_programs) = slot;
    }
    lock_release(&programs_lock);
}

static void take_list(IdList *to, IdList *from)
{
    *to = *from;
    *from = (IdList){0};
}

static void stop_keeping(const IdList *slots)
{
    VECTOR_EACH (slot, *slots) {
        atomic_fetch_and(&objects[*slot].state, ~(uint32_t)STATE_OF_CUT);
    }
}

static void forget_kept(Stripe *stripe)
{
    stop_keeping(&stripe->urgent);
    table_free(&stripe->kept);
    VECTOR_FREE(stripe->urgent);
    VECTOR_FREE(stripe->timers);
}

void changes_cut(ChangeLists *lists, const IdList *taken)
{
    stop_keeping(taken);
    for (size_t i = 0; i < CHANGE_STRIPES; i++) {
        lock_take(&stripes[i].lock);
        forget_kept(&stripes[i]);
        take_list(&lists->slots[i], &stripes[i].changed);
    }
    last_shift = change_sets.shift;
    change_sets.shift = (last_shift + CHANGED_SET_BITS) % (3 * CHANGED_SET_BITS);
    change_sets.pending = CHANGED_ALL_SETS & ~(CHANGED_ANY << change_sets.shift);
    for (size_t i = 0; i < CHANGE_STRIPES; i++) {
        lock_release(&stripes[i].lock);
    }
    lock_take(&programs_lock);
    take_list(&lists->programs, &changed_programs);
    lock_release(&programs_lock);
}

void changes_add_pending(ChangeLists *lists, uint32_t slot)
{
    if (changes_pending(slot) == 0) {
        set_state(slot, CHANGED_CALLOUTS << last_shift);
        *VECTOR_ADD(lists->slots[stripe_index(slot)]) = slot;
    }
}

void changes_take_urgent(IdList *slots)
{
    for (uint64_t bits = atomic_exchange(&urgent_stripes, 0); bits != 0; bits &= bits - 1) {
        Stripe *stripe = &stripes[__builtin_ctzll(bits)];
        lock_take(&stripe->lock);
        VECTOR_EACH (slot, stripe->urgent) {
            *VECTOR_ADD(*slots) = *slot;
        }
        stripe->urgent.count = 0;
        lock_release(&stripe->lock);
    }
}

SlotAtCut changes_slot_at_cut(uint32_t slot)
{
    Stripe *stripe = lock_stripe(slot);
    SlotAtCut at_cut = {PEEK(lives[slot].word), PEEK(lives[slot].master),
                        atomic_load_explicit(&objects[slot].variables, memory_order_acquire)};
    if (PEEK(objects[slot].state) & STATE_KEEPS_LIFE) {
        at_cut.life = *kept(stripe, &lives[slot].word);
        at_cut.master = (uint32_t)*kept(stripe, &lives[slot].master);
    }
    if (PEEK(objects[slot].state) & STATE_KEEPS_POINTERS) {
        at_cut.variables =
            table_find(&stripe->kept, (uintptr_t)&objects[slot].variables, 0)->pointer;
    }
    lock_release(&stripe->lock);
    at_cut.life &= ~(uint64_t)WORD_MARK;
    return at_cut;
}

const void *changes_pointer_at_cut(uint32_t slot, const void *place, const void *now)
{
    if (PEEK(objects[slot].state) & STATE_KEEPS_POINTERS) {
        Stripe *stripe = lock_stripe(slot);
        const TableEntry *entry = table_find(&stripe->kept, (uintptr_t)place, 0);
        now = entry != NULL ? entry->pointer : now;
        lock_release(&stripe->lock);
    }
    return now;
}

void changes_timers_at_cut(uint32_t slot, TimerCopies *timers)
{
    size_t first = timers->count;
    timers_lock(timers_shard(slot));
    if (PEEK(objects[slot].state) & STATE_KEEPS_TIMERS) {
        Stripe *stripe = lock_stripe(slot);
        size_t end = table_find(&stripe->kept, slot, 2)->number;
        for (size_t i = table_find(&stripe->kept, slot, 1)->number; i < end; i++) {
            memcpy(VECTOR_ADD(*timers), &stripe->timers.items[i], sizeof(Timer));
        }
        lock_release(&stripe->lock);
    } else {
        copy_timers(slot, timers);
    }
    timers_unlock(timers_shard(slot));
    for (size_t last = timers->count; first + 1 < last--; first++) {
        Timer newer;
        memcpy(&newer, &timers->items[first], sizeof newer);
        memcpy(&timers->items[first], &timers->items[last], sizeof newer);
        memcpy(&timers->items[last], &newer, sizeof newer);
    }
}

void changes_settle(uint32_t slot, uint32_t state)
{
    Stripe *stripe = lock_stripe(slot);
    set_state(slot, state);
    uint32_t ended = change_sets.pending | STATE_OF_CUT | STATE_HAS_CALLOUTS;
    atomic_fetch_and(&objects[slot].state, ~ended | state);
    lock_release(&stripe->lock);
}

void changes_forget_cut(void)
{
    for (Stripe *stripe = stripes; stripe != stripes + CHANGE_STRIPES; stripe++) {
        lock_take(&stripe->lock);
        forget_kept(stripe);
        lock_release(&stripe->lock);
    }
}
