/* The network as a whole: its ports, its start and its end. For the loop's thread. */
#ifndef NET_NETWORK_H
#define NET_NETWORK_H

#include "net/channel.h"

#include <stdio.h>

typedef struct PortSetting {
    const char *host; /* NULL for all addresses */
    int number;
} PortSetting;

typedef struct PortSettings {
    const PortSetting *items;
    size_t count;
} PortSettings;

typedef struct NetworkSettings {
    PortSettings ports[CHANNEL_KINDS];
    size_t streams;      /* the most telnet and binary channels */
    size_t datagrams;    /* the most datagram channels */
    size_t output_limit; /* the most bytes that wait to leave one channel */
    const ChannelHandler *handler;
    void (*write_metrics)(FILE *text); /* the page that CHANNEL_HTTP ports serve */
    void (*log)(const char *format, ...) __attribute__((format(printf, 1, 2)));
} NetworkSettings;

/*
 * Binds the ports, after taking over what network_export() wrote if `inherited` is not NULL.
 * On failure it logs the cause and returns false. What the settings point to must last.
 */
bool network_open(const NetworkSettings *settings, const Span *inherited);

/* No notice is given before this. */
void network_start(void);

/* One of these two ends it, once no other thread uses a channel. */

/* Sends pending output, within a bounded time, and closes every socket. */
void network_close(void);

/* Describes ports and channels to the program that this process executes next. */
void network_export(Bytes *state);

#endif
