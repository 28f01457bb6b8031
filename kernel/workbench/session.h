/* What `--run` and `--check` share: a server without ports or saved state, and its messages. */
#ifndef KERNEL_WORKBENCH_SESSION_H
#define KERNEL_WORKBENCH_SESSION_H

#include "kernel/server.h"
#include "kernel/supervisor.h"

/* Runs the server under these hooks, and returns its exit status. */
int session_run(Config *config, CommandLine line, const Supervisor *hooks);

/* Stops the server, and abandons the running task. */
_Noreturn void session_end(Vm *vm, int status);

/* What an absolute host path is in LPC, as a part of `path`; NULL if it is outside `base`. */
const char *session_inside(const char *base, const char *path);

/* Takes ".c" off the end of a file's name. False if that is not how it ends. */
bool session_drop_extension(char *file);

/* Appends "FILE:LINE:COLUMN: error: MESSAGE", the line of source and a caret. */
void session_error(Buffer *text, SourcePosition position, const char *message);

/* Appends the error at the innermost call outside the folder `hidden`, and then all calls. */
void session_trace(Buffer *text, Vm *vm, const String *message, const char *hidden);

/* Writes the text to standard error, and frees it. */
void session_show(Buffer *text);

#endif
