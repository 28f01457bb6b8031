/*
 * All connections: their memory, their peers' names, and the table behind users().
 *
 * A connection keeps its slot until the end of the task that closes it, and the slot freed last is
 * used first, which gives users() the contents and the order that it has in DGD. Readers of the
 * table take no lock: `resource_users` has them retried if it changed under them.
 */
#include "kernel/connection.h"
#include "kernel/connection_state.h"
#include "kernel/special.h"
#include "kernel/task.h"
#include "vm/array.h"
#include "vm/string.h"

enum {
    MAX_SLOTS = 1 << 21 /* more than any configuration allows in `users` and `datagram_users` */
};

typedef struct Slot {
    _Atomic ObjectId object; /* 0 in a free slot */
    _Atomic bool opened;
    uint32_t next_free; /* plus one */
} Slot;

static Slot *slots;
static _Atomic uint32_t slots_used; /* none from here on has ever been taken */
static _Atomic uint32_t slots_taken;
static uint32_t first_free; /* plus one; 0 if there is none below `slots_used` */

static pthread_mutex_t pool_lock = PTHREAD_MUTEX_INITIALIZER;
static Connection *pool;

Connection *connection_allocate(void)
{
    pthread_mutex_lock(&pool_lock);
    Connection *connection = pool;
    if (connection != NULL) {
        pool = connection->next_free;
    }
    pthread_mutex_unlock(&pool_lock);
    if (connection == NULL) {
        connection = memory_zeroed(1, sizeof *connection);
        pthread_mutex_init(&connection->identity_lock, NULL);
    }
    return connection;
}

static void set_identity(Connection *connection, const Address *address, char *name)
{
    pthread_mutex_lock(&connection->identity_lock);
    free(connection->name);
    connection->name = name;
    if (address != NULL) {
        address_format(address, connection->number);
    }
    pthread_mutex_unlock(&connection->identity_lock);
}

void connection_recycle(Connection *connection)
{
    set_identity(connection, NULL, NULL);
    connection->object = 0;
    connection->given_up = 0;
    connection->draft = (ConnectionDraft){0};
    connection->in_line_event = false;
    connection->opened = false;

    pthread_mutex_lock(&pool_lock);
    connection->next_free = pool;
    pool = connection;
    pthread_mutex_unlock(&pool_lock);
}

void connection_identify(Connection *connection, const Address *address, const char *name)
{
    set_identity(connection, address, name == NULL ? NULL : memory_text(name, strlen(name)));
}

Value connection_peer(Vm *vm, Value object, bool by_name)
{
    if (object.tag != TAG_OBJECT) {
        return value_nil();
    }
    task_read_resource(vm, &resource_users);
    Connection *connection = special_of(object.object)->connection;
    if (connection == NULL || !connection->opened) {
        return value_nil();
    }
    char text[NI_MAXHOST];
    pthread_mutex_lock(&connection->identity_lock);
    snprintf(text, sizeof text, "%s",
             by_name && connection->name != NULL ? connection->name : connection->number);
    pthread_mutex_unlock(&connection->identity_lock);
    return value_string(string_from_c(vm, text));
}

Handle *connections_users(Vm *vm)
{
    task_read_resource(vm, &resource_users);
    uint32_t used = slots_used;
    Value *users = vm_scratch(vm, (used + 1) * sizeof *users);
    size_t count = 0;
    for (uint32_t slot = 0; slot < used; slot++) {
        ObjectId object = slots[slot].object;
        if (object != 0 && slots[slot].opened && value_object_lives(vm, value_object(object))) {
            users[count++] = value_object(object);
        }
    }
    return array_from(vm, users, count);
}

uint32_t connections_count(void)
{
    return slots_taken;
}

void connections_each(void (*visit)(ObjectId object, void *data), void *data)
{
    for (uint32_t slot = 0; slot < slots_used; slot++) {
        if (slots[slot].object != 0) {
            visit(slots[slot].object, data);
        }
    }
}

void connection_table_init(void)
{
    slots = memory_reserve(MAX_SLOTS * sizeof *slots);
}

static void occupy(Connection *connection, ObjectId object, uint32_t slot)
{
    connection->object = object;
    connection->slot = slot;
    slots[slot].object = object;
    slots_taken++;
    if (slot >= slots_used) {
        slots_used = slot + 1;
    }
    special_of(object)->connection = connection;
}

void connection_enter(Connection *connection, ObjectId object)
{
    uint32_t slot = slots_used;
    if (first_free != 0) {
        slot = first_free - 1;
        first_free = slots[slot].next_free;
    }
    occupy(connection, object, slot);
}

void connection_mark_opened(Connection *connection)
{
    connection->opened = true;
    slots[connection->slot].opened = true;
}

static void add_free(uint32_t slot)
{
    slots[slot].next_free = first_free;
    first_free = slot + 1;
}

void connection_leave(Connection *connection)
{
    slots[connection->slot].object = 0;
    slots[connection->slot].opened = false;
    slots_taken--;
    add_free(connection->slot);
}

bool connection_reenter(Connection *connection, ObjectId object, uint64_t slot)
{
    if (slot >= MAX_SLOTS || slots[slot].object != 0) {
        return false;
    }
    occupy(connection, object, (uint32_t)slot);
    return true;
}

void connection_table_reindex(void)
{
    for (uint32_t slot = slots_used; slot-- > 0;) {
        if (slots[slot].object == 0) {
            add_free(slot);
        }
    }
}
