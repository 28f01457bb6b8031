/*
 * Datagrams. A port's socket serves many channels, which are told apart by the peer's address.
 * A datagram from a stranger opens a channel; on the twin of a binary port it can only answer a
 * challenge. What finds no room, coming or going, is dropped, as anywhere else on its way.
 */
#include "net/internal.h"

#include <search.h>
#include <string.h>

enum {
    LONGEST_DATAGRAM = 65536,
    DATAGRAMS_PER_TURN = 32,
    DATAGRAM_INPUT_LIMIT = 65536, /* bytes waiting in one channel */
};

/* Trees of channels, for tsearch(). */
static void *by_peer;
static void *by_challenge;

static int compare_peers(const void *left_channel, const void *right_channel)
{
    const Channel *left = left_channel;
    const Channel *right = right_channel;
    int order = left->listener->socket - right->listener->socket;
    return order != 0 ? order : address_compare(&left->datagram_peer, &right->datagram_peer);
}

static int compare_challenges(const void *left_channel, const void *right_channel)
{
    const Channel *left = left_channel;
    const Channel *right = right_channel;
    if (left->port_index != right->port_index) {
        return left->port_index - right->port_index;
    }
    if (left->challenge.length != right->challenge.length) {
        return left->challenge.length < right->challenge.length ? -1 : 1;
    }
    int order = address_compare_hosts(&left->peer, &right->peer);
    return order != 0
               ? order
               : memcmp(left->challenge.first, right->challenge.first, left->challenge.length);
}

static bool insert(Channel *channel, void **tree, comparison_fn_t compare)
{
    return *(Channel **)net_allocated(tsearch(channel, tree, compare)) == channel;
}

static Channel *find(const Channel *key, void **tree, comparison_fn_t compare)
{
    Channel **node = tfind(key, tree, compare);
    return node == NULL ? NULL : *node;
}

bool datagram_attach(Channel *channel, Listener *listener, const Address *peer)
{
    channel->listener = listener;
    channel->datagram_peer = *peer;
    if (!insert(channel, &by_peer, compare_peers)) {
        channel->listener = NULL;
    }
    return channel->listener != NULL;
}

static void withdraw_challenge(Channel *channel)
{
    if (channel->challenge.length != 0) {
        tdelete(channel, &by_challenge, compare_challenges);
        bytes_clear(&channel->challenge);
    }
}

void datagram_detach(Channel *channel)
{
    withdraw_challenge(channel);
    if (channel->listener != NULL) {
        tdelete(channel, &by_peer, compare_peers);
        channel->listener = NULL;
    }
}

/* Of two equal challenges for one host, only the first can be answered. */
void datagram_set_challenge(Channel *channel, Bytes *challenge)
{
    if (challenge->length != 0) {
        bytes_move(&channel->challenge, challenge);
        if (!insert(channel, &by_challenge, compare_challenges)) {
            bytes_clear(&channel->challenge);
        }
    }
}

void datagram_send(Channel *channel, Bytes *records)
{
    const Address *peer = &channel->datagram_peer;
    for (; records->length != 0; bytes_drop_record(records)) {
        Span record = bytes_first_record(records);
        sendto(channel->listener->socket, record.first, record.length, 0, &peer->any,
               address_length(peer));
    }
}

static void take_response(Listener *listener, const Address *from, Span response)
{
    Channel key = {.port_index = listener->port_index,
                   .peer = *from,
                   .challenge = {.first = (char *)response.first, .length = response.length}};
    Channel *channel = find(&key, &by_challenge, compare_challenges);
    if (channel != NULL) {
        withdraw_challenge(channel);
        channel->attach_due = datagram_attach(channel, listener, from);
        delivery_advance(channel);
    }
}

static Channel *admit(Listener *listener, const Address *from)
{
    if (!places_take(&network.datagrams)) {
        return NULL;
    }
    Channel *channel = channel_allocate(CHANNEL_DATAGRAM, listener->port_index, &network.datagrams);
    channel->peer = *from;
    datagram_attach(channel, listener, from);
    delivery_adopt(channel);
    return channel;
}

static void route(Listener *listener, const Address *from, Span datagram)
{
    Channel key = {.listener = listener, .datagram_peer = *from};
    Channel *channel = find(&key, &by_peer, compare_peers);
    if (channel == NULL && ports_are_twins(listener->port_index)) {
        take_response(listener, from, datagram);
        return;
    }
    if (channel == NULL) {
        channel = admit(listener, from);
    }
    if (channel != NULL && channel->datagrams.length < DATAGRAM_INPUT_LIMIT) {
        bytes_put_record(&channel->datagrams, datagram);
        delivery_advance(channel);
    }
}

void datagram_ready(void *data, bool readable)
{
    (void)readable;
    static char scratch[LONGEST_DATAGRAM];
    Listener *listener = data;
    for (int count = 0; count < DATAGRAMS_PER_TURN; count++) {
        Address from = {.v6 = {0}};
        socklen_t size = sizeof from;
        ssize_t length = recvfrom(listener->socket, scratch, sizeof scratch, 0, &from.any, &size);
        if (length < 0) {
            break;
        }
        route(listener, &from, (Span){scratch, (size_t)length});
    }
    watch_set(listener->watch, network.running, false);
}
