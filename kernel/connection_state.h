/*
 * What the kernel knows of one connection; for kernel/connection*.c and the network kfuns.
 *
 * A task changes a connection only under a claim on its object, and only in the draft, which goes
 * to the channel in one update when the task commits. So output leaves once, in commit order, and
 * needs no lock that connections share. Which objects have a connection is `resource_users`: only
 * the tasks that open or close one become irrevocable.
 */
#ifndef KERNEL_CONNECTION_STATE_H
#define KERNEL_CONNECTION_STATE_H

#include "kernel/event.h"
#include "net/channel.h"

#include <netdb.h>
#include <pthread.h>

/* All that a failing atomic function or an abandoned task undoes. */
typedef struct ConnectionDraft {
    ChannelUpdate update; /* its last three flags last from task to task */
    bool challenged;
    bool has_datagrams;

    /* Of the running task. */
    bool changed;
    bool wrote;
    bool was_hidden;    /* update.input_hidden before the task */
    bool hears_drained; /* the object has a message_done() */
    bool answers_line;  /* the task began with a line from this connection */
} ConnectionDraft;

/* Its memory is reused but never freed, so a task that is about to be retried may still read it. */
typedef struct Connection {
    /* These pass from the loop to an executor with the event, and back with the answer. */
    Event event;
    const Notice *notice;
    bool taken;
    bool undone;       /* the latest attempt at its task was */
    unsigned given_up; /* a bit for each kind of notice whose last task was undone for good */

    /* Fixed once an object has it. */
    Channel *channel;
    ObjectId object;
    uint32_t slot;

    /* Under a claim on the object. */
    ConnectionDraft draft;
    bool in_line_event; /* the latest of its events to start is a telnet line */

    /* Changes under `resource_users`. False while an outbound one is being made. */
    _Atomic bool opened;

    pthread_mutex_t identity_lock;
    char number[ADDRESS_TEXT_SIZE];
    char *name; /* NULL until it is known */

    struct Connection *next_free;
} Connection;

/* connection_table.c */

Connection *connection_allocate(void);
void connection_recycle(Connection *connection);

/* On the loop: what query_ip_number() and query_ip_name() give. */
void connection_identify(Connection *connection, const Address *address, const char *name);

/* The peer of any object or light-weight object, as a string, or nil. */
Value connection_peer(Vm *vm, Value object, bool by_name);

/* users(). */
Handle *connections_users(Vm *vm);

void connection_table_init(void);

/* These are called under `resource_users`, or before the first task. */
void connection_enter(Connection *connection, ObjectId object);
void connection_mark_opened(Connection *connection);
void connection_leave(Connection *connection);

/* After a hotboot: takes the same slot as before. False if that is out of the question. */
bool connection_reenter(Connection *connection, ObjectId object, uint64_t slot);

/* After the last connection_reenter(). */
void connection_table_reindex(void);

/* connection_draft.c */

/* Claims the object whose code is running, and gives its connection or NULL. */
Connection *connection_of_self(Vm *vm);

/* The draft of a claimed connection, which may be changed until LPC code runs. */
ConnectionDraft *connection_change(Vm *vm, Connection *connection);

/* Queues as much of the text as fits, and returns how much that is. */
size_t connection_send(Vm *vm, Connection *connection, Span text);

/* False if this task has already sent one, or too many are waiting. */
bool connection_send_datagram(Vm *vm, Connection *connection, Span datagram);

/* connection_events.c */

/* On the loop: posts the task for a notice. */
void connection_notify(Connection *connection, const Notice *notice);

/* Gives a live object that is not special an outbound connection. False if there are too many. */
bool connection_dial(Vm *vm, ObjectId object, const Destination *destination);

#endif
