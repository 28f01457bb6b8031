/*
 * Each shard has a heap by due time and a hash table by handle, and each object a list. The event
 * loop has one alarm, for the earliest timer of all.
 */
#include "kernel/timers.h"

#include "kernel/credits.h"
#include "kernel/queue.h"
#include "kernel/store/changes.h"
#include "net/loop.h"

#include <time.h>

enum {
    SLOTS_IN_A_ROW =
        32, /* an executor takes slots in such runs, and so mostly has its own shards */
    SHARDS_FOR_EACH_EXECUTOR = 8,
    HEAP_ARITY = 4,
    MOST_FIRED_AT_ONCE = 1024,
    FIRST_BUCKETS = 64,
};

typedef struct Alarmed {
    int64_t due;
    uint64_t sequence; /* equal times fall due in the order of their commits */
    Timer *timer;
} Alarmed;

typedef struct Shard {
    _Alignas(CACHE_LINE) Lock lock;
    VECTOR(Alarmed) heap;
    uint64_t sequence;
    Timer **buckets;
    size_t bucket_count, count;
    _Atomic int64_t long_count;
} Shard;

typedef struct TimerList {
    Timer *first;
    Timer *summand;
} TimerList;

static Shard shards[MAX_SHARDS];
static uint32_t shard_count;
static TimerList *lists;
static Alarm *alarm;
static int64_t clock_offset;

/* When the alarm will fire. It is raised only under the locks of all shards. */
static _Atomic int64_t alarm_due = INT64_MAX;

int64_t timers_now(void)
{
    return (clock_now() + clock_offset) / MILLISECOND;
}

uint32_t timers_shard(uint32_t slot)
{
    return slot / SLOTS_IN_A_ROW & (shard_count - 1);
}

static Shard *shard_of(const Timer *timer)
{
    return &shards[timers_shard(slot_of(PEEK(timer->callout.target)))];
}

static TimerList *list_of(const Timer *timer)
{
    return &lists[slot_of(PEEK(timer->callout.target))];
}

void timers_lock(uint32_t shard)
{
    lock_take(&shards[shard].lock);
}

void timers_unlock(uint32_t shard)
{
    lock_release(&shards[shard].lock);
}

void timers_lock_all(void)
{
    for (uint32_t i = 0; i < shard_count; i++) {
        timers_lock(i);
    }
}

void timers_unlock_all(void)
{
    for (uint32_t i = 0; i < shard_count; i++) {
        timers_unlock(i);
    }
}

static void note_change(const Timer *timer)
{
    changes_note_timers(slot_of(PEEK(timer->callout.target)));
}

static bool is_earlier(const Alarmed *left, const Alarmed *right)
{
    return left->due != right->due ? left->due < right->due : left->sequence < right->sequence;
}

static void heap_set(Shard *shard, size_t index, Alarmed item)
{
    shard->heap.items[index] = item;
    item.timer->place = (uint32_t)index + 1;
}

/* Puts an item in the hole at `index`, or above or below it. */
static void heap_settle(Shard *shard, size_t index, Alarmed item)
{
    Alarmed *items = shard->heap.items;
    while (index != 0 && is_earlier(&item, &items[(index - 1) / HEAP_ARITY])) {
        heap_set(shard, index, items[(index - 1) / HEAP_ARITY]);
        index = (index - 1) / HEAP_ARITY;
    }
    for (size_t first; (first = index * HEAP_ARITY + 1) < shard->heap.count;) {
        size_t least = first;
        for (size_t child = first + 1; child < first + HEAP_ARITY && child < shard->heap.count;
             child++) {
            least = is_earlier(&items[child], &items[least]) ? child : least;
        }
        if (!is_earlier(&items[least], &item)) {
            break;
        }
        heap_set(shard, index, items[least]);
        index = least;
    }
    heap_set(shard, index, item);
}

static void heap_remove(Shard *shard, Timer *timer)
{
    Alarmed last = shard->heap.items[--shard->heap.count];
    if (last.timer != timer) {
        heap_settle(shard, timer->place - 1, last);
    }
    timer->place = 0;
}

static Timer **bucket_of(const Shard *shard, uint64_t handle)
{
    return &shard->buckets[table_mix(handle) & (shard->bucket_count - 1)];
}

static void hash_add(Shard *shard, Timer *timer)
{
    Timer **bucket = bucket_of(shard, timer->callout.handle);
    timer->same_bucket = *bucket;
    *bucket = timer;
}

static void hash_grow(Shard *shard)
{
    Timer **old = shard->buckets;
    size_t old_count = shard->bucket_count;
    shard->bucket_count = old_count != 0 ? 2 * old_count : FIRST_BUCKETS;
    shard->buckets = memory_zeroed(shard->bucket_count, sizeof(Timer *));
    for (size_t i = 0; i < old_count; i++) {
        for (Timer *timer = old[i], *next; timer != NULL; timer = next) {
            next = timer->same_bucket;
            hash_add(shard, timer);
        }
    }
    free(old);
}

static void link_timer(Shard *shard, Timer *timer)
{
    TimerList *list = list_of(timer);
    timer->next = list->first;
    timer->link = &list->first;
    if (timer->next != NULL) {
        timer->next->link = &timer->next;
    }
    list->first = timer;
    if (timer->is_summand) {
        list->summand = timer;
    }
    if (shard->count++ == shard->bucket_count) {
        hash_grow(shard);
    }
    hash_add(shard, timer);
    BUMP(shard->long_count, timer->is_long);
}

static void unlink_timer(Task *task, Timer *timer, Object *target)
{
    Shard *shard = shard_of(timer);
    note_change(timer);
    *timer->link = timer->next;
    if (timer->next != NULL) {
        timer->next->link = timer->link;
    }
    if (list_of(timer)->summand == timer) {
        list_of(timer)->summand = NULL;
    }
    Timer **link = bucket_of(shard, timer->callout.handle);
    while (*link != timer) {
        link = &(*link)->same_bucket;
    }
    *link = timer->same_bucket;
    shard->count--;
    BUMP(shard->long_count, -(int64_t)timer->is_long);
    callout_release(task->vm.pool, &timer->callout, target);
    timer->cancelled = true;
}

static void set_alarm(int64_t due)
{
    int64_t set = PEEK(alarm_due);
    while (due < set) {
        if (atomic_compare_exchange_weak(&alarm_due, &set, due)) {
            int64_t delay = due - timers_now();
            alarm_set(alarm, delay > 0 ? (uint64_t)delay : 0);
            return;
        }
    }
}

bool timers_add(Task *task, Timer *timer)
{
    Timer *pending = timer->is_summand ? list_of(timer)->summand : NULL;
    note_change(timer);
    if (pending != NULL) {
        const Claim *claim = task_find_claim(task, slot_of(PEEK(timer->callout.target)));
        pending->sum += timer->sum;
        callout_release(task->vm.pool, &timer->callout, claim != NULL ? claim->object : NULL);
        pool_free(task->vm.pool, timer, sizeof *timer);
        credits_give(task, 1);
        return false;
    }
    Shard *shard = shard_of(timer);
    link_timer(shard, timer);
    if (timer->due == 0) {
        return true;
    }
    VECTOR_RESERVE(shard->heap, 1);
    heap_settle(shard, shard->heap.count++, (Alarmed){timer->due, shard->sequence++, timer});
    set_alarm(timer->due);
    return false;
}

Timer *timers_find(ObjectId target, uint64_t handle)
{
    const Shard *shard = &shards[timers_shard(slot_of(target))];
    Timer *timer = shard->count != 0 ? *bucket_of(shard, handle) : NULL;
    while (timer != NULL &&
           (timer->callout.handle != handle || PEEK(timer->callout.target) != target)) {
        timer = timer->same_bucket;
    }
    return timer;
}

Timer *timers_of(uint32_t slot)
{
    return lists[slot].first;
}

Timer *timers_summand(uint32_t slot)
{
    return lists[slot].summand;
}

void timers_close_summand(uint32_t slot)
{
    lists[slot].summand = NULL;
}

NEVER_INLINE void timers_remove(Task *task, Timer *timer, Object *target)
{
    unlink_timer(task, timer, target);
    if (timer->place != 0) {
        heap_remove(shard_of(timer), timer);
        pool_retire(task->vm.pool, timer, sizeof *timer);
    }
}

void timers_start_summand(Timer *timer)
{
    lock_take(&shard_of(timer)->lock);
    list_of(timer)->summand = NULL;
    lock_release(&shard_of(timer)->lock);
}

void timers_restore_summand(Task *task, Timer *timer)
{
    lock_take(&shard_of(timer)->lock);
    Timer *later = list_of(timer)->summand;
    if (later != NULL) {
        timer->sum += later->sum;
        timers_remove(task, later, &objects[slot_of(PEEK(timer->callout.target))]);
        credits_give(task, 1);
    }
    list_of(timer)->summand = timer;
    lock_release(&shard_of(timer)->lock);
}

void timers_finish(Task *task, Timer *timer, Object *target)
{
    lock_take(&shard_of(timer)->lock);
    if (!timer->cancelled) {
        unlink_timer(task, timer, target);
        credits_give(task, target == NULL && !timer->callout.removed);
    }
    lock_release(&shard_of(timer)->lock);
    pool_retire(task->vm.pool, timer, sizeof *timer);
}

/* A sender validates under this lock, so it has either added its timer or will find us dead. */
void timers_cancel_all(Task *task, uint32_t slot)
{
    timers_lock(timers_shard(slot));
    while (lists[slot].first != NULL) {
        credits_give(task, !lists[slot].first->callout.removed);
        timers_remove(task, lists[slot].first, NULL);
    }
    timers_unlock(timers_shard(slot));
}

int64_t timers_count_long(void)
{
    int64_t count = 0;
    for (uint32_t i = 0; i < shard_count; i++) {
        count += PEEK(shards[i].long_count);
    }
    return count;
}

static Shard *earliest_shard(void)
{
    Shard *earliest = NULL;
    for (Shard *shard = shards; shard != shards + shard_count; shard++) {
        if (shard->heap.count != 0 &&
            (earliest == NULL || shard->heap.items[0].due < earliest->heap.items[0].due)) {
            earliest = shard;
        }
    }
    return earliest;
}

static void fire_shard(Shard *shard, int64_t now)
{
    for (int fired = 0;
         fired < MOST_FIRED_AT_ONCE && shard->heap.count != 0 && shard->heap.items[0].due <= now;
         fired++) {
        Timer *timer = shard->heap.items[0].timer;
        ObjectId target = PEEK(timer->callout.target);
        note_change(timer);
        heap_remove(shard, timer);
        Queue *queue = queue_lock_home(slot_of(target));
        queue_append(queue, &(Callout){.target = target, .kind = CALLOUT_TIMER, .timer = timer});
        queue_unlock(queue);
    }
}

/* On the event loop. One executor has one shard, and so DGD's order across objects. */
static void fire(void *data)
{
    (void)data;
    int64_t now = timers_now();
    for (uint32_t i = 0; i < shard_count; i++) {
        timers_lock(i);
        fire_shard(&shards[i], now);
        timers_unlock(i);
    }
    timers_lock_all();
    const Shard *earliest = earliest_shard();
    POKE(alarm_due, INT64_MAX);
    if (earliest != NULL) {
        set_alarm(earliest->heap.items[0].due);
    }
    timers_unlock_all();
}

void timers_init(void)
{
    struct timespec wall;
    clock_gettime(CLOCK_REALTIME, &wall);
    clock_offset = wall.tv_sec * SECOND + wall.tv_nsec - clock_now();
    shard_count = 1;
    while (executor_count > 1 && shard_count < MAX_SHARDS &&
           shard_count < SHARDS_FOR_EACH_EXECUTOR * executor_count) {
        shard_count *= 2;
    }
    lists = memory_reserve(slot_capacity * sizeof *lists);
    alarm = alarm_create(fire, NULL);
}
