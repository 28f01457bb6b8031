/*
 * A task's changes to a connection, and their way out at commit.
 *
 * The first change records an effect, which holds the draft as it was; so does each change in an
 * atomic function. Undoing one puts that draft back, and the first to commit hands all of it over.
 */
#include "kernel/connection_state.h"
#include "kernel/special.h"
#include "kernel/task.h"
#include "net/telnet.h"
#include "vm/string.h"

typedef struct Change {
    Connection *connection;
    ConnectionDraft before; /* of its bytes, only the lengths mean anything */
} Change;

static void publish(void *data)
{
    Connection *connection = ((Change *)data)->connection;
    ConnectionDraft *draft = &connection->draft;
    if (!draft->changed) {
        return;
    }
    bool wrote = draft->wrote || draft->update.input_hidden != draft->was_hidden;
    draft->update.wants_drained = wrote && draft->hears_drained;
    draft->update.prompted = wrote && draft->answers_line;
    channel_update(connection->channel, &draft->update);
    draft->changed = draft->wrote = draft->update.saw_drained = false;
}

static void cut_back(Bytes *before, Bytes *now)
{
    bytes_truncate(now, before->length);
    *before = *now;
}

static void undo(void *data)
{
    Change *change = data;
    ConnectionDraft *draft = &change->connection->draft;
    cut_back(&change->before.update.output, &draft->update.output);
    cut_back(&change->before.update.datagram, &draft->update.datagram);
    cut_back(&change->before.update.challenge, &draft->update.challenge);
    *draft = change->before;
}

Connection *connection_of_self(Vm *vm)
{
    Value self = vm_self(vm);
    if (self.tag != TAG_OBJECT || !value_object_lives(vm, self)) {
        return NULL;
    }
    task_claim(vm, self.object);
    return special_of(self.object)->connection;
}

ConnectionDraft *connection_change(Vm *vm, Connection *connection)
{
    static const EffectKind kind = {publish, undo};
    ConnectionDraft *draft = &connection->draft;
    if (!draft->changed || vm_in_atomic(vm)) {
        Change *change = task_effect(vm, &kind, sizeof *change);
        *change = (Change){connection, *draft};
    }
    if (!draft->changed) {
        const Program *program = vm_program_of(vm, value_object(connection->object));
        draft->changed = true;
        draft->was_hidden = draft->update.input_hidden;
        draft->answers_line = connection->in_line_event && task_user(vm) == connection->object;

        /* Without the function, output that leaves at once need not cost a second task. */
        draft->hears_drained = program_find(program, INTERNED("message_done")) != NULL;
    }
    return draft;
}

size_t connection_send(Vm *vm, Connection *connection, Span text)
{
    ConnectionDraft *draft = connection_change(vm, connection);
    Bytes *output = &draft->update.output;
    bool is_telnet = channel_kind(connection->channel) == CHANNEL_TELNET;
    size_t longest = is_telnet ? 2 * text.length : text.length;
    size_t room = channel_room(connection->channel, output->length + longest);
    room = room > output->length ? room - output->length : 0;
    draft->wrote = true;
    if (is_telnet) {
        return terminal_put_text(output, text, room);
    }
    size_t length = text.length < room ? text.length : room;
    bytes_append(output, text.first, length);
    return length;
}

bool connection_send_datagram(Vm *vm, Connection *connection, Span datagram)
{
    if (connection->draft.update.datagram.length != 0 ||
        channel_datagram_room(connection->channel) <= datagram.length) {
        return false;
    }
    bytes_put_record(&connection_change(vm, connection)->update.datagram, datagram);
    return true;
}
