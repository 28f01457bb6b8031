/*
 * Hotboot: ports and channels as bytes for the next program, whose descriptors are this one's.
 *
 * The state is a magic record and a version, then records of ports up to an empty one, then the
 * same of channels. A reader ignores what follows the fields it knows, so a field can be added at
 * the end of a record without a new version. A notice that was not taken is simply given again.
 */
#include "net/internal.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    HANDOVER_VERSION = 1
};

static const char magic[] = "hydra connections";

static Span span_of(const char *text)
{
    return text == NULL ? (Span){"", 0} : (Span){text, strlen(text)};
}

static bool span_equals(Span span, const char *text)
{
    Span other = span_of(text);
    return span.length == other.length && memcmp(span.first, other.first, span.length) == 0;
}

/* For descriptors and indices, which may be -1. */
static void put_index(Bytes *state, int index)
{
    bytes_put_number(state, (uint64_t)index + 1);
}

static int read_index(Reader *state)
{
    return (int)(reader_number(state) - 1);
}

static void put_address(Bytes *state, const Address *address)
{
    bytes_put_record(state, (Span){(const char *)address, address_length(address)});
}

static Address read_address(Reader *state)
{
    Address address = {.v6 = {0}};
    Span record = reader_record(state);
    memcpy(&address, record.first, record.length < sizeof address ? record.length : sizeof address);
    return address;
}

static void read_bytes(Reader *state, Bytes *bytes)
{
    Span record = reader_record(state);
    bytes_append(bytes, record.first, record.length);
}

/* The fields that are saved as they are. One list serves both ways; its order is the format. */
#define SAVED_FLAGS(channel)                                                                      \
    {                                                                                             \
        &(channel)->shared.released, &(channel)->shared.blocked, &(channel)->shared.output_ended, \
            &(channel)->shared.broken, &(channel)->shared.drain_due, &(channel)->shared.go_ahead, \
            &(channel)->shared.input_hidden, &(channel)->shared.input_hidden_sent,                \
            &(channel)->input_ended, &(channel)->shut_down, &(channel)->attach_due, NULL          \
    }
#define SAVED_QUEUES(channel)                                                       \
    {                                                                               \
        &(channel)->shared.output, &(channel)->shared.datagrams, &(channel)->input, \
            &(channel)->datagrams, NULL                                             \
    }

static void export_listener(Bytes *state, const Listener *listener)
{
    const PortSetting *port = &network.settings.ports[listener->kind].items[listener->port_index];
    bytes_put_number(state, listener->kind);
    bytes_put_record(state, span_of(port->host));
    bytes_put_number(state, (uint64_t)port->number);
    put_index(state, listener->socket);
}

/* A port is kept if the configuration still has it, at whatever index. */
static void import_listener(Reader *state)
{
    uint64_t kind = reader_number(state);
    Span host = reader_record(state);
    uint64_t number = reader_number(state);
    int socket = read_index(state);
    if (state->failed || kind >= CHANNEL_KINDS || fcntl(socket, F_SETFD, FD_CLOEXEC) < 0) {
        state->failed = true;
        return;
    }
    const PortSettings *ports = &network.settings.ports[kind];
    for (size_t index = 0; index < ports->count; index++) {
        const PortSetting *port = &ports->items[index];
        if ((uint64_t)port->number == number && span_equals(host, port->host)) {
            listener_create((ChannelKind)kind, (int)index, socket);
            return;
        }
    }
    close(socket);
}

static void export_channel(Bytes *state, Channel *channel)
{
    /* An attempt to connect starts over. */
    if (channel->phase == PHASE_DIALLING) {
        stream_close(channel);
        channel->phase = PHASE_NEW;
    }
    bytes_put_number(state, channel->kind);
    bytes_put_number(state, channel->phase);
    put_index(state, channel->port_index);
    put_index(state, channel->shared.socket);
    put_address(state, &channel->peer);
    bytes_put_record(state, span_of(channel->host));
    bytes_put_number(state, (uint64_t)channel->port);
    bytes_put_number(state, channel->failure);
    put_index(state, channel->listener == NULL ? -1 : channel->listener->socket);
    put_address(state, &channel->datagram_peer);
    bytes_put_record(state, bytes_span(&channel->challenge));
    for (bool **flag = (bool *[])SAVED_FLAGS(channel); *flag != NULL; flag++) {
        bytes_put_number(state, **flag);
    }
    for (Bytes **queue = (Bytes *[])SAVED_QUEUES(channel); *queue != NULL; queue++) {
        bytes_put_record(state, bytes_span(*queue));
    }
    if (channel->terminal != NULL) {
        terminal_save(channel->terminal, state);
    }
    if (!channel->shared.released) {
        channel->handler->save(channel->owner, state);
    }
    if (channel->watch != NULL) {
        watch_bequeath(channel->watch);
        channel->watch = NULL;
        channel->shared.socket = -1;
    }
}

/* A datagram channel ends with its port. */
static void import_datagram_peer(Reader *state, Channel *channel)
{
    int socket = read_index(state);
    Address peer = read_address(state);
    Listener *listener;
    LIST_FOREACH(listener, &network.listeners, link)
    {
        if (listener->socket == socket) {
            datagram_attach(channel, listener, &peer);
        }
    }
    Bytes challenge = {0};
    read_bytes(state, &challenge);
    datagram_set_challenge(channel, &challenge);
}

static int import_channel_fields(Reader *state, Channel *channel)
{
    int socket = read_index(state);
    channel->peer = read_address(state);
    Span host = reader_record(state);
    channel->host = net_allocated(strndup(host.first, host.length));
    channel->port = (int)reader_number(state);
    channel->failure = (DialFailure)reader_number(state);
    import_datagram_peer(state, channel);
    for (bool **flag = (bool *[])SAVED_FLAGS(channel); *flag != NULL; flag++) {
        **flag = reader_number(state) != 0;
    }
    for (Bytes **queue = (Bytes *[])SAVED_QUEUES(channel); *queue != NULL; queue++) {
        read_bytes(state, *queue);
    }
    if (channel->terminal != NULL) {
        terminal_load(channel->terminal, state);
    }
    return socket;
}

static void import_channel(Reader *state)
{
    uint64_t kind = reader_number(state);
    uint64_t phase = reader_number(state);
    if (kind > CHANNEL_DATAGRAM || phase > PHASE_OPEN) {
        state->failed = true;
        return;
    }
    Channel *channel =
        channel_allocate((ChannelKind)kind, read_index(state), places_for((ChannelKind)kind));
    channel->phase = (Phase)phase;
    delivery_adopt(channel);
    int socket = import_channel_fields(state, channel);
    if (state->failed) {
        return;
    }
    bool has_socket =
        socket >= 0 && fcntl(socket, F_SETFD, FD_CLOEXEC) == 0 && stream_attach(channel, socket);
    if (!has_socket && channel->listener == NULL && phase != PHASE_NEW) {
        channel->input_ended = channel->shared.broken = true;
    }
    if (channel->shared.released || !channel->handler->load(channel->owner, state)) {
        channel->shared.released = true;
        return;
    }
    atomic_fetch_add(&channel->places->taken, 1); /* even beyond a limit that has been lowered */
    if (phase == PHASE_OPEN) {
        delivery_identify(channel);
    }
}

static void finish_record(Bytes *state, Bytes *record)
{
    bytes_put_record(state, bytes_span(record));
    bytes_clear(record);
}

void network_export(Bytes *state)
{
    network_stop();
    bytes_put_record(state, span_of(magic));
    bytes_put_number(state, HANDOVER_VERSION);

    Bytes record = {0};
    Listener *listener;
    LIST_FOREACH(listener, &network.listeners, link)
    {
        export_listener(&record, listener);
        finish_record(state, &record);
    }
    finish_record(state, &record);

    Channel *channel;
    TAILQ_FOREACH(channel, &network.channels, link)
    {
        if (channel->kind != CHANNEL_HTTP && channel->phase != PHASE_ENDED) {
            export_channel(&record, channel);
            finish_record(state, &record);
        }
        delivery_end(channel);
    }
    finish_record(state, &record);

    while ((listener = LIST_FIRST(&network.listeners)) != NULL) {
        watch_bequeath(listener->watch);
        listener_free(listener);
    }
    names_close();
}

static void import_records(Reader *state, void (*import)(Reader *record))
{
    while (!state->failed) {
        Reader record = {.rest = reader_record(state)};
        if (record.rest.length == 0) {
            return;
        }
        import(&record);
        state->failed = record.failed;
    }
}

bool handover_import(Span bytes)
{
    Reader state = {.rest = bytes};
    bool is_ours = span_equals(reader_record(&state), magic);
    uint64_t version = reader_number(&state);
    if (is_ours && version > HANDOVER_VERSION) {
        network.settings.log("hotboot: the connections were saved in format %llu, and this server "
                             "reads only up to %d",
                             (unsigned long long)version, HANDOVER_VERSION);
        return false;
    }
    state.failed |= !is_ours;
    import_records(&state, import_listener);
    import_records(&state, import_channel);
    if (state.failed) {
        network.settings.log("hotboot: the saved connections are damaged");
    }
    return !state.failed;
}
