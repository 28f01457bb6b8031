/*
 * Readiness of sockets, from libuv. Its streams are not used, since they hide three things that
 * the server decides: when to accept, how much is unsent, and which descriptors outlive an exec.
 */
#include "net/watch.h"

#include "net/bytes.h"
#include "net/loop.h"

#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>
#include <uv.h>

enum {
    RESERVED_DESCRIPTORS = 32
};

struct Watch {
    uv_poll_t handle;
    int socket;
    int events;
    WatchFunction *ready;
    void *data;
};

static int descriptor_limit = INT_MAX;

static void on_poll(uv_poll_t *handle, int status, int events)
{
    Watch *watch = (Watch *)handle;
    if (status < 0) {
        watch_set(watch, false, false);
    }
    watch->ready(watch->data, status < 0 || (events & UV_READABLE) != 0);
}

Watch *watch_open(int socket, WatchFunction *ready, void *data)
{
    Watch *watch = net_alloc(sizeof *watch);
    if (uv_poll_init(loop_uv(), &watch->handle, socket) < 0) {
        free(watch);
        close(socket);
        return NULL;
    }
    watch->socket = socket;
    watch->ready = ready;
    watch->data = data;
    return watch;
}

void watch_set(Watch *watch, bool reading, bool writing)
{
    int events = (reading ? UV_READABLE : 0) | (writing ? UV_WRITABLE : 0);
    if (events != watch->events) {
        watch->events = events;
        loop_require(events != 0 ? uv_poll_start(&watch->handle, events, on_poll)
                                 : uv_poll_stop(&watch->handle),
                     "watch a socket");
    }
}

static void free_watch(uv_handle_t *handle)
{
    free(handle);
}

void watch_close(Watch *watch)
{
    uv_close((uv_handle_t *)&watch->handle, free_watch);
    close(watch->socket);
}

void watch_bequeath(Watch *watch)
{
    uv_close((uv_handle_t *)&watch->handle, free_watch);
    fcntl(watch->socket, F_SETFD, 0);
}

void descriptors_raise_limit(void)
{
    struct rlimit limit;
    getrlimit(RLIMIT_NOFILE, &limit);
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){limit.rlim_max, limit.rlim_max});
    getrlimit(RLIMIT_NOFILE, &limit);
    descriptor_limit = limit.rlim_cur < INT_MAX ? (int)limit.rlim_cur : INT_MAX;
}

/* A new descriptor is the lowest free one, so a high number means that all below are in use. */
bool descriptor_is_reserved(int socket)
{
    return socket >= descriptor_limit - RESERVED_DESCRIPTORS;
}
