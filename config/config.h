/*
 * The configuration file: DGD's syntax and keys, plus a few of the server's own.
 *
 * A Config that has been loaded is complete and in range: every absent key holds its default, so
 * no user of it checks anything. It never changes afterwards, and any thread may read it.
 */
#ifndef HYDRA_CONFIG_CONFIG_H
#define HYDRA_CONFIG_CONFIG_H

#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

/* The exit status after a bad command line, configuration or snapshot. */
enum {
    CONFIG_EXIT_STATUS = 2
};

typedef struct ConfigPort {
    char *address; /* a host name, an IPv4 or an IPv6 address; NULL for all addresses ("*") */
    int number;
} ConfigPort;

/* Ports in the order of the file: connect hooks get the index. */
typedef struct ConfigPorts {
    ConfigPort *items;
    size_t count;
} ConfigPorts;

typedef struct ConfigStrings {
    char **items; /* `count` strings, then NULL */
    size_t count;
} ConfigStrings;

/* Each field has the name of its key. */
typedef struct Config {
    /* Host paths. A relative one, other than `directory`, starts at `directory`. */
    char *directory; /* absolute, without symbolic links, and known to exist */
    char *dump_file;
    char *swap_file;
    ConfigStrings hotboot; /* a program and its arguments; none if absent */

    /* LPC paths, as written. */
    char *auto_object;
    char *driver_object;
    char *include_file;
    ConfigStrings include_dirs;

    char *create;
    int64_t typechecking; /* 0, 1 or 2 */

    ConfigPorts telnet_port;
    ConfigPorts binary_port;
    ConfigPorts datagram_port;
    ConfigPorts metrics_port; /* a bare number here has the address 127.0.0.1 */

    int64_t users;
    int64_t datagram_users;
    int64_t editors;
    int64_t objects;
    int64_t call_outs;
    int64_t array_size;
    int64_t string_size; /* bytes */
    int64_t task_memory; /* MiB */

    int64_t checkpoint_interval; /* seconds; 0 for no checkpoints */
    int64_t memory_limit;        /* MiB; 0 for no limit */
    int64_t executor_parking;    /* 0 or 1 */
    int64_t long_task;           /* seconds after which a task is logged; 0 for never */
    int64_t lenient_restore;     /* 0 or 1 */

    /* These tune DGD's swapper and change nothing here. status() reports some of them. */
    char *ed_tmpfile;
    int64_t swap_size;
    int64_t sector_size;
    int64_t cache_size;
    int64_t swap_fragment;
    int64_t static_chunk;
    int64_t dynamic_chunk;
    int64_t dump_interval;
} Config;

/* Reads a file. If it has faults, writes each of them to `faults` and returns NULL. */
Config *config_load(const char *path, FILE *faults);

/* The same for text in memory. `path` names it in messages and anchors a relative `directory`. */
Config *config_parse(const char *path, const char *text, size_t length, FILE *faults);

void config_free(Config *config);

#endif
