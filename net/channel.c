/*
 * A channel's side that faces its owner, on any thread. Each function changes the shared part
 * under the channel's lock, and leaves the consequences to the loop (delivery.c).
 */
#include "net/internal.h"

#include <errno.h>
#include <string.h>

enum {
    /* Telnet commands may exceed the limit on output by this much, so that text cannot bar them. */
    COMMAND_ALLOWANCE = 64
};

Channel *channel_allocate(ChannelKind kind, int port_index, Places *places)
{
    Channel *channel = net_alloc(sizeof *channel);
    channel->kind = kind;
    channel->port_index = port_index;
    channel->places = places;
    channel->handler = kind == CHANNEL_HTTP ? &http_handler : network.settings.handler;
    channel->service = (LoopCall){delivery_service, channel, NULL};
    channel->shared.socket = -1;
    pthread_mutex_init(&channel->lock, NULL);
    if (kind == CHANNEL_TELNET) {
        channel->terminal = terminal_create();
    }
    return channel;
}

Channel *channel_create(const Destination *destination, void *owner)
{
    /* Outbound datagrams work in a world that admits no inbound ones. */
    Places *places = places_for(destination->kind);
    if (!places_take(places)) {
        places = &network.streams;
        if (!places_take(places)) {
            return NULL;
        }
    }
    Channel *channel = channel_allocate(destination->kind, destination->port_index, places);
    channel->owner = owner;
    channel->phase = PHASE_NEW;
    channel->host = net_allocated(strndup(destination->host.first, destination->host.length));
    channel->port = destination->port;
    return channel;
}

ChannelKind channel_kind(const Channel *channel)
{
    return channel->kind;
}

bool channel_takes_challenge(const Channel *channel)
{
    return channel->kind == CHANNEL_BINARY && ports_are_twins(channel->port_index);
}

void channel_write_locked(Channel *channel)
{
    Shared *shared = &channel->shared;
    if (shared->output.length != 0 && shared->socket >= 0 && !shared->broken) {
        ssize_t sent =
            send(shared->socket, shared->output.first, shared->output.length, MSG_NOSIGNAL);
        if (sent >= 0) {
            bytes_drop(&shared->output, (size_t)sent);
        } else if (errno != EAGAIN && errno != EINTR && errno != ENOBUFS && errno != ENOMEM) {
            shared->broken = true;
        }
    }
    if (shared->broken) {
        bytes_clear(&shared->output);
    }
}

static size_t room_after(const Bytes *queue)
{
    size_t limit = network.settings.output_limit;
    return queue->length < limit ? limit - queue->length : 0;
}

/* Sending from here keeps a loop that lags from making a good reader look like a bad one. */
size_t channel_room(Channel *channel, size_t wanted)
{
    pthread_mutex_lock(&channel->lock);
    if (room_after(&channel->shared.output) < wanted) {
        channel_write_locked(channel);
    }
    size_t room = room_after(&channel->shared.output);
    pthread_mutex_unlock(&channel->lock);
    return room;
}

size_t channel_datagram_room(Channel *channel)
{
    pthread_mutex_lock(&channel->lock);
    size_t room = room_after(&channel->shared.datagrams);
    pthread_mutex_unlock(&channel->lock);
    return room;
}

bool channel_is_drained(Channel *channel)
{
    size_t all = network.settings.output_limit;
    return channel_room(channel, all) == all;
}

static bool takes_command(const Shared *shared)
{
    return !shared->output_ended &&
           shared->output.length < network.settings.output_limit + COMMAND_ALLOWANCE;
}

void channel_sync_echo_locked(Channel *channel)
{
    Shared *shared = &channel->shared;
    if (shared->input_hidden != shared->input_hidden_sent && takes_command(shared)) {
        terminal_put_echo(&shared->output, shared->input_hidden);
        shared->input_hidden_sent = shared->input_hidden;
    }
}

/* The loop does not free a channel while `posted` is set. */
static void unlock_and_wake(Channel *channel)
{
    bool posted = channel->shared.posted;
    channel->shared.posted = true;
    pthread_mutex_unlock(&channel->lock);
    if (!posted) {
        loop_post(&channel->service);
    }
}

void channel_update(Channel *channel, ChannelUpdate *update)
{
    Shared *shared = &channel->shared;
    pthread_mutex_lock(&channel->lock);
    bytes_move(&shared->output, &update->output);
    bytes_move(&shared->datagrams, &update->datagram);
    bytes_move(&shared->challenge, &update->challenge);
    shared->input_hidden = update->input_hidden;
    channel_sync_echo_locked(channel);
    if (update->prompted && shared->go_ahead && takes_command(shared)) {
        terminal_put_go_ahead(&shared->output);
    }
    shared->drain_due = update->wants_drained || (shared->drain_due && !update->saw_drained);
    shared->blocked = update->blocked;
    shared->output_ended = update->output_ended;
    unlock_and_wake(channel);
}

void channel_answer(Channel *channel, bool taken)
{
    pthread_mutex_lock(&channel->lock);
    channel->shared.answer = taken ? ANSWER_TAKEN : ANSWER_DECLINED;
    unlock_and_wake(channel);
}

void channel_release(Channel *channel)
{
    atomic_fetch_sub(&channel->places->taken, 1);
    pthread_mutex_lock(&channel->lock);
    channel->shared.released = true;
    unlock_and_wake(channel);
}
