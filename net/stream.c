/*
 * The TCP socket of a channel: reading, what to wait for, and closing without losing output.
 * A socket is read once in each turn of the loop, so a flood gets no more than its share.
 */
#include "net/internal.h"

#include <errno.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <stdlib.h>
#include <uv.h>

enum {
    LINGER_MS = 10000,     /* for the output of a released channel */
    FLUSH_MS = 5000,       /* for all output at the end */
    FLUSH_STALL_MS = 1000, /* the same, if no peer reads any */
    DISCARDED_READS = 64,
};

static TAILQ_HEAD(, Channel) lingering = TAILQ_HEAD_INITIALIZER(lingering); /* oldest first */
static size_t lingering_count;
static Alarm *linger_alarm;

static char scratch[READ_SIZE];

/* A client that asks and does not read gets no answers. */
static void receive_telnet(Channel *channel, Span input)
{
    Bytes replies = {0};
    terminal_receive(channel->terminal, input, &channel->input, &replies);
    if (replies.length == 0) {
        return;
    }
    Shared *shared = &channel->shared;
    pthread_mutex_lock(&channel->lock);
    shared->go_ahead = terminal_wants_go_ahead(channel->terminal);
    if (!shared->output_ended &&
        shared->output.length + replies.length <= network.settings.output_limit) {
        bytes_move(&shared->output, &replies);
        shared->drain_due = true;
    }
    pthread_mutex_unlock(&channel->lock);
    bytes_clear(&replies);
}

static void end_input(Channel *channel, bool broken)
{
    channel->input_ended = true;
    if (channel->terminal != NULL) {
        terminal_finish(channel->terminal, &channel->input);
    }
    pthread_mutex_lock(&channel->lock);
    channel->shared.broken |= broken;
    pthread_mutex_unlock(&channel->lock);
}

static void receive(Channel *channel)
{
    ssize_t length = recv(channel->shared.socket, scratch, sizeof scratch, 0);
    if (length < 0 && (errno == EAGAIN || errno == EINTR)) {
        return;
    }
    if (length <= 0) {
        end_input(channel, length < 0);
    } else if (channel->linger_until != 0) {
        return;
    } else if (channel->terminal != NULL) {
        receive_telnet(channel, (Span){scratch, (size_t)length});
    } else {
        bytes_append(&channel->input, scratch, (size_t)length);
    }
}

static bool wants_input(const Channel *channel)
{
    return network.running && channel->phase == PHASE_OPEN && !channel->input_ended &&
           (channel->input.length < INPUT_LIMIT || channel->linger_until != 0);
}

static void on_ready(void *data, bool readable)
{
    Channel *channel = data;
    if (channel->phase == PHASE_DIALLING) {
        dial_finish(channel);
        return;
    }
    if (readable && wants_input(channel)) {
        receive(channel);
    }
    delivery_advance(channel);
}

static void set_socket(Channel *channel, int socket)
{
    pthread_mutex_lock(&channel->lock);
    channel->shared.socket = socket;
    pthread_mutex_unlock(&channel->lock);
}

bool stream_attach(Channel *channel, int socket)
{
    channel->watch = watch_open(socket, on_ready, channel);
    if (channel->watch == NULL) {
        return false;
    }
    /*
     * A task's output is already one write. Keep-alive finds peers that vanished without a word.
     * A telnet client sends half of its Synch command as urgent data, which must stay in place.
     */
    const int on = 1;
    setsockopt(socket, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
    setsockopt(socket, SOL_SOCKET, SO_KEEPALIVE, &on, sizeof on);
    setsockopt(socket, SOL_SOCKET, SO_OOBINLINE, &on, sizeof on);
    set_socket(channel, socket);
    return true;
}

void stream_watch(Channel *channel, const Shared *view)
{
    if (channel->watch == NULL || channel->phase == PHASE_DIALLING) {
        return;
    }
    if (view->output_ended && view->output.length == 0 && !channel->shut_down) {
        channel->shut_down = true;
        shutdown(view->socket, SHUT_WR);
    }
    watch_set(channel->watch, wants_input(channel), view->output.length != 0);
}

static void give_up(Channel *channel)
{
    delivery_end(channel);
    delivery_advance(channel);
}

static void end_lingering(void *data)
{
    (void)data;
    uint64_t now = uv_now(loop_uv());
    while (!TAILQ_EMPTY(&lingering)) {
        Channel *oldest = TAILQ_FIRST(&lingering);
        if (oldest->linger_until > now && lingering_count <= network.streams.limit) {
            alarm_set(linger_alarm, oldest->linger_until - now);
            return;
        }
        give_up(oldest);
    }
}

void stream_linger(Channel *channel)
{
    if (channel->linger_until != 0) {
        return;
    }
    channel->linger_until = uv_now(loop_uv()) + LINGER_MS;
    TAILQ_INSERT_TAIL(&lingering, channel, linger_link);
    if (linger_alarm == NULL) {
        linger_alarm = alarm_create(end_lingering, NULL);
    }
    alarm_set(linger_alarm, ++lingering_count > network.streams.limit ? 0 : LINGER_MS);
    watch_set(channel->watch, wants_input(channel), true);
}

void stream_close(Channel *channel)
{
    if (channel->linger_until != 0) {
        channel->linger_until = 0;
        TAILQ_REMOVE(&lingering, channel, linger_link);
        lingering_count--;
    }
    if (channel->watch == NULL) {
        return;
    }
    /* Closing with unread input resets the connection, and the peer loses the last output. */
    for (int reads = 0; reads < DISCARDED_READS && !channel->input_ended; reads++) {
        if (recv(channel->shared.socket, scratch, sizeof scratch, 0) <= 0) {
            break;
        }
    }
    set_socket(channel, -1);
    watch_close(channel->watch);
    channel->watch = NULL;
}

/* Sends what it can, and returns a `struct pollfd` for each stream that has more. */
static Bytes flush_once(void)
{
    Bytes unfinished = {0};
    Channel *channel;
    TAILQ_FOREACH(channel, &network.channels, link)
    {
        pthread_mutex_lock(&channel->lock);
        channel_write_locked(channel);
        if (channel->shared.output.length != 0 && channel->shared.socket >= 0) {
            struct pollfd wait = {.fd = channel->shared.socket, .events = POLLOUT};
            bytes_append(&unfinished, &wait, sizeof wait);
        }
        pthread_mutex_unlock(&channel->lock);
    }
    return unfinished;
}

void streams_flush(void)
{
    uv_update_time(loop_uv());
    uint64_t last_wait = uv_now(loop_uv()) + FLUSH_MS - FLUSH_STALL_MS;
    for (bool more = true; more;) {
        Bytes unfinished = flush_once();
        uv_update_time(loop_uv());
        more = unfinished.length != 0 && uv_now(loop_uv()) < last_wait &&
               poll((struct pollfd *)unfinished.first, unfinished.length / sizeof(struct pollfd),
                    FLUSH_STALL_MS) != 0;
        bytes_clear(&unfinished);
    }
}
