/*
 * The gate's state changes under one mutex, which no task takes in the usual course.
 *
 * A solo task may be followed by the next long before a waiting thread has woken. So whoever
 * reopens the gate counts the waiting executors as inside, or hands it to a waiting pause.
 */
#include "kernel/gate.h"

#include <pthread.h>

static _Alignas(CACHE_LINE) _Atomic GateState state;
static _Alignas(CACHE_LINE) pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER; /* the state */
static pthread_cond_t emptied = PTHREAD_COND_INITIALIZER; /* the counts */
static unsigned inside;
static unsigned waiting; /* of those, in the middle of a task */
static unsigned queued;  /* to enter */
static uint64_t openings;
static bool is_pause_due;

GateState gate_state(void)
{
    return PEEK(state);
}

static void set_state(GateState next)
{
    POKE(state, next);
    pthread_cond_broadcast(&changed);
}

static void sit_out_pause(void)
{
    waiting++;
    pthread_cond_broadcast(&emptied);
    while (PEEK(state) == GATE_PAUSED) {
        pthread_cond_wait(&changed, &lock);
    }
    waiting--;
}

bool gate_enter(void)
{
    pthread_mutex_lock(&lock);
    if (PEEK(state) == GATE_OPEN) {
        inside++;
    } else {
        queued++;
        for (uint64_t seen = openings; openings == seen && PEEK(state) != GATE_CLOSED;) {
            pthread_cond_wait(&changed, &lock);
        }
    }
    bool entered = PEEK(state) != GATE_CLOSED;
    pthread_mutex_unlock(&lock);
    return entered;
}

void gate_leave(void)
{
    pthread_mutex_lock(&lock);
    inside--;
    pthread_cond_broadcast(&emptied);
    pthread_mutex_unlock(&lock);
}

void gate_allow_pause(void)
{
    if (UNLIKELY(PEEK(state) == GATE_PAUSED)) {
        pthread_mutex_lock(&lock);
        sit_out_pause();
        pthread_mutex_unlock(&lock);
    }
}

bool gate_stop_others(void)
{
    pthread_mutex_lock(&lock);
    sit_out_pause();
    if (PEEK(state) == GATE_OPEN) {
        POKE(state, GATE_SOLO);
    }
    while (PEEK(state) == GATE_SOLO && inside > 1) {
        pthread_cond_wait(&emptied, &lock);
    }
    bool stopped = PEEK(state) == GATE_SOLO;
    pthread_mutex_unlock(&lock);
    return stopped;
}

bool gate_pause(void)
{
    pthread_mutex_lock(&lock);
    is_pause_due = true;
    while (PEEK(state) == GATE_SOLO) {
        pthread_cond_wait(&changed, &lock);
    }
    is_pause_due = false;
    if (PEEK(state) == GATE_OPEN) {
        POKE(state, GATE_PAUSED);
    }
    while (PEEK(state) == GATE_PAUSED && inside != waiting) {
        pthread_cond_wait(&emptied, &lock);
    }
    bool paused = PEEK(state) == GATE_PAUSED;
    pthread_mutex_unlock(&lock);
    return paused;
}

void gate_reopen(void)
{
    pthread_mutex_lock(&lock);
    if (PEEK(state) == GATE_SOLO && is_pause_due) {
        set_state(GATE_PAUSED);
    } else if (PEEK(state) != GATE_CLOSED) {
        inside += queued;
        queued = 0;
        openings++;
        set_state(GATE_OPEN);
    }
    pthread_mutex_unlock(&lock);
}

void gate_close(void)
{
    pthread_mutex_lock(&lock);
    set_state(GATE_CLOSED);
    pthread_cond_broadcast(&emptied);
    pthread_mutex_unlock(&lock);
}
