/*
 * An executor's loop: claim the target of the next callout, run it, commit.
 *
 * A task that loses is tried again at once, and after some losses as the irrevocable task. If its
 * target is busy, or the token is, that object's callouts are skipped until the next batch, so one
 * long task does not hold up the objects that queue behind it.
 */
#include "kernel/executor.h"

#include "kernel/credits.h"
#include "kernel/gate.h"
#include "kernel/insight/conflicts.h"
#include "kernel/insight/profile.h"
#include "kernel/outbox.h"
#include "kernel/pending.h"
#include "kernel/requests.h"
#include "kernel/server.h"
#include "kernel/store/swap.h"
#include "kernel/store/swapper.h"
#include "kernel/summand.h"
#include "kernel/token.h"
#include "vm/call.h"
#include "vm/machine.h"

#include <unistd.h>

enum {
    STACK_SIZE = 64 * 1024 * 1024,
    CHECK_IN_INTERVAL = 64,     /* tasks */
    PREFETCH_DISTANCE = 6,      /* callouts */
    BUSY_ROUNDS = 40,           /* of waiting for a claimed object */
    MOST_FAILURES = 24,         /* before a task is made irrevocable */
    TICKS_FOR_A_FAILURE = 2000, /* a long task's loss counts as several */
    /* Callout.failures has the mode that is needed above the count. */
    NEEDS_SHIFT = 6,
};

NEVER_INLINE void executor_step_out(Executor *executor)
{
    pool_reclaim(executor->task.vm.pool);
    pool_leave(executor->task.vm.pool);
    gate_leave();
}

NEVER_INLINE bool executor_step_in(Executor *executor)
{
    if (!gate_enter()) {
        return false;
    }
    pool_return(executor->task.vm.pool);
    return true;
}

static NEVER_INLINE void check_in(Executor *executor)
{
    Vm *vm = &executor->task.vm;
    executor->until_check_in = CHECK_IN_INTERVAL;
    pool_announce(vm->pool);
    pool_confirm(vm->pool);
    if (executor_count == 1 || vm->pool->open.size >= POOL_RETIRED_BYTES / 4) {
        pool_reclaim_some(vm->pool);
    }
    credits_trim(&executor->task);
    POKE(executor->counts.ticks, vm->ticks_used);
    if (server_config->memory_limit != 0) {
        executor->until_check_in = 1;
        swapper_keep_limit(executor);
    }
}

static uint64_t *skip_word(Executor *executor, ObjectId target, uint64_t *bit)
{
    *bit = UINT64_C(1) << slot_of(target) % 64;
    return &executor->skipped[slot_of(target) % SKIP_FILTER_BITS / 64];
}

static bool is_skipped(Executor *executor, ObjectId target)
{
    uint64_t bit;
    return *skip_word(executor, target, &bit) & bit;
}

/* Gives up the token and opens the gate, whichever the task had. */
static NEVER_INLINE void drop_privileges(Task *task)
{
    if (task->mode == MODE_SOLO) {
        requests_carry_out();
        gate_reopen();
    }
    if (token_is_held(task)) {
        token_release();
    }
    task->mode = MODE_OPTIMISTIC;
}

static void advance(Executor *executor)
{
    executor->failures = 0;
    executor->task.needs = MODE_OPTIMISTIC;
    BUMP(executor->queue->head, 1);
}

static COLD void pass_over(Executor *executor)
{
    drop_privileges(&executor->task);
    executor->discards = false;
    advance(executor);
}

static COLD void skip(Executor *executor, ObjectId target)
{
    uint64_t bit;
    *skip_word(executor, target, &bit) |= bit;
    executor->has_skipped = true;
    POKE(executor->queue->skipped, true);
    uint32_t failures = executor->failures < MOST_FAILURES ? executor->failures + 1 : MOST_FAILURES;
    lock_take(&executor->queue->lock);
    executor->entry->failures = (uint8_t)(failures | executor->task.needs << NEEDS_SHIFT);
    lock_release(&executor->queue->lock);
    pass_over(executor);
}

/* Starts a task in a created object, which it has claimed, with the arguments on the stack. */
static void call_directly(Task *task, ObjectId self, const Symbol *symbol, uint32_t count)
{
    Vm *vm = &task->vm;
    Claim *claim = task->claims.items;
    const Program *program = program_in(slot_of(self));
    Acquaintance *known = object_introduce(vm, self, program, true);
    const Body *variables = PEEK(claim->object->variables);
    if (LIKELY(variables != NULL && variables_layout(variables->items + 1) == program->layout)) {
        known->readable = variables->items + 1;
        swap_note_use(claim->object);
    }
    conflicts_sign(claim, symbol->target.function);
    vm->frame->top = vm->stack + count;
    call_pushed(vm, value_object(self), &symbol->target, vm->stack, count);
}

static bool is_ready(ObjectId object)
{
    return (PEEK(lives[slot_of(object)].word) & (LIFE_CREATED | LIFE_TOUCHED)) == LIFE_CREATED;
}

static NEVER_INLINE void run_callout(Executor *executor, Callout *callout)
{
    Task *task = &executor->task;
    Vm *vm = &task->vm;
    ObjectId self = PEEK(callout->target);
    CalloutCall call;
    callout_adopt(callout, task->claims.items[0].object);
    callout_decode(callout, NULL, &call);
    if (executor->summand != NULL) {
        Value *args = vm_push(vm, value_float(executor->summand->sum + 0.0));
        for (uint32_t i = 0; i < call.count; i++) {
            vm_push(vm, call.args[i]);
        }
        call.args = args;
        call.count++;
    }
    if (!is_ready(self) || executor->summand != NULL) {
        vm_call(vm, value_object(self), call.function, call.args, (int)call.count, NULL);
        return;
    }
    const Symbol *symbol = program_find(program_in(slot_of(self)), call.function);
    if (symbol != NULL) {
        limits_need_stack(vm, vm->stack + call.count);
        values_copy(vm->stack, call.args, call.count);
        call_directly(task, self, symbol, call.count);
    }
}

static NEVER_INLINE void run_unusual(Executor *executor)
{
    Task *task = &executor->task;
    Callout *entry = executor->entry;
    if (entry->kind == CALLOUT_EVENT) {
        task->running_handle = 0;
        if (!executor->discards) {
            entry->event->run(&task->vm, entry->event);
        }
        return;
    }
    credits_give(task, 1);
    task->running_handle = callout_behind(entry)->handle;
    if (entry->kind == CALLOUT_TIMER && entry->timer->is_summand) {
        /* No claim keeps others from adding to it. */
        if (task->mode == MODE_IRREVOCABLE) {
            task_make_solo(&task->vm);
        }
        executor->summand = entry->timer;
        summand_start(task, entry->timer);
    }
    if (!executor->discards) {
        run_callout(executor, callout_behind(entry));
    }
}

/* A callout gives its credit back as it starts. */
static void run(Executor *executor, const Callout *entry, ObjectId target)
{
    Task *task = &executor->task;
    executor->started_at = task->vm.ticks_used;
    conflicts_begin_task(task);
    if (UNLIKELY(entry->kind != CALLOUT_INLINE || executor->discards || !is_ready(target))) {
        run_unusual(executor);
        return;
    }
    credits_give(task, 1);
    task->running_handle = entry->handle;
    const Symbol *symbol = program_find_name(program_in(slot_of(target)), entry->function);
    if (LIKELY(symbol != NULL)) {
        callout_unpack(entry, task->vm.stack);
        call_directly(task, target, symbol, entry->inline_count);
    }
}

static NEVER_INLINE void finish_unusual(Executor *executor)
{
    Task *task = &executor->task;
    Callout *entry = executor->entry;
    ObjectId target = PEEK(entry->target);
    Object *object = host_is_gone(target) ? NULL : task->claims.items[0].object;
    Event *event = entry->kind == CALLOUT_EVENT ? entry->event : NULL;
    if (entry->kind == CALLOUT_TIMER) {
        /* Destructing its own object has cancelled this timer too, with a credit too many. */
        credits_give(task, -(int64_t)(object == NULL));
        timers_finish(task, entry->timer, object);
    } else {
        callout_release(task->vm.pool, entry, object);
    }
    POKE(entry->target, 0);
    task_end(task);
    BUMP(executor->counts.irrevocable, task->mode == MODE_IRREVOCABLE);
    BUMP(executor->counts.solo, task->mode == MODE_SOLO);
    conflicts_note_commit(task);
    executor->summand = NULL;
    pass_over(executor);
    if (event != NULL && event->finish != NULL) {
        event->finish(event, true);
    }
}

static void commit(Executor *executor)
{
    Task *task = &executor->task;
    task_commit(task);
    if (UNLIKELY(task->claims.count >= AFFINITY_CLAIMS)) {
        affinity_note(&executor->leavers, task);
    }
    if (LIKELY(executor->entry->kind == CALLOUT_INLINE && task->mode == MODE_OPTIMISTIC &&
               !executor->discards)) {
        POKE(executor->entry->target, 0);
        task_end(task);
        advance(executor);
    } else {
        finish_unusual(executor);
    }
    BUMP(executor->counts.commits, 1);
    if (UNLIKELY(--executor->until_check_in == 0 ||
                 task->vm.pool->open.size >= POOL_RETIRED_BYTES)) {
        check_in(executor);
    }
}

/* Waits a moment for the winner, with which an immediate retry would only collide again. */
static void back_off(const Executor *executor)
{
    const Object *object = &objects[executor->task.lost_on];
    for (unsigned round = 0; round < BUSY_ROUNDS * executor->failures && PEEK(object->owner) != 0;
         round++) {
        wait_a_little(round % BUSY_ROUNDS);
    }
}

/* The token is kept for the next attempt. */
static COLD void abandon(Executor *executor)
{
    Task *task = &executor->task;
    task_undo(task);
    if (executor->entry->kind != CALLOUT_EVENT) {
        credits_give(task, -1);
    }
    if (executor->summand != NULL) {
        summand_admit_readers(task);
        timers_restore_summand(task, executor->summand);
        executor->summand = NULL;
    }
    task_end(task);
    if (task->mode == MODE_SOLO) {
        gate_reopen();
    }
    task->mode = MODE_OPTIMISTIC;
    uint64_t weight = 1 + (task->vm.ticks_used - executor->started_at) / TICKS_FOR_A_FAILURE;
    executor->failures += weight < MOST_FAILURES / 2 ? weight : MOST_FAILURES / 2;
    BUMP(executor->counts.retries, 1);
    if (task->needs == MODE_OPTIMISTIC) {
        back_off(executor);
    }
}

static bool get_token(Executor *executor)
{
    if (token_try(&executor->task)) {
        return true;
    }
    executor_step_out(executor);
    bool taken = token_await(&executor->task);
    executor->awaits_token = !taken;
    if (!executor_step_in(executor)) {
        pthread_exit(NULL);
    }
    return taken;
}

/* For a callout that has failed before, or whose target is busy. False if it has been skipped. */
static NEVER_INLINE bool begin_with_care(Executor *executor, ObjectId target)
{
    Task *task = &executor->task;
    const Callout *entry = executor->entry;
    if (executor->failures == 0) {
        executor->failures = entry->failures & ((1 << NEEDS_SHIFT) - 1);
        task->needs = entry->failures >> NEEDS_SHIFT;
    }
    if (executor->failures >= MOST_FAILURES && task->needs == MODE_OPTIMISTIC) {
        task->needs = MODE_IRREVOCABLE;
    }
    if (task->needs == MODE_OPTIMISTIC) {
        task_begin(task, MODE_OPTIMISTIC);
        for (unsigned round = 0; round < BUSY_ROUNDS; round++) {
            if (PEEK(objects[slot_of(target)].owner) == 0 &&
                task_try_claim(task, slot_of(target))) {
                return true;
            }
            wait_a_little(round);
        }
    } else if (get_token(executor)) {
        bool alone = task->needs == MODE_SOLO;
        task_begin(task, alone && gate_stop_others() ? MODE_SOLO : MODE_IRREVOCABLE);
        task_claim_slot(task, slot_of(target));
        return true;
    }
    skip(executor, target);
    return false;
}

/* With its target claimed, a callout can no longer be stolen, removed or outlived. */
static bool is_still_due(const Callout *entry, ObjectId target)
{
    return PEEK(entry->target) != 0 && !host_is_gone(target) &&
           (entry->kind != CALLOUT_TIMER || !entry->timer->cancelled);
}

static NEVER_INLINE void drop(Executor *executor, ObjectId target)
{
    Task *task = &executor->task;
    Callout *entry = executor->entry;
    bool is_cancelled = PEEK(entry->target) != 0 && !host_is_gone(target);
    if (is_cancelled) {
        timers_finish(task, entry->timer, task->claims.items[0].object);
        POKE(entry->target, 0);
    }
    task_end(task);
    pending_drop(task, entry);
    pass_over(executor);
}

/* The second half of an object's way into the cache needs the first to have arrived. */
static void prefetch(const Executor *executor, size_t head)
{
    const Batch *batch = &executor->queue->running;
    if (head + PREFETCH_DISTANCE < batch->callouts.count) {
        uint32_t far = slot_of(PEEK(batch->callouts.items[head + PREFETCH_DISTANCE].target));
        uint32_t near = slot_of(PEEK(batch->callouts.items[head + PREFETCH_DISTANCE / 2].target));
        memory_prefetch_to_write(&objects[far]);
        __builtin_prefetch(&lives[far]);
        __builtin_prefetch(PEEK(objects[near].variables));
    }
}

static void attempt(Executor *executor, size_t head)
{
    Task *task = &executor->task;
    Callout *entry = executor->entry = &executor->queue->running.callouts.items[head];
    ObjectId target = PEEK(entry->target);
    prefetch(executor, head);
    if (UNLIKELY(target == 0 || (executor->has_skipped && is_skipped(executor, target)))) {
        pass_over(executor);
        return;
    }
    task_begin(task, MODE_OPTIMISTIC);
    if (UNLIKELY((executor->failures | entry->failures) != 0 ||
                 task_try_claim(task, slot_of(target)) == NULL) &&
        !begin_with_care(executor, target)) {
        return;
    }
    if (LIKELY(is_still_due(entry, target))) {
        run(executor, entry, target);
        commit(executor);
    } else {
        drop(executor, target);
    }
}

static NEVER_INLINE FLATTEN void serve(Executor *executor)
{
    Queue *queue = executor->queue;
    for (;;) {
        size_t head = PEEK(queue->head);
        if (UNLIKELY(!gate_is_open())) {
            executor_step_out(executor);
            if (!executor_step_in(executor)) {
                return;
            }
        }
        if (LIKELY(head < queue->running.callouts.count)) {
            attempt(executor, head);
        } else if (!executor_find_work(executor)) {
            return;
        }
    }
}

static void *executor_main(void *data)
{
    Executor *executor = data;
    profile_start(&executor->task);
    if (!executor_step_in(executor)) {
        return NULL;
    }
    switch (_setjmp(executor->task.exit)) {
    case EXIT_UNCAUGHT:
        vm_unwind(&executor->task.vm);
        commit(executor);
        break;
    case EXIT_TOO_LARGE:
        server_log("a task was undone: the objects that it changed would keep too much memory "
                   "(see task_memory)");
        executor->discards = true;
        abandon(executor);
        break;
    case EXIT_CONFLICT:
        conflicts_note_loss(&executor->task);
        abandon(executor);
        break;
    default:
        break;
    }
    serve(executor);
    return NULL;
}

void executors_create(void)
{
    for (uint32_t i = 0; i < executor_count; i++) {
        Executor *executor = memory_reserve(sizeof *executor);
        task_init(&executor->task, i + 1);
        executor->queue = &queues[i];
        executor->until_check_in = 1;
    }
}

void executors_start(void)
{
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_SIZE);
    for (uint32_t i = 0; i < executor_count; i++) {
        int error = pthread_create(&executor_at(i)->thread, &attributes, executor_main, tasks[i]);
        if (error != 0) {
            server_log("cannot start executor %u: %s", i + 1, strerror(error));
            _exit(CONFIG_EXIT_STATUS);
        }
    }
    pthread_attr_destroy(&attributes);
}

void executors_join(void)
{
    for (uint32_t i = 0; i < executor_count; i++) {
        sem_post(&queues[i].alarm);
    }
    for (uint32_t i = 0; i < executor_count; i++) {
        pthread_join(executor_at(i)->thread, NULL);
    }
}
