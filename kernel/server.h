/* The server as a whole: its configuration, its own messages, and its end. */
#ifndef KERNEL_SERVER_H
#define KERNEL_SERVER_H

#include "config/config.h"
#include "vm/memory.h"

/* Set before any other thread starts. The working directory is the world's base directory. */
extern const Config *server_config;

/* One line on standard error, at once, from any thread. Control characters are escaped. */
void server_log(const char *format, ...) PRINTF_LIKE(1, 2);

#endif
