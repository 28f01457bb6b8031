/* Takes cuts, and ends them. */
#include "kernel/store/cut.h"

#include "kernel/connection.h"
#include "kernel/outbox.h"
#include "kernel/queue.h"
#include "kernel/server.h"
#include "kernel/store/callouts.h"
#include "kernel/store/programs.h"
#include "vm/host.h"

#include <sys/random.h>

Pool *cut_pool;

void cut_init(void)
{
    cut_pool = pool_create();
}

/* A removal that has not committed is ignored, and the callout of a paused task has yet to run. */
static void copy_due(Cut *cut, Batch *batch)
{
    VECTOR_EACH (entry, batch->callouts) {
        ObjectId target = PEEK(entry->target);
        if (target == 0 || entry->kind == CALLOUT_EVENT || host_is_gone(target) ||
            (entry->kind == CALLOUT_TIMER && entry->timer->cancelled)) {
            continue;
        }
        Timer *copy = memset(VECTOR_ADD(cut->due), 0, sizeof *copy);
        memcpy(copy, callout_behind(entry),
               entry->kind == CALLOUT_TIMER ? sizeof *copy : sizeof *entry);
        copy->due = 0;
        copy->place = (uint32_t)cut->due.count;
        changes_add_pending(&cut->changed[cut->takes], slot_of(target));
    }
}

static void note_connected(ObjectId object, void *world)
{
    *VECTOR_ADD(((World *)world)->connected) = object;
}

static void describe_world(World *world)
{
    if (getrandom(&world->cut, sizeof world->cut, 0) != sizeof world->cut) {
        world->cut = (uint64_t)clock_now();
    }
    world->typechecking = (uint64_t)vm_settings.typechecking;
    world->start_time = (uint64_t)server_start_time;
    world->uptime = (uint64_t)server_uptime();
    world->clock = (uint64_t)callouts_clock();
    for (uint32_t i = 0; i < executor_count; i++) {
        const Task *task = tasks[i];
        world->next_serial =
            task->vm.next_serial > world->next_serial ? task->vm.next_serial : world->next_serial;
        world->next_handle =
            task->next_handle > world->next_handle ? task->next_handle : world->next_handle;
    }
    connections_each(note_connected, world);
    connections_each_lost(note_connected, world);
}

static void take(Cut *cut)
{
    ChangeLists *changed = &cut->changed[cut->takes];
    cut->taken_at = clock_now();
    cut->due.count = cut->world.connected.count = 0;
    timers_lock_all();
    changes_cut(changed, &cut->urgent);
    for (Queue *queue = queues; queue != queues + executor_count; queue++) {
        lock_take(&queue->lock);
        copy_due(cut, &queue->running);
        copy_due(cut, &queue->inbox);
        lock_release(&queue->lock);
    }
    timers_unlock_all();
    VECTOR_EACH (slot, changed->programs) {
        CutProgram *program = VECTOR_ADD(cut->programs);
        *program = (CutProgram){.slot = *slot, .program = programs[*slot]};
        if (program->program != NULL) {
            programs_encode_head(program->program, &program->head);
        }
    }
    describe_world(&cut->world);
    cut->urgent.count = 0;
    cut->takes++;
}

Cut *cut_take(void)
{
    Cut *cut = memory_zeroed(1, sizeof *cut);
    pthread_mutex_init(&cut->lock, NULL);
    pool_return(cut_pool);
    take(cut);
    cut->is_open = true;
    return cut;
}

bool cut_retake(Cut *cut)
{
    atomic_store(&cut->is_wanted, true);
    pthread_mutex_lock(&cut->lock);
    bool is_open = cut->is_open;
    if (is_open) {
        take(cut);
    }
    atomic_store(&cut->is_wanted, false);
    pthread_mutex_unlock(&cut->lock);
    return is_open;
}

void cut_each_slot(const Cut *cut, void (*visit)(uint32_t slot, void *data), void *data)
{
    for (const ChangeLists *lists = cut->changed; lists != cut->changed + cut->takes; lists++) {
        for (size_t i = 0; i < CHANGE_STRIPES; i++) {
            VECTOR_EACH (slot, lists->slots[i]) {
                visit(*slot, data);
            }
        }
    }
}

void cut_close(Cut *cut)
{
    cut->is_open = false;
    changes_forget_cut();
    pool_leave(cut_pool);
}

static void drop_slot(uint32_t slot, void *data)
{
    (void)data;
    changes_settle(slot, STATE_UNCOMMITTED);
}

void cut_drop(Cut *cut)
{
    pthread_mutex_lock(&cut->lock);
    cut_each_slot(cut, drop_slot, NULL);
    cut_close(cut);
    pthread_mutex_unlock(&cut->lock);
}

static void end_slot(uint32_t slot, void *committed)
{
    if (!*(bool *)committed) {
        changes_mark(slot, CHANGED_ANY);
        atomic_fetch_or(&objects[slot].state, STATE_HAS_CALLOUTS);
    }
    atomic_fetch_and(&objects[slot].state, ~(uint32_t)STATE_UNCOMMITTED);
}

void cut_end(Cut *cut, bool committed)
{
    cut_each_slot(cut, end_slot, &committed);
    VECTOR_EACH (program, cut->programs) {
        if (!committed) {
            changes_note_program(program->slot);
        }
        VECTOR_FREE(program->head);
    }
    for (ChangeLists *lists = cut->changed; lists != cut->changed + cut->takes; lists++) {
        for (size_t i = 0; i < CHANGE_STRIPES; i++) {
            VECTOR_FREE(lists->slots[i]);
        }
        VECTOR_FREE(lists->programs);
    }
    VECTOR_FREE(cut->programs);
    VECTOR_FREE(cut->due);
    VECTOR_FREE(cut->urgent);
    VECTOR_FREE(cut->lives);
    VECTOR_FREE(cut->world.connected);
    pthread_mutex_destroy(&cut->lock);
    free(cut);
}
