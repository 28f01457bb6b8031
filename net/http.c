/*
 * The metrics page, over just enough HTTP: one GET or HEAD request for each connection.
 * Clients that never finish a request need no timer, because a newcomer ousts the oldest.
 */
#include "net/internal.h"

#include <stdlib.h>
#include <string.h>

enum {
    REQUEST_LIMIT = 8192
};

typedef struct Client {
    TAILQ_ENTRY(Client) link;
    Channel *channel;
    Bytes request;
    bool served;
} Client;

static TAILQ_HEAD(, Client) unserved = TAILQ_HEAD_INITIALIZER(unserved); /* oldest first */

static void mark_served(Client *client)
{
    if (!client->served) {
        client->served = true;
        TAILQ_REMOVE(&unserved, client, link);
    }
}

static void dismiss(Client *client)
{
    mark_served(client);
    channel_release(client->channel);
}

static bool starts_with(const Bytes *request, size_t offset, const char *text)
{
    size_t length = strlen(text);
    return request->length >= offset + length && memcmp(request->first + offset, text, length) == 0;
}

static void respond(Client *client, const char *status, Span body)
{
    char head[256];
    int length = snprintf(head, sizeof head,
                          "HTTP/1.1 %s\r\n"
                          "Allow: GET, HEAD\r\n"
                          "Connection: close\r\n"
                          "Content-Length: %zu\r\n"
                          "Content-Type: text/plain; version=0.0.4; charset=utf-8\r\n\r\n",
                          status, body.length);
    ChannelUpdate update = {0};
    bytes_append(&update.output, head, (size_t)length);
    if (!starts_with(&client->request, 0, "HEAD ")) {
        bytes_append(&update.output, body.first, body.length);
    }
    channel_update(client->channel, &update);
    dismiss(client);
}

static void refuse(Client *client, const char *status, const char *explanation)
{
    respond(client, status, (Span){explanation, strlen(explanation)});
}

static void serve_metrics(Client *client)
{
    char *text = NULL;
    size_t length = 0;
    FILE *page = net_allocated(open_memstream(&text, &length));
    network.settings.write_metrics(page);
    fclose(page);
    respond(client, "200 OK", (Span){text, length});
    free(text);
}

static void serve(Client *client)
{
    const Bytes *request = &client->request;
    size_t path = starts_with(request, 0, "GET ")    ? strlen("GET ")
                  : starts_with(request, 0, "HEAD ") ? strlen("HEAD ")
                                                     : 0;
    if (path == 0) {
        refuse(client, "405 Method Not Allowed", "Only GET and HEAD are served.\n");
    } else if (starts_with(request, path, "/metrics ") || starts_with(request, path, "/metrics?") ||
               starts_with(request, path, "/ ")) {
        serve_metrics(client);
    } else {
        refuse(client, "404 Not Found", "The only page is /metrics.\n");
    }
}

static void receive(Client *client, const Bytes *data)
{
    Bytes *request = &client->request;
    bytes_append(request, data->first, data->length);
    if (request->length > REQUEST_LIMIT) {
        refuse(client, "431 Request Header Fields Too Large", "A request may have 8192 bytes.\n");
    } else if (memmem(request->first, request->length, "\n\r\n", 3) != NULL ||
               memmem(request->first, request->length, "\n\n", 2) != NULL) {
        serve(client);
    }
}

static void notify(void *owner, const Notice *notice)
{
    Client *client = owner;
    if (notice->kind == NOTICE_MESSAGE) {
        receive(client, &notice->data);
    } else if (notice->kind == NOTICE_CLOSED) {
        dismiss(client);
    }
    channel_answer(client->channel, true);
}

static void *create(Channel *channel)
{
    if (atomic_load(&network.requests.taken) > HTTP_CLIENTS) {
        dismiss(TAILQ_FIRST(&unserved));
    }
    Client *client = net_alloc(sizeof *client);
    client->channel = channel;
    TAILQ_INSERT_TAIL(&unserved, client, link);
    return client;
}

static void dispose(void *owner)
{
    Client *client = owner;
    mark_served(client);
    bytes_clear(&client->request);
    free(client);
}

const ChannelHandler http_handler = {.create = create, .notify = notify, .dispose = dispose};
