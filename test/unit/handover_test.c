/* What a hotboot keeps. One process plays both servers, and their client. */
#include "net/internal.h"
#include "test/unit/runner.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>
#include <uv.h>

#define SPAN(literal) ((Span){literal, sizeof(literal) - 1})

enum {
    OUTPUT_SIZE = 100000,
    OWNER_MARK = 4711,
};

static Channel *channel; /* the latest */
static const Notice *pending;
static PortSetting port = {"127.0.0.1", 0};
static NetworkSettings settings;
static const char *logged;

static void *create(Channel *created)
{
    channel = created;
    return created;
}

static void notify(void *owner, const Notice *notice)
{
    (void)owner;
    pending = notice;
}

static void dispose(void *owner)
{
    (void)owner;
}

static void save(void *owner, Bytes *state)
{
    (void)owner;
    bytes_put_number(state, OWNER_MARK);
}

static bool load(void *owner, Reader *state)
{
    (void)owner;
    return reader_number(state) == OWNER_MARK;
}

static void note_log(const char *format, ...)
{
    logged = format;
}

static void configure(ChannelKind kind)
{
    static const ChannelHandler handler = {create, notify, NULL, dispose, save, load};
    settings = (NetworkSettings){.streams = 4,
                                 .datagrams = 4,
                                 .output_limit = OUTPUT_SIZE,
                                 .handler = &handler,
                                 .log = note_log};
    settings.ports[kind] = (PortSettings){&port, 1};
}

static int connect_client(int type)
{
    Address address;
    socklen_t size = sizeof address;
    ck_assert_int_eq(getsockname(LIST_FIRST(&network.listeners)->socket, &address.any, &size), 0);
    int client = socket(AF_INET, type, 0);
    ck_assert_int_eq(connect(client, &address.any, size), 0);
    return client;
}

static int start(ChannelKind kind)
{
    loop_init();
    configure(kind);
    ck_assert(network_open(&settings, NULL));
    network_start();
    return connect_client(kind == CHANNEL_DATAGRAM ? SOCK_DGRAM : SOCK_STREAM);
}

static void say(int client, Span text)
{
    ck_assert_int_eq(send(client, text.first, text.length, 0), (ssize_t)text.length);
}

static void await(NoticeKind kind, const char *text)
{
    while (pending == NULL) {
        uv_run(loop_uv(), UV_RUN_ONCE);
    }
    ck_assert_int_eq(pending->kind, kind);
    ck_assert_uint_eq(pending->data.length, strlen(text));
    ck_assert(*text == '\0' || memcmp(pending->data.first, text, strlen(text)) == 0);
}

static void answer(bool taken)
{
    pending = NULL;
    channel_answer(channel, taken);
}

static void take(NoticeKind kind, const char *text)
{
    await(kind, text);
    answer(true);
}

/* Leaves nothing of the old server but its descriptors. */
static Bytes export_and_forget(void)
{
    Bytes state = {0};
    network_export(&state);
    if (pending != NULL) {
        answer(false);
    }
    channel_release(channel);
    loop_drain();
    ck_assert(TAILQ_EMPTY(&network.channels));
    network.stopped = false;
    return state;
}

static void resume(Bytes state)
{
    ck_assert(network_open(&settings, &(Span){state.first, state.length}));
    bytes_clear(&state);
    network_start();
}

static void stop(void)
{
    network_close();
    loop_close();
}

START_TEST(input_that_was_not_taken_comes_again)
{
    int client = start(CHANNEL_TELNET);
    await(NOTICE_ACCEPTED, "");
    resume(export_and_forget());
    take(NOTICE_ACCEPTED, "");

    say(client, SPAN("one\r\ntwo\r\nthr\377"));
    take(NOTICE_MESSAGE, "one");
    await(NOTICE_MESSAGE, "two");
    int socket = channel->shared.socket;
    Bytes state = export_and_forget();
    ck_assert_int_eq(fcntl(socket, F_GETFD), 0);
    resume(state);
    ck_assert_int_eq(fcntl(socket, F_GETFD), FD_CLOEXEC);

    say(client, SPAN("\361ee\r\n"));
    take(NOTICE_MESSAGE, "two");
    take(NOTICE_MESSAGE, "three");
    connect_client(SOCK_STREAM);
    take(NOTICE_ACCEPTED, "");
    stop();
}
END_TEST

START_TEST(unsent_output_is_sent_once)
{
    int client = start(CHANNEL_BINARY);
    take(NOTICE_ACCEPTED, "");
    size_t sent = 0;
    while (channel_is_drained(channel)) {
        char block[OUTPUT_SIZE];
        for (size_t i = 0; i < sizeof block; i++) {
            block[i] = (char)(sent++ % 251);
        }
        ChannelUpdate update = {0};
        bytes_append(&update.output, block, sizeof block);
        channel_update(channel, &update);
    }
    channel_update(channel, &(ChannelUpdate){.output_ended = true});
    resume(export_and_forget());

    size_t received = 0;
    size_t wrong = 0;
    for (ssize_t length = -1; length != 0; uv_run(loop_uv(), UV_RUN_NOWAIT)) {
        char block[OUTPUT_SIZE];
        length = recv(client, block, sizeof block, MSG_DONTWAIT);
        for (ssize_t i = 0; i < length; i++) {
            wrong += block[i] != (char)(received++ % 251);
        }
    }
    ck_assert_uint_eq(received, sent);
    ck_assert_uint_eq(wrong, 0);
    take(NOTICE_DRAINED, "");
    stop();
}
END_TEST

START_TEST(a_datagram_channel_lasts_as_long_as_its_port)
{
    int client = start(CHANNEL_DATAGRAM);
    say(client, SPAN("first"));
    take(NOTICE_ACCEPTED, "");
    resume(export_and_forget());
    say(client, SPAN("second"));
    take(NOTICE_DATAGRAM, "first");
    take(NOTICE_DATAGRAM, "second");

    Bytes state = export_and_forget();
    configure(CHANNEL_BINARY);
    resume(state);
    take(NOTICE_CLOSED, "");
    stop();
}
END_TEST

START_TEST(state_that_cannot_be_read_is_refused_by_name)
{
    loop_init();
    configure(CHANNEL_BINARY);
    ck_assert(!network_open(&settings, &SPAN("\021hydra connections\002")));
    ck_assert_ptr_nonnull(strstr(logged, "format"));
    ck_assert(!network_open(&settings, &SPAN("\021hydra connections\001\0\011\0")));
    ck_assert_ptr_nonnull(strstr(logged, "damaged"));
    logged = "";
    ck_assert(!network_open(&settings, &SPAN("something else")));
    ck_assert_ptr_nonnull(strstr(logged, "damaged"));
    stop();
}
END_TEST

int main(void)
{
    TCase *tests = tcase_create("handover");
    tcase_add_test(tests, input_that_was_not_taken_comes_again);
    tcase_add_test(tests, unsent_output_is_sent_once);
    tcase_add_test(tests, a_datagram_channel_lasts_as_long_as_its_port);
    tcase_add_test(tests, state_that_cannot_be_read_is_refused_by_name);
    return run_tests(tests);
}
