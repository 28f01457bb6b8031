/*
 * Sends the output of many channels at once, as after a broadcast.
 *
 * Nearly all the time of a broadcast goes to the operating system, a call for each socket. So the
 * loop shares a long list with short-lived threads, and waits for them: no channel ends meanwhile.
 */
#include "net/internal.h"

#include <sched.h>

enum {
    CHANNELS_FOR_A_THREAD = 256, /* fewer do not repay starting one */
    CHANNELS_AT_A_TIME = 16,
    MOST_HELPERS = 7,
};

typedef struct Work {
    Channel *const *channels;
    size_t count;
    atomic_size_t next;
} Work;

static void *send_share(void *data)
{
    Work *work = data;
    size_t first;
    while ((first = atomic_fetch_add(&work->next, CHANNELS_AT_A_TIME)) < work->count) {
        for (size_t i = first; i < first + CHANNELS_AT_A_TIME && i < work->count; i++) {
            Channel *channel = work->channels[i];
            pthread_mutex_lock(&channel->lock);
            channel_write_locked(channel);
            pthread_mutex_unlock(&channel->lock);
        }
    }
    return NULL;
}

static size_t helpers_for(size_t count)
{
    size_t threads = count / CHANNELS_FOR_A_THREAD;
    if (threads < 2) {
        return 0;
    }
    cpu_set_t allowed;
    size_t cores = sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
    size_t helpers = (threads < cores ? threads : cores) - 1;
    return helpers < MOST_HELPERS ? helpers : MOST_HELPERS;
}

void senders_send(Channel *const *channels, size_t count)
{
    Work work = {.channels = channels, .count = count};
    pthread_t helpers[MOST_HELPERS];
    size_t wanted = helpers_for(count);
    size_t started = 0;
    while (started < wanted && pthread_create(&helpers[started], NULL, send_share, &work) == 0) {
        started++;
    }
    send_share(&work);
    while (started > 0) {
        pthread_join(helpers[--started], NULL);
    }
}
