/* Kfuns for connections. Those that act on one use the connection of the calling object. */
#include "kernel/connection_state.h"
#include "kernel/driver.h"
#include "kernel/server.h"
#include "kernel/special.h"
#include "kernel/task.h"
#include "vm/kfun.h"

enum {
    HIGHEST_PORT = 65535
};

static Span span_of(const String *string)
{
    return (Span){string->text, string->length};
}

static ChannelKind kind_of(const Connection *connection)
{
    return channel_kind(connection->channel);
}

static void require_stream(Vm *vm, const Connection *connection, const char *if_closed)
{
    if (kind_of(connection) == CHANNEL_DATAGRAM) {
        vm_error(vm, "Message channel not enabled");
    }
    if (!connection->opened || connection->draft.update.output_ended) {
        vm_error(vm, "%s", if_closed);
    }
}

static int64_t send_text(Vm *vm, const String *text)
{
    if (driver_is(vm_self(vm))) {
        task_print(vm, text->text, text->length);
        return text->length;
    }
    Connection *connection = connection_of_self(vm);
    if (connection == NULL) {
        return 0;
    }
    require_stream(vm, connection, "Output channel closed");
    return (int64_t)connection_send(vm, connection, span_of(text));
}

static bool set_echo(Vm *vm, bool echo)
{
    Connection *connection = connection_of_self(vm);
    if (connection == NULL || kind_of(connection) != CHANNEL_TELNET) {
        return false;
    }
    connection_change(vm, connection)->update.input_hidden = !echo;
    return true;
}

KFUN(send_message, "int send_message(mixed message)",
     "Queues a string on this object's connection, to leave when the task ends, and returns how "
     "many of its bytes fitted; `message_done()` follows once all have left. In the driver object "
     "it writes to standard output. An int has a telnet client hide (0) or show (1) what is typed, "
     "and gives 1 on a telnet connection. Without a connection the result is 0.\n\n"
     "    send_message(\"nobody listens\") => 0\n")
{
    if (args[0].tag == TAG_STRING) {
        return value_int(send_text(vm, args[0].string));
    }
    if (args[0].tag != TAG_INT) {
        kfun_bad_argument(vm, "send_message", 1);
    }
    return value_int(set_echo(vm, args[0].integer != 0));
}

KFUN(send_close, "void send_close()",
     "Ends the output of this object's connection after what has been queued. Input still "
     "arrives.\n\n"
     "    send_close();\n")
{
    Connection *connection = connection_of_self(vm);
    if (connection != NULL) {
        require_stream(vm, connection, "Output channel already closed");
        connection_change(vm, connection)->update.output_ended = true;
    }
    return value_nil();
}

KFUN(block_input, "void block_input(int blocked)",
     "Holds back the input of this object's connection, lines already received and `close(0)` "
     "included, or lets it through again.\n\n"
     "    block_input(0);\n")
{
    Connection *connection = connection_of_self(vm);
    bool blocked = args[0].integer != 0;
    if (connection != NULL && connection->draft.update.blocked != blocked) {
        connection_change(vm, connection)->update.blocked = blocked;
    }
    return value_nil();
}

KFUN(send_datagram, "int send_datagram(string datagram)",
     "Sends a datagram on this object's connection when the task ends, and returns its length. A "
     "task can send one on each connection: a second gives 0.\n\n"
     "    send_datagram(\"nobody listens\") => 0\n")
{
    Connection *connection = connection_of_self(vm);
    if (connection == NULL) {
        return value_int(0);
    }
    if (!connection->draft.has_datagrams) {
        vm_error(vm, "Datagram channel not established");
    }
    const String *datagram = args[0].string;
    bool queued = connection_send_datagram(vm, connection, span_of(datagram));
    return value_int(queued ? datagram->length : 0);
}

KFUN(datagram_challenge, "void datagram_challenge(string challenge)",
     "Sets what the peer of this object's binary connection must send, to the datagram port of the "
     "same index and number, to gain a datagram channel. `datagram_attach()` is called when it "
     "has.\n\n"
     "    datagram_challenge(\"secret\");\n")
{
    Connection *connection = connection_of_self(vm);
    if (connection == NULL) {
        return value_nil();
    }
    if (!channel_takes_challenge(connection->channel)) {
        vm_error(vm, "Datagram channel not available");
    }
    if (connection->draft.has_datagrams) {
        vm_error(vm, "Datagram channel already established");
    }
    if (connection->draft.challenged) {
        vm_error(vm, "Datagram challenge already set");
    }
    ConnectionDraft *draft = connection_change(vm, connection);
    draft->challenged = true;
    bytes_append(&draft->update.challenge, args[0].string->text, args[0].string->length);
    return value_nil();
}

/* The calling object, if it may have an outbound connection. */
static ObjectId caller_of(Vm *vm, const char *kfun)
{
    Value self = vm_self(vm);
    if (self.tag != TAG_OBJECT) {
        vm_error(vm, "%s() in non-persistent object", kfun);
    }
    if (!value_object_lives(vm, self)) {
        vm_error(vm, "%s() in destructed object", kfun);
    }
    if (special_is(vm, self)) {
        vm_error(vm, "%s() in special purpose object", kfun);
    }
    if (driver_is(self)) {
        vm_error(vm, "Cannot use driver object as user object");
    }
    return self.object;
}

static Destination destination_of(Vm *vm, ChannelKind kind, const String *host, int64_t port)
{
    if (port < 1 || port > HIGHEST_PORT) {
        vm_error(vm, "Port number out of range");
    }
    if (host->length == 0 || host->length >= NI_MAXHOST ||
        memchr(host->text, '\0', host->length) != NULL) {
        vm_error(vm, "Unknown address");
    }
    return (Destination){.kind = kind, .port_index = -1, .host = span_of(host), .port = (int)port};
}

static Value dial(Vm *vm, ObjectId caller, const Destination *destination)
{
    if (!connection_dial(vm, caller, destination)) {
        vm_error(vm, "Max number of connection objects exceeded");
    }
    return value_nil();
}

KFUN(connect, "void connect(string host, int port, varargs string unused)",
     "Starts a binary connection from this object when the task ends. A later task calls `open()`, "
     "or `unconnected(reason)` with a reason from `<connect.h>`.\n\n"
     "    connect(\"localhost\", 0) => error \"Port number out of range\"\n",
     .version = 1)
{
    ObjectId caller = caller_of(vm, "connect");
    Destination destination = destination_of(vm, CHANNEL_BINARY, args[0].string, args[1].integer);
    return dial(vm, caller, &destination);
}

KFUN(connect_datagram,
     "void connect_datagram(int port_index, string host, int port, varargs string unused)",
     "Like `connect()`, for datagrams from the datagram port with this index in the configuration. "
     "It needs no answer from the peer.\n\n"
     "    connect_datagram(9, \"localhost\", 4000) => error \"No such datagram port\"\n")
{
    ObjectId caller = caller_of(vm, "connect_datagram");
    Destination destination = destination_of(vm, CHANNEL_DATAGRAM, args[1].string, args[2].integer);
    if ((uint64_t)args[0].integer >= server_config->datagram_port.count) {
        vm_error(vm, "No such datagram port");
    }
    destination.port_index = (int)args[0].integer;
    return dial(vm, caller, &destination);
}

KFUN(this_user, "object this_user()",
     "The object whose connection began this task; nil in callouts and connect hooks.\n\n"
     "    this_user() => nil\n")
{
    ObjectId user = task_user(vm);
    return user == 0 ? value_nil() : value_live(vm, value_object(user));
}

KFUN(users, "object *users()",
     "The objects that have an open connection.\n\n"
     "    users() => ({ })\n")
{
    return value_handle(connections_users(vm));
}

KFUN(query_ip_number, "string query_ip_number(object user)",
     "The IPv4 or IPv6 address of an object's peer, or nil if it has no connection.\n\n"
     "    query_ip_number(this_object()) => nil\n")
{
    return connection_peer(vm, args[0], false);
}

KFUN(query_ip_name, "string query_ip_name(object user)",
     "The host name of an object's peer, or nil if it has no connection. It never waits: until the "
     "name is known, and if there is none, it gives the address.\n\n"
     "    query_ip_name(this_object()) => nil\n")
{
    return connection_peer(vm, args[0], true);
}
