/* What the files of net/ share about ports and channels. For the loop's thread unless marked. */
#ifndef NET_INTERNAL_H
#define NET_INTERNAL_H

#include "net/loop.h"
#include "net/names.h"
#include "net/network.h"
#include "net/telnet.h"
#include "net/watch.h"

#include <pthread.h>
#include <stdatomic.h>
#include <sys/queue.h>

enum {
    READ_SIZE = 8192,            /* one read, and the longest binary message */
    INPUT_LIMIT = 2 * READ_SIZE, /* reading stops while this much is waiting */
};

/* A limit on the number of channels. For any thread. */
typedef struct Places {
    atomic_size_t taken;
    size_t limit;
} Places;

/* One socket of a port. A port has several if its host has several addresses. */
typedef struct Listener {
    LIST_ENTRY(Listener) link;
    ChannelKind kind;
    int port_index;
    int socket;
    int family;
    Watch *watch;
} Listener;

/* The first three wait for their first notice to be taken. Hotboot state holds these numbers. */
typedef enum Phase {
    PHASE_ACCEPTED,
    PHASE_CONNECTED,
    PHASE_UNCONNECTED,
    PHASE_NEW, /* outbound, and not yet dialled */
    PHASE_DIALLING,
    PHASE_OPEN,
    PHASE_ENDED, /* it has no socket, and gives no more notices */
} Phase;

typedef enum Answer {
    ANSWER_NONE,
    ANSWER_TAKEN,
    ANSWER_DECLINED,
} Answer;

/* The part of a channel that any thread may touch, under its lock. */
typedef struct Shared {
    int socket; /* of a stream, or -1; the loop alone changes it, and reads it without the lock */
    Bytes output;
    Bytes datagrams; /* records to be sent */
    Bytes challenge;
    Answer answer;
    bool posted; /* `service` is waiting for the loop */
    bool released;
    bool blocked;
    bool output_ended;
    bool broken; /* the peer takes no more output */
    bool drain_due;
    bool go_ahead;
    bool input_hidden;      /* as the owner wants it */
    bool input_hidden_sent; /* as the peer has been told */
} Shared;

struct Channel {
    /* Fixed. */
    ChannelKind kind;
    int port_index; /* -1 for an outbound stream */
    const ChannelHandler *handler;
    void *owner;
    Places *places;
    LoopCall service;

    pthread_mutex_t lock;
    Shared shared;

    /* The loop's. */
    TAILQ_ENTRY(Channel) link;
    bool linked;
    Phase phase;
    Address peer;
    Lookup *lookup; /* of the destination's addresses, later of the peer's name */
    Notice notice;
    bool notified;   /* `notice` awaits its answer */
    NoticeKind last; /* the latest notice that was answered */

    /* Streams. */
    Watch *watch;
    Terminal *terminal;
    Bytes input; /* telnet: a record for each line */
    bool input_ended;
    bool shut_down;
    TAILQ_ENTRY(Channel) linger_link;
    uint64_t linger_until; /* 0 unless it is released and still has output */

    /* Datagrams, also those of a stream. */
    Listener *listener; /* NULL until there is a datagram peer */
    Address datagram_peer;
    Bytes datagrams; /* records received */
    Bytes challenge; /* not empty while it is outstanding */
    bool attach_due;
    bool datagram_was_last;

    /* Outbound, until connected. */
    char *host;
    int port;
    struct addrinfo *addresses;
    struct addrinfo *next_address;
    DialFailure failure;
};

typedef struct Network {
    NetworkSettings settings; /* fixed */
    Places streams;
    Places datagrams;
    Places requests;
    bool running;
    bool stopped; /* for good */
    LIST_HEAD(, Listener) listeners;
    TAILQ_HEAD(, Channel) channels; /* oldest first */
} Network;

extern Network network;

/* network.c; for any thread. */
Places *places_for(ChannelKind kind);
bool places_take(Places *places);

/* Gives no more notices, and takes in what the owners have done. */
void network_stop(void);

/* channel.c; for any thread, the last two with the channel's lock. */
Channel *channel_allocate(ChannelKind kind, int port_index, Places *places);
void channel_write_locked(Channel *channel);
void channel_sync_echo_locked(Channel *channel);

/* delivery.c */

/* Gives an inbound or inherited channel an owner, and a place in the list. */
void delivery_adopt(Channel *channel);

/* Does all that can be done for a channel now, which may be to free it. */
void delivery_advance(Channel *channel);

/* The function of Channel.service. */
void delivery_service(void *data);

/* Tells the owner the peer's address, and later its name. */
void delivery_identify(Channel *channel);

/* Closes its socket and withdraws it from everything that could give it work. */
void delivery_end(Channel *channel);

/* stream.c */

/* Takes the socket over; false if it could not, and closed it. */
bool stream_attach(Channel *channel, int socket);
void stream_watch(Channel *channel, const Shared *view);
void stream_linger(Channel *channel);
void stream_close(Channel *channel);

/* Waits, for a bounded time and outside the loop, until all streams have sent their output. */
void streams_flush(void);

/* senders.c */

/* Sends what each channel's socket takes of its output, on several cores if there are many. */
void senders_send(Channel *const *channels, size_t count);

/* datagram.c */
void datagram_ready(void *data, bool readable);
void datagram_send(Channel *channel, Bytes *records);
void datagram_set_challenge(Channel *channel, Bytes *challenge);

/* False if that peer belongs to another channel. */
bool datagram_attach(Channel *channel, Listener *listener, const Address *peer);
void datagram_detach(Channel *channel);

/* dial.c */
void dial_start(Channel *channel);

/* The socket that was connecting may have become ready. */
void dial_finish(Channel *channel);
void dial_forget(Channel *channel);

/* port.c */

/* Takes the socket over; NULL if it could not, and closed it. */
Listener *listener_create(ChannelKind kind, int port_index, int socket);
void listener_free(Listener *listener);

/* Binds each port that has no inherited socket. */
bool ports_bind(void);

/* Listens wherever there is a place for another channel. */
void ports_watch(void);

/* Whether a binary and a datagram port share this index and their number. For any thread. */
bool ports_are_twins(int port_index);

/* handover.c */
bool handover_import(Span state);

/* http.c */
enum {
    HTTP_CLIENTS = 16
};
extern const ChannelHandler http_handler;

#endif
