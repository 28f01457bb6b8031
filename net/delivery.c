/*
 * A channel's life on the loop. Whatever happens to it, from its socket or from its owner, ends in
 * delivery_advance(), which sends what it can and chooses the next notice from the state alone.
 */
#include "net/internal.h"

#include <stdlib.h>

/* The channels whose owners have called on the loop in this turn. They count as `posted`. */
static Bytes to_serve;

static void link_channel(Channel *channel)
{
    if (!channel->linked) {
        channel->linked = true;
        TAILQ_INSERT_TAIL(&network.channels, channel, link);
    }
}

void delivery_adopt(Channel *channel)
{
    channel->owner = channel->handler->create(channel);
    link_channel(channel);
}

static void on_name(void *data, const char *name)
{
    Channel *channel = data;
    channel->lookup = NULL;
    channel->handler->identify(channel->owner, &channel->peer, name);
}

void delivery_identify(Channel *channel)
{
    if (channel->handler->identify == NULL) {
        return;
    }
    channel->handler->identify(channel->owner, &channel->peer, NULL);
    if (channel->phase == PHASE_OPEN) {
        channel->lookup = names_find_name(&channel->peer, on_name, channel);
    }
}

void delivery_end(Channel *channel)
{
    if (channel->lookup != NULL) {
        names_cancel(channel->lookup);
        channel->lookup = NULL;
    }
    dial_forget(channel);
    datagram_detach(channel);
    stream_close(channel);
    channel->phase = PHASE_ENDED;
}

static void free_channel(Channel *channel)
{
    TAILQ_REMOVE(&network.channels, channel, link);
    channel->handler->dispose(channel->owner);
    if (channel->terminal != NULL) {
        terminal_free(channel->terminal);
    }
    bytes_clear(&channel->shared.output);
    bytes_clear(&channel->shared.datagrams);
    bytes_clear(&channel->input);
    bytes_clear(&channel->datagrams);
    pthread_mutex_destroy(&channel->lock);
    free(channel);
}

/* Removes from the channel what the notice told of. */
static void consume(Channel *channel, const Notice *notice)
{
    switch (notice->kind) {
    case NOTICE_ACCEPTED:
    case NOTICE_CONNECTED:
        channel->phase = PHASE_OPEN;
        delivery_identify(channel);
        break;
    case NOTICE_MESSAGE:
        if (channel->kind == CHANNEL_TELNET) {
            bytes_drop_record(&channel->input);
        } else {
            bytes_drop(&channel->input, notice->data.length);
        }
        break;
    case NOTICE_ATTACHED:
        channel->attach_due = false;
        break;
    case NOTICE_DATAGRAM:
        bytes_drop_record(&channel->datagrams);
        break;
    case NOTICE_UNCONNECTED:
    case NOTICE_CLOSED:
    case NOTICE_DRAINED:
        break;
    }
}

static void settle(Channel *channel, Answer answer)
{
    if (answer == ANSWER_TAKEN && channel->phase != PHASE_ENDED) {
        consume(channel, &channel->notice);
    }
    channel->last = channel->notice.kind;
    channel->notified = false;
    bytes_clear(&channel->notice.data);
}

static void notify(Channel *channel, NoticeKind kind, int number, Span data)
{
    channel->notice.kind = kind;
    channel->notice.number = number;
    bytes_append(&channel->notice.data, data.first, data.length);
    channel->notified = true;
    channel->handler->notify(channel->owner, &channel->notice);
}

static Span next_message(const Channel *channel)
{
    if (channel->kind == CHANNEL_TELNET) {
        return bytes_first_record(&channel->input);
    }
    size_t length = channel->input.length;
    return (Span){channel->input.first, length < READ_SIZE ? length : READ_SIZE};
}

/* A stream and its datagrams take turns. A peer that still reads gets its output before the end. */
static void offer_input(Channel *channel, const Shared *view)
{
    bool has_message = channel->input.length != 0;
    if (channel->attach_due) {
        notify(channel, NOTICE_ATTACHED, 0, (Span){0});
    } else if (channel->datagrams.length != 0 && !(has_message && channel->datagram_was_last)) {
        channel->datagram_was_last = true;
        notify(channel, NOTICE_DATAGRAM, 0, bytes_first_record(&channel->datagrams));
    } else if (has_message) {
        channel->datagram_was_last = false;
        notify(channel, NOTICE_MESSAGE, 0, next_message(channel));
    } else if (channel->input_ended && (view->broken || !view->drain_due)) {
        notify(channel, NOTICE_CLOSED, 0, (Span){0});
    }
}

/* NOTICE_DRAINED comes before input, but not twice in a row, or steady output would starve that. */
static void offer_open(Channel *channel, const Shared *view)
{
    bool drained = view->drain_due && view->output.length == 0;
    if (!view->blocked && (!drained || channel->last == NOTICE_DRAINED)) {
        offer_input(channel, view);
    }
    if (drained && !channel->notified) {
        notify(channel, NOTICE_DRAINED, 0, (Span){0});
    }
}

static void offer(Channel *channel, const Shared *view)
{
    switch (channel->phase) {
    case PHASE_NEW:
        dial_start(channel);
        break;
    case PHASE_ACCEPTED:
        delivery_identify(channel);
        notify(channel, NOTICE_ACCEPTED, channel->port_index, (Span){0});
        break;
    case PHASE_CONNECTED:
        delivery_identify(channel);
        notify(channel, NOTICE_CONNECTED, 0, (Span){0});
        break;
    case PHASE_UNCONNECTED:
        notify(channel, NOTICE_UNCONNECTED, (int)channel->failure, (Span){0});
        break;
    case PHASE_OPEN:
        offer_open(channel, view);
        break;
    case PHASE_DIALLING:
    case PHASE_ENDED:
        break;
    }
}

/* Sends output, and returns a copy of the shared part, whose datagrams and challenge are ours. */
static Shared exchange(Channel *channel, bool serviced)
{
    Shared *shared = &channel->shared;
    bool sends_datagrams = channel->listener != NULL;
    pthread_mutex_lock(&channel->lock);
    channel_write_locked(channel);
    channel_sync_echo_locked(channel);
    shared->drain_due |= shared->output.length != 0;
    shared->posted &= !serviced;
    Shared view = *shared;
    shared->answer = ANSWER_NONE;
    shared->challenge = (Bytes){0};
    *(sends_datagrams ? &shared->datagrams : &view.datagrams) = (Bytes){0};
    pthread_mutex_unlock(&channel->lock);
    return view;
}

static void wind_up(Channel *channel, const Shared *view)
{
    if (view->output.length != 0 && channel->watch != NULL) {
        datagram_detach(channel);
        stream_linger(channel);
    } else {
        delivery_end(channel);
        if (!channel->notified && !view->posted) {
            free_channel(channel);
        }
    }
    ports_watch();
}

static void advance(Channel *channel, bool serviced)
{
    Shared view = exchange(channel, serviced);
    if (view.answer != ANSWER_NONE) {
        settle(channel, view.answer);
    }
    datagram_send(channel, &view.datagrams);
    datagram_set_challenge(channel, &view.challenge);
    stream_watch(channel, &view);
    if (view.released) {
        wind_up(channel, &view);
    } else if (network.running && !channel->notified) {
        offer(channel, &view);
    }
}

void delivery_advance(Channel *channel)
{
    advance(channel, false);
}

/* All output leaves first: a notice wakes an executor, which would compete for the cores. */
static void serve_all(void *data)
{
    (void)data;
    Channel **channels = (Channel **)to_serve.first;
    size_t count = to_serve.length / sizeof(Channel *);
    senders_send(channels, count);
    for (size_t i = 0; i < count; i++) {
        advance(channels[i], true);
    }
    bytes_clear(&to_serve);
}

void delivery_service(void *data)
{
    static LoopCall serving = {serve_all, NULL, NULL};
    Channel *channel = data;
    link_channel(channel);
    if (to_serve.length == 0) {
        loop_postpone(&serving);
    }
    bytes_append(&to_serve, &channel, sizeof(Channel *));
}
