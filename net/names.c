/*
 * Name look-ups, each on a short-lived thread.
 *
 * The threads are detached, where libuv's pool is joined at exit: a name server that does not
 * answer must not hold up a shutdown. Questions wait in two lanes, so that clients whose addresses
 * resolve slowly do not delay outbound connections. Recent names of addresses are remembered.
 */
#include "net/names.h"

#include "net/bytes.h"
#include "net/loop.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/queue.h>
#include <uv.h>

enum {
    THREADS_PER_LANE = 4,
    REMEMBERED_NAMES = 256,
    REMEMBER_MS = 10 * 60 * 1000,
};

typedef struct Lane {
    TAILQ_HEAD(, Lookup) waiting;
    int running;
} Lane;

struct Lookup {
    TAILQ_ENTRY(Lookup) link;
    Lane *lane;
    bool waiting;
    bool has_thread;
    bool cancelled;
    AddressesFound *found_addresses;
    NameFound *found_name;
    void *data;

    /* The thread's, while it runs. */
    char *host;
    int port;
    struct addrinfo *addresses;
    Address address;
    LoopCall done;
};

typedef struct Remembered {
    Address address;
    char *name;
    uint64_t expiry;
} Remembered;

static Lane forward = {.waiting = TAILQ_HEAD_INITIALIZER(forward.waiting)};
static Lane reverse = {.waiting = TAILQ_HEAD_INITIALIZER(reverse.waiting)};
static Remembered remembered[REMEMBERED_NAMES];
static size_t next_to_forget;

static pthread_mutex_t closing = PTHREAD_MUTEX_INITIALIZER;
static bool closed; /* under `closing`: the loop may be gone */

int names_resolve(const char *host, int port, int flags, struct addrinfo **addresses)
{
    char service[sizeof "-2147483648"];
    snprintf(service, sizeof service, "%d", port);
    struct addrinfo hints = {.ai_flags = flags | AI_NUMERICSERV, .ai_socktype = SOCK_STREAM};
    int status = getaddrinfo(host, service, &hints, addresses);
    if (status != 0) {
        *addresses = NULL;
    }
    return status;
}

static char *copy_name(const char *name)
{
    return name == NULL ? NULL : net_allocated(strdup(name));
}

static void free_lookup(Lookup *lookup)
{
    if (lookup->addresses != NULL) {
        freeaddrinfo(lookup->addresses);
    }
    free(lookup->host);
    free(lookup);
}

static void *ask(void *data)
{
    Lookup *lookup = data;
    char name[NI_MAXHOST];
    if (lookup->lane == &forward) {
        names_resolve(lookup->host, lookup->port, 0, &lookup->addresses);
    } else if (getnameinfo(&lookup->address.any, address_length(&lookup->address), name,
                           sizeof name, NULL, 0, NI_NAMEREQD) == 0) {
        lookup->host = copy_name(name);
    }
    pthread_mutex_lock(&closing);
    if (closed) {
        free_lookup(lookup);
    } else {
        loop_post(&lookup->done);
    }
    pthread_mutex_unlock(&closing);
    return NULL;
}

static bool answer_without_asking(Lookup *lookup)
{
    if (lookup->lane == &forward) {
        return names_resolve(lookup->host, lookup->port, AI_NUMERICHOST, &lookup->addresses) == 0;
    }
    for (const Remembered *entry = remembered; entry < remembered + REMEMBERED_NAMES; entry++) {
        if (entry->expiry > uv_now(loop_uv()) &&
            address_compare_hosts(&entry->address, &lookup->address) == 0) {
            lookup->host = copy_name(entry->name);
            return true;
        }
    }
    return false;
}

static void remember(const Lookup *lookup)
{
    Remembered *entry = &remembered[next_to_forget++ % REMEMBERED_NAMES];
    free(entry->name);
    *entry =
        (Remembered){lookup->address, copy_name(lookup->host), uv_now(loop_uv()) + REMEMBER_MS};
}

static void start_waiting(Lane *lane)
{
    while (lane->running < THREADS_PER_LANE && !TAILQ_EMPTY(&lane->waiting)) {
        Lookup *lookup = TAILQ_FIRST(&lane->waiting);
        TAILQ_REMOVE(&lane->waiting, lookup, link);
        lookup->waiting = false;
        pthread_t thread;
        if (answer_without_asking(lookup) || pthread_create(&thread, NULL, ask, lookup) != 0) {
            loop_post(&lookup->done);
        } else {
            pthread_detach(thread);
            lookup->has_thread = true;
            lane->running++;
        }
    }
}

static void finish(void *data)
{
    Lookup *lookup = data;
    Lane *lane = lookup->lane;
    if (lookup->has_thread) {
        lane->running--;
        if (lane == &reverse) {
            remember(lookup);
        }
    }
    if (!lookup->cancelled && lane == &forward) {
        lookup->found_addresses(lookup->data, lookup->addresses);
        lookup->addresses = NULL;
    } else if (!lookup->cancelled) {
        lookup->found_name(lookup->data, lookup->host);
    }
    free_lookup(lookup);
    start_waiting(lane);
}

static Lookup *submit(Lookup question)
{
    Lookup *lookup = net_alloc(sizeof *lookup);
    *lookup = question;
    lookup->done = (LoopCall){finish, lookup, NULL};
    if (answer_without_asking(lookup)) {
        loop_post(&lookup->done);
        return lookup;
    }
    lookup->waiting = true;
    TAILQ_INSERT_TAIL(&lookup->lane->waiting, lookup, link);
    start_waiting(lookup->lane);
    return lookup;
}

Lookup *names_find_addresses(const char *host, int port, AddressesFound *found, void *data)
{
    return submit((Lookup){.lane = &forward,
                           .host = copy_name(host),
                           .port = port,
                           .found_addresses = found,
                           .data = data});
}

Lookup *names_find_name(const Address *address, NameFound *found, void *data)
{
    /* Every loopback address is this host, which no name server need be asked about. */
    Address this_host = {.v4 = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}}};
    return submit((Lookup){.lane = &reverse,
                           .address = address_is_loopback(address) ? this_host : *address,
                           .found_name = found,
                           .data = data});
}

void names_cancel(Lookup *lookup)
{
    lookup->cancelled = true;
    if (lookup->waiting) {
        TAILQ_REMOVE(&lookup->lane->waiting, lookup, link);
        free_lookup(lookup);
    }
}

void names_close(void)
{
    pthread_mutex_lock(&closing);
    closed = true;
    pthread_mutex_unlock(&closing);
}
