/*
 * The tasks of a connection, from its beginning to its end.
 *
 * Each notice from the channel becomes one task, and is answered once that has committed. Other
 * tasks may have run in between, so a task looks again at what the notice assumed, and declines
 * the notice if input has been blocked or output added since.
 *
 * The kernel may also undo a task for good, as too large to commit. Input is then gone. A notice
 * that lasts until a task commits comes again, and this time no LPC code is called.
 */
#include "kernel/connection.h"
#include "kernel/connection_state.h"
#include "kernel/driver.h"
#include "kernel/special.h"
#include "kernel/task.h"
#include "net/telnet.h"
#include "vm/string.h"

#include <sys/queue.h>

/* The data of this file's effects. */
typedef struct Reference {
    Connection *connection;
} Reference;

static void record(Vm *vm, const EffectKind *kind, Connection *connection)
{
    Reference *reference = task_effect(vm, kind, sizeof *reference);
    reference->connection = connection;
}

static void call_user(Vm *vm, ObjectId user, const String *function, const Value *argument)
{
    task_set_user(vm, user);
    vm_call(vm, value_object(user), function, argument, argument != NULL, NULL);
}

static void call_with_number(Vm *vm, ObjectId user, const String *function, int number)
{
    Value argument = value_int(number);
    call_user(vm, user, function, &argument);
}

static void call_with_data(Vm *vm, const Connection *connection, const String *function)
{
    const Bytes *data = &connection->notice->data;
    String *text = string_new(vm, data->length == 0 ? "" : data->first, data->length);
    call_user(vm, connection->object, function, vm_push(vm, value_string(text)));
}

static void let_go(void *data)
{
    Connection *connection = ((Reference *)data)->connection;
    connection_leave(connection);
    channel_release(connection->channel);
}

static void reattach(void *data)
{
    Connection *connection = ((Reference *)data)->connection;
    special_of(connection->object)->connection = connection;
}

static void detach(Vm *vm, Connection *connection)
{
    static const EffectKind kind = {let_go, reattach};
    task_change_resource(vm, &resource_users);
    record(vm, &kind, connection);
    special_of(connection->object)->connection = NULL;
}

static void cancel_entry(void *data)
{
    Connection *connection = ((Reference *)data)->connection;
    special_of(connection->object)->connection = NULL;
    connection_leave(connection);
    connection->object = 0;
    connection->opened = false;
}

static void cancel_dial(void *data)
{
    cancel_entry(data);
    channel_release(((Reference *)data)->connection->channel);
}

bool connection_dial(Vm *vm, ObjectId object, const Destination *destination)
{
    static const EffectKind kind = {NULL, cancel_dial};
    task_claim(vm, object);
    task_change_resource(vm, &resource_users);
    Connection *connection = connection_allocate();
    connection->channel = channel_create(destination, connection);
    if (connection->channel == NULL) {
        connection_recycle(connection);
        return false;
    }
    connection_enter(connection, object);
    record(vm, &kind, connection);

    /* The first update starts the attempt. */
    connection_change(vm, connection)->has_datagrams = destination->kind == CHANNEL_DATAGRAM;
    return true;
}

static ObjectId ask_for_user(Vm *vm, ChannelKind kind, int port_index)
{
    const String *hook = kind == CHANNEL_TELNET   ? INTERNED("telnet_connect")
                         : kind == CHANNEL_BINARY ? INTERNED("binary_connect")
                                                  : INTERNED("datagram_connect");
    Value index = value_int(port_index);
    Value user = value_live(vm, driver_call(vm, hook, &index, 1));
    if (user.tag != TAG_OBJECT) {
        vm_error(vm, "driver->%s() did not return a persistent object", hook->text);
    }
    if (driver_is(user)) {
        vm_error(vm, "Cannot use driver object as user object");
    }
    if (special_is(vm, user)) {
        vm_error(vm, "User object is already special purpose");
    }
    return user.object;
}

static void run_accepted(Vm *vm, Connection *connection)
{
    static const EffectKind entry = {NULL, cancel_entry};
    ChannelKind kind = channel_kind(connection->channel);
    ObjectId user = ask_for_user(vm, kind, connection->notice->number);
    task_claim(vm, user);
    task_change_resource(vm, &resource_users);
    connection_enter(connection, user);
    record(vm, &entry, connection);
    connection_mark_opened(connection);
    connection->draft.has_datagrams = kind == CHANNEL_DATAGRAM;
    if (kind == CHANNEL_TELNET) {
        ConnectionDraft *draft = connection_change(vm, connection);
        terminal_put_greeting(&draft->update.output);
        draft->wrote = true;
    }
    call_user(vm, user, INTERNED("open"), NULL);
}

static bool still_applies(Connection *connection)
{
    switch (connection->notice->kind) {
    case NOTICE_ACCEPTED:
    case NOTICE_CONNECTED:
    case NOTICE_UNCONNECTED:
        return true;
    case NOTICE_DRAINED:
        return channel_is_drained(connection->channel);
    default:
        return !connection->draft.update.blocked;
    }
}

static void note_undone(void *data)
{
    ((Reference *)data)->connection->undone = true;
}

static void run(Vm *vm, Event *event)
{
    static const EffectKind attempt = {NULL, note_undone};
    Connection *connection = (Connection *)event;
    ObjectId user = connection->object;
    NoticeKind kind = connection->notice->kind;
    connection->undone = false;
    connection->taken = still_applies(connection);
    if (!connection->taken) {
        return;
    }
    record(vm, &attempt, connection);
    bool calls = (connection->given_up & 1U << kind) == 0;
    connection->in_line_event =
        kind == NOTICE_MESSAGE && channel_kind(connection->channel) == CHANNEL_TELNET;
    switch (kind) {
    case NOTICE_ACCEPTED:
        run_accepted(vm, connection);
        break;
    case NOTICE_CONNECTED:
        task_change_resource(vm, &resource_users);
        connection_mark_opened(connection);
        call_user(vm, user, INTERNED("open"), NULL);
        break;
    case NOTICE_UNCONNECTED:
        detach(vm, connection);
        connection_mark_opened(connection); /* DGD's users() has it during this task */
        if (calls) {
            call_with_number(vm, user, INTERNED("unconnected"), connection->notice->number);
        }
        break;
    case NOTICE_DRAINED:
        connection_change(vm, connection)->update.saw_drained = true;
        if (calls) {
            call_user(vm, user, INTERNED("message_done"), NULL);
        }
        break;
    case NOTICE_MESSAGE:
        call_with_data(vm, connection, INTERNED("receive_message"));
        break;
    case NOTICE_ATTACHED:
        connection_change(vm, connection)->has_datagrams = true;
        call_user(vm, user, INTERNED("datagram_attach"), NULL);
        break;
    case NOTICE_DATAGRAM:
        call_with_data(vm, connection, INTERNED("receive_datagram"));
        break;
    case NOTICE_CLOSED:
        detach(vm, connection);
        if (calls) {
            call_with_number(vm, user, INTERNED("close"), 0);
        }
        break;
    }
}

static void finish(Event *event, bool ran)
{
    Connection *connection = (Connection *)event;
    bool taken = ran && connection->taken;
    if (taken) {
        unsigned bit = 1U << connection->notice->kind;
        connection->given_up = (connection->given_up & ~bit) | (connection->undone ? bit : 0);
    }
    if (taken && connection->notice->kind == NOTICE_ACCEPTED && connection->object == 0) {
        channel_release(connection->channel); /* the connect hook gave no user */
    }
    channel_answer(connection->channel, taken);
}

void connection_notify(Connection *connection, const Notice *notice)
{
    connection->event = (Event){run, finish};
    connection->notice = notice;
    event_post(notice->kind == NOTICE_ACCEPTED ? SYSTEM_OBJECT : connection->object,
               &connection->event);
}

typedef struct FormerUser {
    Vm *vm;
    ObjectId user;
} FormerUser;

static void restore_user(void *data)
{
    const FormerUser *former = data;
    task_set_user(former->vm, former->user);
}

void connection_destruct(Vm *vm, ObjectId object)
{
    /* Not on the C stack: a cleanup may run after that has been unwound. */
    static const EffectKind storage = {0};
    FormerUser *former = task_effect(vm, &storage, sizeof *former);
    *former = (FormerUser){vm, task_user(vm)};
    if (former->user != object) {
        special_of(object)->connection->in_line_event = false;
    }
    vm_defer(vm, restore_user, former);
    call_with_number(vm, object, INTERNED("close"), 1);
    vm_finish_deferred(vm);

    Connection *connection = special_of(object)->connection;
    if (connection == NULL) {
        vm_error(vm, "Destructing destructed object"); /* close() has done it */
    }
    detach(vm, connection);
}

typedef struct LostConnection {
    Event event;
    ObjectId object;
    LIST_ENTRY(LostConnection) link;
} LostConnection;

static pthread_mutex_t lost_lock = PTHREAD_MUTEX_INITIALIZER;
static LIST_HEAD(, LostConnection) untold;

void connections_each_lost(void (*visit)(ObjectId object, void *data), void *data)
{
    for (const LostConnection *lost = LIST_FIRST(&untold); lost != NULL;
         lost = LIST_NEXT(lost, link)) {
        visit(lost->object, data);
    }
}

static void run_lost(Vm *vm, Event *event)
{
    call_with_number(vm, ((LostConnection *)event)->object, INTERNED("close"), 0);
}

static void finish_lost(Event *event, bool ran)
{
    (void)ran;
    pthread_mutex_lock(&lost_lock);
    LIST_REMOVE((LostConnection *)event, link);
    pthread_mutex_unlock(&lost_lock);
    free(event);
}

void connection_post_lost(ObjectId object)
{
    LostConnection *lost = memory_alloc(sizeof *lost);
    *lost = (LostConnection){.event = {run_lost, finish_lost}, .object = object};
    pthread_mutex_lock(&lost_lock);
    LIST_INSERT_HEAD(&untold, lost, link);
    pthread_mutex_unlock(&lost_lock);
    event_post(object, &lost->event);
}
