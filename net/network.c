/* The network's settings, its limits on channels, and its start and end. */
#include "net/internal.h"

Network network = {.channels = TAILQ_HEAD_INITIALIZER(network.channels)};

Places *places_for(ChannelKind kind)
{
    return kind == CHANNEL_DATAGRAM ? &network.datagrams
           : kind == CHANNEL_HTTP   ? &network.requests
                                    : &network.streams;
}

bool places_take(Places *places)
{
    size_t taken = atomic_load(&places->taken);
    do {
        if (taken >= places->limit) {
            return false;
        }
    } while (!atomic_compare_exchange_weak(&places->taken, &taken, taken + 1));
    return true;
}

bool network_open(const NetworkSettings *settings, const Span *inherited)
{
    network.settings = *settings;
    network.streams.limit = settings->streams;
    network.datagrams.limit = settings->datagrams;
    network.requests.limit = HTTP_CLIENTS + 1; /* the one too many ousts the oldest */
    descriptors_raise_limit();
    if (inherited == NULL) {
        return ports_bind();
    }
    if (!handover_import(*inherited)) {
        return false;
    }
    /* A new port that cannot be had is no reason to drop everybody. */
    ports_bind();
    return true;
}

void network_start(void)
{
    network.running = !network.stopped;
    ports_watch();
    for (Channel *channel = TAILQ_FIRST(&network.channels), *next; channel != NULL;
         channel = next) {
        next = TAILQ_NEXT(channel, link);
        delivery_advance(channel);
    }
}

void network_stop(void)
{
    network.running = false;
    network.stopped = true;
    loop_drain();
}

void network_close(void)
{
    network_stop();
    Channel *channel;
    TAILQ_FOREACH(channel, &network.channels, link)
    {
        datagram_detach(channel);
    }
    while (!LIST_EMPTY(&network.listeners)) {
        Listener *listener = LIST_FIRST(&network.listeners);
        watch_close(listener->watch);
        listener_free(listener);
    }
    streams_flush();
    TAILQ_FOREACH(channel, &network.channels, link)
    {
        delivery_end(channel);
    }
    names_close();
}
