/*
 * A clock algorithm. The hand marks each object as idle, and drops those that it finds still so.
 *
 * Changed objects can leave only once they are written. So a checkpoint is asked for well below
 * the limit, and an executor that reaches the limit all the same waits for it.
 */
#include "kernel/store/swapper.h"

#include "kernel/gate.h"
#include "kernel/store/store.h"
#include "kernel/store/swap.h"

/* In sixteenths of the limit. */
enum {
    WHOLE = 16,
    HIGH_WATER = 14,
    LOW_WATER = 12,
};

static int64_t sixteenth;
static _Atomic int64_t threshold; /* the use at which the hand moves next */
static Lock hand_lock;
static uint32_t hand;

void swapper_init(int64_t limit)
{
    sixteenth = limit / WHOLE;
    POKE(threshold, HIGH_WATER * sixteenth);
}

static int64_t retired_size(const Pool *pool)
{
    return (int64_t)(pool->open.size + pool->sealed.size);
}

static int64_t in_use(const Task *task)
{
    return heaps_size() + (int64_t)(objects_extent() * (sizeof(Object) + sizeof(Life))) -
           retired_size(task->vm.pool);
}

/* One turn may only mark, so there are two. */
static void sweep(Task *task)
{
    Pool *pool = task->vm.pool;
    int64_t enough = retired_size(pool) + in_use(task) - LOW_WATER * sixteenth;
    for (uint64_t left = 2 * (uint64_t)objects_extent();
         left != 0 && retired_size(pool) < enough && gate_is_open(); left--) {
        hand = hand + 1 < objects_extent() ? hand + 1 : 0;
        Object *object = &objects[hand];
        if (PEEK(object->variables) != NULL &&
            (atomic_fetch_or(&object->state, STATE_IDLE) & STATE_IDLE)) {
            swap_out(task, hand);
        }
    }
    pool_reclaim(pool);
}

/* The executor ends if the gate is closed meanwhile. */
static void wait_outside(Executor *executor, void (*wait)(void))
{
    executor_step_out(executor);
    wait();
    if (!executor_step_in(executor)) {
        pthread_exit(NULL);
    }
}

static void nap(void)
{
    wait_a_little(UINT32_MAX);
}

/* Returns what is then in use. */
static int64_t make_room(Executor *executor)
{
    while (atomic_exchange(&hand_lock.held, true)) {
        wait_outside(executor, nap);
    }
    sweep(&executor->task);
    lock_release(&hand_lock);
    return in_use(&executor->task);
}

void swapper_keep_limit(Executor *executor)
{
    if (LIKELY(in_use(&executor->task) < PEEK(threshold))) {
        return;
    }
    int64_t used = make_room(executor);
    if (used > WHOLE * sixteenth) {
        wait_outside(executor, store_await_checkpoint);
        used = make_room(executor);
    } else if (used > LOW_WATER * sixteenth) {
        store_hasten_checkpoint();
    }
    /* What cannot leave is not looked at again before more has come. */
    POKE(threshold,
         used + sixteenth > HIGH_WATER * sixteenth ? used + sixteenth : HIGH_WATER * sixteenth);
}

typedef struct Dropping {
    Event event;
    Task *task;
} Dropping;

static void start_dropping(Vm *vm, Event *event)
{
    ((Dropping *)event)->task = task_of(vm);
}

static void drop_all(Event *event, bool ran)
{
    Task *task = ((Dropping *)event)->task;
    for (uint32_t slot = 1; ran && task != NULL && slot < objects_extent(); slot++) {
        gate_allow_pause();
        if (PEEK(objects[slot].variables) != NULL) {
            swap_out(task, slot);
        }
    }
    free(event);
}

void swapper_drop_all(void)
{
    Dropping *dropping = memory_alloc(sizeof *dropping);
    *dropping = (Dropping){.event = {start_dropping, drop_all}};
    event_post(SYSTEM_OBJECT, &dropping->event);
}
