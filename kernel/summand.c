/* The mark is that of a commit (kernel/transaction.h), made early. */
#include "kernel/summand.h"

_Thread_local bool summand_has_seen_gone;

/* A reader validates under the shard's lock if it adds, so it is either added in or sees the mark.
 */
void summand_start(Task *task, Timer *timer)
{
    if (task->notes_reads) {
        Claim *claim = &task->claims.items[0];
        task->summand_target = PEEK(timer->callout.target);
        task->bars_readers = claim->changed = true;
        summand_has_seen_gone = false;
        atomic_fetch_or(&claim->object->version, task->number);
    }
    timers_start_summand(timer);
}

void summand_admit_readers(Task *task)
{
    if (UNLIKELY(task->summand_target != 0) && task->bars_readers) {
        task->bars_readers = false;
        atomic_fetch_and(&task->claims.items[0].object->version, ~(uint64_t)WORD_MARK);
    }
}

static bool keeps_to_itself(const Task *task)
{
    VECTOR_EACH (read, task->reads) {
        if (read_slot(read) != slot_of(task->summand_target)) {
            return false;
        }
    }
    return task->mode == MODE_OPTIMISTIC && task->claims.count == 1 && !task->changes_lives &&
           !summand_has_seen_gone &&
           (task->outbox.count | task->watches.count | task->effects.count | task->console.count) ==
               0;
}

bool summand_holds(const Task *task, bool is_committing)
{
    return task->summand_target == 0 || timers_summand(slot_of(task->summand_target)) == NULL ||
           (is_committing && task->bars_readers && keeps_to_itself(task));
}
