/* Holds back a task's console output until it is sure to commit. */
#include "kernel/console.h"

#include <pthread.h>
#include <stdio.h>

enum {
    MOST_HELD_BACK = 1 << 20
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

NEVER_INLINE void console_lock(void)
{
    pthread_mutex_lock(&lock);
}

NEVER_INLINE void console_unlock(void)
{
    pthread_mutex_unlock(&lock);
}

/* A console that has gone away is no reason to stop the world. */
NEVER_INLINE void console_release(Task *task)
{
    if (task->console.count != 0) {
        fwrite(task->console.items, 1, task->console.count, stdout);
        fflush(stdout);
        task->console.count = 0;
    }
}

void task_print(Vm *vm, const char *text, size_t length)
{
    Task *task = task_of(vm);
    buffer_append(&task->console, text, length);
    if (task->console.count > MOST_HELD_BACK) {
        task_make_solo(vm);
    }
    if (task->mode == MODE_SOLO || executor_count == 1) {
        console_release(task);
    }
}
