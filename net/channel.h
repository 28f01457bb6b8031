/*
 * A channel is one conversation with a peer: a telnet or binary stream, or datagrams.
 *
 * The loop tells a channel's owner what happens in notices, one at a time: the next comes only
 * after channel_answer(). Input stays in the channel until a notice of it is taken, and reading
 * stops while much is waiting, so a peer can neither overtake the owner nor fill its memory.
 *
 * The functions are for any thread. They take no lock but the channel's own, and never wait for
 * the peer. A channel lasts until it has been released and its last notice has been answered.
 */
#ifndef NET_CHANNEL_H
#define NET_CHANNEL_H

#include "net/address.h"
#include "net/bytes.h"

typedef struct Channel Channel;

typedef enum ChannelKind {
    CHANNEL_TELNET,
    CHANNEL_BINARY,
    CHANNEL_DATAGRAM,
    CHANNEL_HTTP, /* a binary stream that net/http.c owns */
    CHANNEL_KINDS,
} ChannelKind;

typedef enum NoticeKind {
    /* The first notice is one of these three. */
    NOTICE_ACCEPTED,    /* `number` is the index of the port */
    NOTICE_CONNECTED,   /* of an outbound channel */
    NOTICE_UNCONNECTED, /* `number` is a DialFailure */

    NOTICE_DRAINED, /* all output has left */

    /* These count as input, and wait while the channel is blocked. */
    NOTICE_MESSAGE,  /* `data` is a telnet line or some binary input */
    NOTICE_ATTACHED, /* the challenge has been answered */
    NOTICE_DATAGRAM, /* in `data` */
    NOTICE_CLOSED,   /* the peer has gone, and all of its input has been taken */
} NoticeKind;

/* The numbers that LPC code gets. */
typedef enum DialFailure {
    DIAL_FAILED,
    DIAL_REFUSED,
    DIAL_HOST_UNREACHABLE,
    DIAL_NETWORK_UNREACHABLE,
    DIAL_TIMED_OUT,
    DIAL_EXISTS,
} DialFailure;

/* It stays as it is until it is answered. */
typedef struct Notice {
    NoticeKind kind;
    int number;
    Bytes data;
} Notice;

/* What owns channels. All of these are called on the loop's thread. */
typedef struct ChannelHandler {
    /* Makes the `owner` of an inbound or inherited channel. */
    void *(*create)(Channel *channel);
    void (*notify)(void *owner, const Notice *notice);

    /* The peer's address is known; `name` is NULL until its name is, too. May be NULL. */
    void (*identify)(void *owner, const Address *address, const char *name);

    /* The channel no longer exists. */
    void (*dispose)(void *owner);

    /* For a hotboot. `load` returns false if the owner has no more use for the channel. */
    void (*save)(void *owner, Bytes *state);
    bool (*load)(void *owner, Reader *state);
} ChannelHandler;

/* What the owner has done since its last update, and how it wants the channel to be. */
typedef struct ChannelUpdate {
    Bytes output;       /* encoded for the wire */
    Bytes datagram;     /* a record, or empty */
    Bytes challenge;    /* what a datagram must say to be attached to this stream, or empty */
    bool saw_drained;   /* it has acted on NOTICE_DRAINED */
    bool wants_drained; /* NOTICE_DRAINED should follow, even if the output leaves at once */
    bool prompted;      /* the output answers a telnet line */
    bool input_hidden;
    bool blocked;
    bool output_ended;
} ChannelUpdate;

/* Where an outbound channel goes. */
typedef struct Destination {
    ChannelKind kind;
    int port_index; /* the datagram port that it goes out from */
    Span host;
    int port;
} Destination;

/* NULL if there are too many channels. Nothing happens before its first update. */
Channel *channel_create(const Destination *destination, void *owner);

ChannelKind channel_kind(const Channel *channel);

/* Whether it came in by a binary port that has a datagram port for a twin. */
bool channel_takes_challenge(const Channel *channel);

/* Bytes that may be added to the output. If that is less than `wanted`, it first sends some. */
size_t channel_room(Channel *channel, size_t wanted);
size_t channel_datagram_room(Channel *channel);

/* Whether the output is still empty, as it was when NOTICE_DRAINED was given. */
bool channel_is_drained(Channel *channel);

/* Takes the bytes out of the update. */
void channel_update(Channel *channel, ChannelUpdate *update);

/* A notice that is not taken is given again when it applies. */
void channel_answer(Channel *channel, bool taken);

/* The owner is done. Its place is free at once; pending output still gets some time to leave. */
void channel_release(Channel *channel);

#endif
