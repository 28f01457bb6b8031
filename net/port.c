/*
 * Listening ports. While there is no place for another channel a port is not watched, and new
 * clients wait in the operating system's queue. Without a descriptor for them they are refused.
 */
#include "net/internal.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <uv.h>

enum {
    ACCEPTS_PER_TURN = 32,
    REST_MS = 100,        /* after accept() fails, lest the loop spin */
    COMPLAINT_MS = 60000, /* between two messages about refused clients */
};

static const char *const port_keys[CHANNEL_KINDS] = {"telnet_port", "binary_port", "datagram_port",
                                                     "metrics_port"};

static Alarm *rest_alarm;
static bool resting;
static uint64_t next_complaint;

bool ports_are_twins(int port_index)
{
    const PortSettings *binary = &network.settings.ports[CHANNEL_BINARY];
    const PortSettings *datagram = &network.settings.ports[CHANNEL_DATAGRAM];
    return port_index >= 0 && (size_t)port_index < binary->count &&
           (size_t)port_index < datagram->count &&
           binary->items[port_index].number == datagram->items[port_index].number;
}

void ports_watch(void)
{
    Listener *listener;
    LIST_FOREACH(listener, &network.listeners, link)
    {
        const Places *places = places_for(listener->kind);
        bool wanted = listener->kind == CHANNEL_DATAGRAM ||
                      (!resting && atomic_load(&places->taken) < places->limit);
        watch_set(listener->watch, network.running && wanted, false);
    }
}

static void complain(const char *cause)
{
    if (uv_now(loop_uv()) >= next_complaint) {
        next_complaint = uv_now(loop_uv()) + COMPLAINT_MS;
        network.settings.log("refusing new connections: %s", cause);
    }
}

static void end_rest(void *data)
{
    (void)data;
    resting = false;
    ports_watch();
}

static void rest(int error)
{
    complain(strerror(error));
    if (rest_alarm == NULL) {
        rest_alarm = alarm_create(end_rest, NULL);
    }
    resting = true;
    alarm_set(rest_alarm, REST_MS);
}

/* A socket, or -1 if none is to be had in this turn. */
static int accept_socket(const Listener *listener, Address *peer)
{
    socklen_t size = sizeof *peer;
    int stream = accept4(listener->socket, &peer->any, &size, SOCK_NONBLOCK | SOCK_CLOEXEC);
    if (stream < 0 && errno != EAGAIN && errno != EINTR && errno != ECONNABORTED) {
        rest(errno);
    }
    if (stream >= 0 && descriptor_is_reserved(stream)) {
        complain("out of file descriptors; raise the hard limit (ulimit -Hn)");
        close(stream);
        return -1;
    }
    return stream;
}

static void on_clients(void *data, bool readable)
{
    (void)readable;
    Listener *listener = data;
    Places *places = places_for(listener->kind);
    for (int count = 0; count < ACCEPTS_PER_TURN && places_take(places); count++) {
        Address peer = {.v6 = {0}};
        int stream = accept_socket(listener, &peer);
        if (stream < 0) {
            atomic_fetch_sub(&places->taken, 1);
            break;
        }
        Channel *channel = channel_allocate(listener->kind, listener->port_index, places);
        channel->peer = peer;
        delivery_adopt(channel);
        if (stream_attach(channel, stream)) {
            delivery_advance(channel);
        } else {
            channel_release(channel);
        }
    }
    ports_watch();
}

Listener *listener_create(ChannelKind kind, int port_index, int socket)
{
    Listener *listener = net_alloc(sizeof *listener);
    *listener = (Listener){.kind = kind, .port_index = port_index, .socket = socket};
    socklen_t size = sizeof listener->family;
    getsockopt(socket, SOL_SOCKET, SO_DOMAIN, &listener->family, &size);
    listener->watch =
        watch_open(socket, kind == CHANNEL_DATAGRAM ? datagram_ready : on_clients, listener);
    if (listener->watch == NULL) {
        free(listener);
        return NULL;
    }
    LIST_INSERT_HEAD(&network.listeners, listener, link);
    return listener;
}

void listener_free(Listener *listener)
{
    LIST_REMOVE(listener, link);
    free(listener);
}

/* Returns 0 or an errno. */
static int bind_address(ChannelKind kind, int port_index, const struct addrinfo *address)
{
    bool is_stream = kind != CHANNEL_DATAGRAM;
    int type = (is_stream ? SOCK_STREAM : SOCK_DGRAM) | SOCK_NONBLOCK | SOCK_CLOEXEC;
    int port = socket(address->ai_family, type, 0);
    if (port < 0) {
        return errno;
    }
    const int on = 1;
    if (is_stream) {
        /* Not for datagrams, where it would let two servers share the port. */
        setsockopt(port, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
    }
    if (address->ai_family == AF_INET6) {
        setsockopt(port, IPPROTO_IPV6, IPV6_V6ONLY, &on, sizeof on);
    }
    if (bind(port, address->ai_addr, address->ai_addrlen) < 0 ||
        (is_stream && listen(port, INT_MAX) < 0)) {
        int error = errno;
        close(port);
        return error;
    }
    return listener_create(kind, port_index, port) == NULL ? ENOMEM : 0;
}

/* A hosts file may give an address twice. */
static bool is_repeated(const struct addrinfo *addresses, const struct addrinfo *address)
{
    for (const struct addrinfo *other = addresses; other != address; other = other->ai_next) {
        if (other->ai_addrlen == address->ai_addrlen &&
            memcmp(other->ai_addr, address->ai_addr, address->ai_addrlen) == 0) {
            return true;
        }
    }
    return false;
}

/* Addresses that this machine lacks, such as those of IPv6, are skipped if another will do. */
static int bind_addresses(ChannelKind kind, int port_index, const struct addrinfo *addresses)
{
    bool bound = false;
    int error = 0;
    for (const struct addrinfo *address = addresses; address != NULL; address = address->ai_next) {
        if (is_repeated(addresses, address)) {
            continue;
        }
        error = bind_address(kind, port_index, address);
        if (error != 0 && error != EAFNOSUPPORT && error != EADDRNOTAVAIL) {
            return error;
        }
        bound |= error == 0;
    }
    return bound ? 0 : error;
}

static bool bind_port(ChannelKind kind, int port_index)
{
    const PortSetting *port = &network.settings.ports[kind].items[port_index];
    struct addrinfo *addresses;
    int status = names_resolve(port->host, port->number, AI_PASSIVE, &addresses);
    const char *cause;
    if (status != 0) {
        cause = gai_strerror(status);
    } else {
        int error = bind_addresses(kind, port_index, addresses);
        freeaddrinfo(addresses);
        if (error == 0) {
            return true;
        }
        cause = strerror(error);
    }
    network.settings.log("%s: cannot listen on port %d of %s: %s", port_keys[kind], port->number,
                         port->host != NULL ? port->host : "*", cause);
    return false;
}

static bool is_bound(ChannelKind kind, int port_index)
{
    const Listener *listener;
    LIST_FOREACH(listener, &network.listeners, link)
    {
        if (listener->kind == kind && listener->port_index == port_index) {
            return true;
        }
    }
    return false;
}

bool ports_bind(void)
{
    bool all = true;
    for (ChannelKind kind = 0; kind < CHANNEL_KINDS; kind++) {
        for (int index = 0; (size_t)index < network.settings.ports[kind].count; index++) {
            all &= is_bound(kind, index) || bind_port(kind, index);
        }
    }
    return all;
}
