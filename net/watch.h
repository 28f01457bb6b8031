/* A socket that the loop watches. Everything here is for the loop's thread. */
#ifndef NET_WATCH_H
#define NET_WATCH_H

#include <stdbool.h>

typedef struct Watch Watch;

/*
 * It may be called when the socket is not ready after all. After an error on the socket it counts
 * as readable, and is unwatched until watch_set().
 */
typedef void WatchFunction(void *data, bool readable);

/* Takes the socket over. If the loop cannot watch it, closes it and returns NULL. */
Watch *watch_open(int socket, WatchFunction *ready, void *data);

void watch_set(Watch *watch, bool reading, bool writing);

/* Closes the socket too. */
void watch_close(Watch *watch);

/* Ends the watch, and leaves the socket open for the program that this process executes next. */
void watch_bequeath(Watch *watch);

/* Raises the limit on open files as far as it goes. */
void descriptors_raise_limit(void);

/* Whether a new socket has taken one of the last descriptors, which are kept for files. */
bool descriptor_is_reserved(int socket);

#endif
