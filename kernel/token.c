/*
 * An executor that cannot get the token soon has other objects to serve, so nobody queues for it.
 * A reservation keeps a busy holder from taking it again and again. It waits for as long as the
 * token was last held, so an executor that is itself in long tasks has time to come back for it.
 */
#include "kernel/token.h"

enum {
    PATIENCE = 2 * MILLISECOND,
    SHORTEST_RESERVATION = 5 * MILLISECOND,
};

static struct {
    _Alignas(CACHE_LINE) Lock lock;
    const Task *_Atomic holder;
    const Task *reserved_for;
    int64_t since; /* it was taken or released */
    int64_t lapse; /* when a reservation ends, while it is free */
} token;

bool token_is_held(const Task *task)
{
    return PEEK(token.holder) == task;
}

/* Sets `held_for` to how long it has been held, or kept, for somebody else. */
static bool take(const Task *task, bool reserve, int64_t *held_for)
{
    int64_t now = clock_now();
    lock_take(&token.lock);
    bool is_free = PEEK(token.holder) == NULL;
    if (is_free && (token.reserved_for == task || now > token.lapse)) {
        token.reserved_for = NULL;
    }
    bool taken = is_free && token.reserved_for == NULL;
    if (taken) {
        POKE(token.holder, task);
        token.since = now;
    } else if (reserve && token.reserved_for == NULL) {
        token.reserved_for = task;
    }
    *held_for = now - token.since;
    lock_release(&token.lock);
    return taken;
}

bool token_try(const Task *task)
{
    int64_t held_for;
    return token_is_held(task) || (PEEK(token.holder) == NULL && take(task, false, &held_for));
}

bool token_await(const Task *task)
{
    int64_t held_for;
    for (unsigned round = 0; !take(task, true, &held_for); round++) {
        if (held_for > PATIENCE) {
            return false;
        }
        wait_a_little(round);
    }
    return true;
}

void token_release(void)
{
    int64_t now = clock_now();
    lock_take(&token.lock);
    POKE(token.holder, NULL);
    int64_t held_for = now - token.since;
    token.lapse = now + (held_for > SHORTEST_RESERVATION ? held_for : SHORTEST_RESERVATION);
    token.since = now;
    lock_release(&token.lock);
}

void token_withdraw(const Task *task)
{
    lock_take(&token.lock);
    if (token.reserved_for == task) {
        token.reserved_for = NULL;
    }
    lock_release(&token.lock);
}
