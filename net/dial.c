/* Outbound channels: the host is looked up, and its addresses are tried in turn. */
#include "net/internal.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

static DialFailure failure_of(int error)
{
    switch (error) {
    case ECONNREFUSED:
        return DIAL_REFUSED;
    case EHOSTUNREACH:
        return DIAL_HOST_UNREACHABLE;
    case ENETUNREACH:
        return DIAL_NETWORK_UNREACHABLE;
    case ETIMEDOUT:
        return DIAL_TIMED_OUT;
    default:
        return DIAL_FAILED;
    }
}

void dial_forget(Channel *channel)
{
    if (channel->addresses != NULL) {
        freeaddrinfo(channel->addresses);
    }
    channel->addresses = channel->next_address = NULL;
    free(channel->host);
    channel->host = NULL;
}

static void conclude(Channel *channel, Phase phase)
{
    dial_forget(channel);
    channel->phase = phase;
    delivery_advance(channel);
}

static bool start_stream(Channel *channel)
{
    const Address *peer = &channel->peer;
    int stream = socket(peer->any.sa_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (stream < 0) {
        return false;
    }
    if (descriptor_is_reserved(stream)) {
        close(stream);
        return false;
    }
    if (connect(stream, &peer->any, address_length(peer)) < 0 && errno != EINPROGRESS) {
        channel->failure = failure_of(errno);
        close(stream);
        return false;
    }
    return stream_attach(channel, stream);
}

static bool start_datagrams(Channel *channel)
{
    Listener *listener;
    LIST_FOREACH(listener, &network.listeners, link)
    {
        if (listener->kind == CHANNEL_DATAGRAM && listener->port_index == channel->port_index &&
            listener->family == channel->peer.any.sa_family) {
            channel->failure = DIAL_EXISTS;
            channel->next_address = NULL;
            return datagram_attach(channel, listener, &channel->peer);
        }
    }
    channel->failure = DIAL_NETWORK_UNREACHABLE;
    return false;
}

static void try_addresses(Channel *channel)
{
    while (channel->next_address != NULL) {
        const struct addrinfo *address = channel->next_address;
        channel->next_address = address->ai_next;
        channel->peer = address_from(address->ai_addr, address->ai_addrlen);
        if (channel->kind == CHANNEL_DATAGRAM) {
            if (start_datagrams(channel)) {
                conclude(channel, PHASE_CONNECTED);
                return;
            }
        } else if (start_stream(channel)) {
            watch_set(channel->watch, false, true);
            return;
        }
    }
    conclude(channel, PHASE_UNCONNECTED);
}

static bool has_peer(int stream)
{
    Address peer;
    socklen_t size = sizeof peer;
    return getpeername(stream, &peer.any, &size) == 0;
}

void dial_finish(Channel *channel)
{
    int error = 0;
    socklen_t size = sizeof error;
    getsockopt(channel->shared.socket, SOL_SOCKET, SO_ERROR, &error, &size);
    if (error != 0) {
        channel->failure = failure_of(error);
        stream_close(channel);
        try_addresses(channel);
    } else if (has_peer(channel->shared.socket)) {
        conclude(channel, PHASE_CONNECTED);
    } else {
        watch_set(channel->watch, false, true);
    }
}

static void on_addresses(void *data, struct addrinfo *addresses)
{
    Channel *channel = data;
    channel->lookup = NULL;
    channel->addresses = channel->next_address = addresses;
    try_addresses(channel);
}

void dial_start(Channel *channel)
{
    channel->phase = PHASE_DIALLING;
    channel->lookup = names_find_addresses(channel->host, channel->port, on_addresses, channel);
}
