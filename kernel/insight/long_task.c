/* A task is timed from its first safe point, so short ones hardly ever read the clock. */
#include "kernel/insight/long_task.h"

#include "kernel/executor.h"
#include "kernel/server.h"

#include <inttypes.h>
#include <stdio.h>

enum {
    FRAMES_AT_EACH_END = 15
};

/* Each executor's own. */
static struct Timing {
    _Alignas(CACHE_LINE) uint64_t attempt;
    int64_t start;
    int64_t next_log; /* in seconds from the start; 0 until a task is timed */
} timings[COMMAND_LINE_MAX_EXECUTORS];

static void log_frame(const Frame *frame)
{
    const Function *function = frame->function;
    ObjectId self = frame->self.tag == TAG_LIGHT ? frame->self.handle->master : frame->self.object;
    /* The slot of an object that another task has destructed may have no program. */
    const Program *program = program_in(slot_of(self));
    char number[sizeof "#4294967295"] = "";
    if (frame->self.tag == TAG_LIGHT) {
        snprintf(number, sizeof number, "#-1");
    } else if (PEEK(lives[slot_of(self)].master) != slot_of(self)) {
        snprintf(number, sizeof number, "#%" PRIu32, slot_of(self));
    }
    server_log("    %s, line %" PRIu32 ", in %s%s", function->label->text,
               function->lines[frame->pc - function->code],
               program != NULL ? program->name->text : "a destructed object", number);
}

static COLD void log_task(const Task *task, int64_t seconds)
{
    static const char *const modes[] = {
        [MODE_OPTIMISTIC] = "a", [MODE_IRREVOCABLE] = "an irrevocable", [MODE_SOLO] = "a solo"};
    const Vm *vm = &task->vm;
    ptrdiff_t depth = vm->frame - vm->frames;
    flockfile(stderr);
    server_log("%s task on executor %" PRIu32 " has run for %" PRId64 " s; innermost call first:",
               modes[task->mode], task->number, seconds);
    for (ptrdiff_t i = depth; i > 0; i--) {
        if (depth - i == FRAMES_AT_EACH_END && i > FRAMES_AT_EACH_END + 1) {
            server_log("    ... %td more calls", i - FRAMES_AT_EACH_END);
            i = FRAMES_AT_EACH_END;
        }
        log_frame(&vm->frames[i]);
    }
    funlockfile(stderr);
}

void long_task_check(Task *task)
{
    if (server_config->long_task == 0) {
        return;
    }
    struct Timing *timing = &timings[task->number - 1];
    uint64_t attempt = executor_attempts(executor_at(task->number - 1));
    if (timing->attempt != attempt || timing->next_log == 0) {
        *timing = (struct Timing){attempt, clock_now(), server_config->long_task};
        return;
    }
    int64_t seconds = (clock_now() - timing->start) / SECOND;
    if (UNLIKELY(seconds >= timing->next_log)) {
        timing->next_log = 2 * seconds;
        log_task(task, seconds);
    }
}
