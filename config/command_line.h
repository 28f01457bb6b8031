/*
 * The command line: hydra [-N] [OPTION...] CONFIG [SNAPSHOT [OLDER]]
 *
 * An option is one row of the table in command_line.c and one field here. The strings point into
 * argv, so relative paths start at the folder in which the server was started.
 */
#ifndef HYDRA_CONFIG_COMMAND_LINE_H
#define HYDRA_CONFIG_COMMAND_LINE_H

#include <stdbool.h>
#include <stdio.h>

#define HYDRA_VERSION "0.1.0"

enum {
    COMMAND_LINE_MAX_EXECUTORS = 256
};

typedef enum CommandMode {
    COMMAND_SERVE,   /* run the world of `config` */
    COMMAND_VERIFY,  /* check the snapshot `file` */
    COMMAND_RUN,     /* call main() in the LPC `file` with `arguments`; there is no `config` */
    COMMAND_CHECK,   /* compile the files `arguments`, at least one, in the world of `config` */
    COMMAND_INIT,    /* create a world in the folder `file` */
    COMMAND_KFUNS,   /* print the reference of the kfuns */
    COMMAND_DONE,    /* --help or --version has been answered: exit with status 0 */
    COMMAND_INVALID, /* the fault has been reported: exit with CONFIG_EXIT_STATUS */
} CommandMode;

typedef struct CommandLine {
    CommandMode mode;
    int executors; /* -N, or the number of cores available */
    bool cold;
    const char *profile; /* where to write sampled LPC stacks, or NULL */
    const char *file;    /* the argument of the option that chose the mode */
    char *const *arguments;
    int argument_count;
    const char *config;
    const char *snapshot; /* or NULL */
    const char *older;    /* or NULL */
} CommandLine;

/* The cores that this process may use, up to the most executors. */
int command_line_cores(void);

/* Answers --help and --version on `output`, and reports a fault on `faults`. */
CommandLine command_line_parse(int argc, char *const argv[], FILE *output, FILE *faults);

#endif
