/* The server as a whole: its configuration, its own messages, and its end. */
#ifndef KERNEL_SERVER_H
#define KERNEL_SERVER_H

#include "config/command_line.h"
#include "config/config.h"
#include "vm/memory.h"

/* Set before any other thread starts. The working directory is the world's base directory. */
extern const Config *server_config;

/* When this process started, and when its world first did, in seconds since 1970. */
extern int64_t server_boot_time;
extern int64_t server_start_time;

/* The seconds for which the world has run: before this boot, and in all. */
extern int64_t server_earlier_uptime;
int64_t server_uptime(void);

/* Runs the world until it is shut down. Returns the exit status. */
int server_run(const Config *config, const CommandLine *line);

/* From any thread: no task starts after this, and those that run are abandoned. */
void server_stop(int status);

/* The same, from an executor that is alone, and then the `hotboot` command goes on from that cut.
 */
void server_stop_for_hotboot(uint64_t cut);

/* Sets up a kernel that can hold a world of so many slots, and is not going to run it. */
void server_set_up_bare(int typechecking, uint32_t slots);

/* One line on standard error, at once, from any thread. Control characters are escaped. */
void server_log(const char *format, ...) PRINTF_LIKE(1, 2);

#endif
