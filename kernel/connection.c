/* Sets up the network from the configuration, and carries connections across a hotboot. */
#include "kernel/connection.h"

#include "kernel/connection_state.h"
#include "kernel/objects.h"
#include "kernel/server.h"
#include "net/loop.h"
#include "net/network.h"

static void (*write_other_metrics)(FILE *page);

static void *create(Channel *channel)
{
    Connection *connection = connection_allocate();
    connection->channel = channel;
    return connection;
}

static void notify(void *owner, const Notice *notice)
{
    connection_notify(owner, notice);
}

static void identify(void *owner, const Address *address, const char *name)
{
    connection_identify(owner, address, name);
}

static void dispose(void *owner)
{
    connection_recycle(owner);
}

/* This is the end of a channel's record: see net/handover.c for what may change. */
static void save(void *owner, Bytes *state)
{
    const Connection *connection = owner;
    const ConnectionDraft *draft = &connection->draft;
    bytes_put_number(state, connection->object);
    bytes_put_number(state, connection->slot);
    bytes_put_number(state, connection->opened);
    bytes_put_number(state, draft->update.input_hidden);
    bytes_put_number(state, draft->update.blocked);
    bytes_put_number(state, draft->update.output_ended);
    bytes_put_number(state, draft->challenged);
    bytes_put_number(state, draft->has_datagrams);
}

/* The hotboot command may name a snapshot that lacks the object. */
static bool exists(ObjectId object)
{
    if (slot_of(object) >= slot_capacity) {
        return false;
    }
    uint64_t life = atomic_load(&lives[slot_of(object)].word);
    return life_matches(life, object) && (life & LIFE_ALIVE) != 0;
}

static bool load(void *owner, Reader *state)
{
    Connection *connection = owner;
    ConnectionDraft *draft = &connection->draft;
    ObjectId object = reader_number(state);
    uint64_t slot = reader_number(state);
    bool opened = reader_number(state) != 0;
    draft->update.input_hidden = reader_number(state) != 0;
    draft->update.blocked = reader_number(state) != 0;
    draft->update.output_ended = reader_number(state) != 0;
    draft->challenged = reader_number(state) != 0;
    draft->has_datagrams = reader_number(state) != 0;
    if (object == 0) {
        return true; /* the connect hook is still to be called */
    }
    if (state->failed || !exists(object) || !connection_reenter(connection, object, slot)) {
        return false;
    }
    if (opened) {
        connection_mark_opened(connection);
    }
    return true;
}

static void write_metrics(FILE *page)
{
    fprintf(page,
            "# HELP hydra_connections Connections that objects have.\n"
            "# TYPE hydra_connections gauge\n"
            "hydra_connections %u\n",
            connections_count());
    if (write_other_metrics != NULL) {
        write_other_metrics(page);
    }
}

void connections_add_metrics(void (*write)(FILE *page))
{
    write_other_metrics = write;
}

/* It lasts as long as the process. */
static PortSettings port_settings(const ConfigPorts *ports)
{
    PortSetting *items = memory_zeroed(ports->count + 1, sizeof *items);
    for (size_t i = 0; i < ports->count; i++) {
        items[i] = (PortSetting){ports->items[i].address, ports->items[i].number};
    }
    return (PortSettings){items, ports->count};
}

bool connections_open(const Buffer *hotboot)
{
    static const ChannelHandler handler = {create, notify, identify, dispose, save, load};
    const Config *config = server_config;
    NetworkSettings settings = {
        .ports = {[CHANNEL_TELNET] = port_settings(&config->telnet_port),
                  [CHANNEL_BINARY] = port_settings(&config->binary_port),
                  [CHANNEL_DATAGRAM] = port_settings(&config->datagram_port),
                  [CHANNEL_HTTP] = port_settings(&config->metrics_port)},
        .streams = (size_t)config->users,
        .datagrams = (size_t)config->datagram_users,
        .output_limit = (size_t)config->string_size,
        .handler = &handler,
        .write_metrics = write_metrics,
        .log = server_log,
    };
    connection_table_init();
    bool opened =
        network_open(&settings, hotboot == NULL ? NULL : &(Span){hotboot->items, hotboot->count});
    connection_table_reindex();
    return opened;
}

static void start(void *data)
{
    (void)data;
    network_start();
}

void connections_start(void)
{
    loop_call(start, NULL);
}

void connections_close(void)
{
    network_close();
}

void connections_export(Buffer *hotboot)
{
    Bytes state = {0};
    network_export(&state);
    buffer_append(hotboot, state.first, state.length);
    bytes_clear(&state);
}
