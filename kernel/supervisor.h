/* The hooks through which `--run` and `--check` steer a server that is not there to serve. */
#ifndef KERNEL_SUPERVISOR_H
#define KERNEL_SUPERVISOR_H

#include "kernel/compile_hooks.h"

/* All are called in solo tasks, except `uncaught`. */
typedef struct Supervisor {
    /* The first task, in place of the driver object's initialize(). */
    void (*boot)(Vm *vm);

    /* In place of the driver object's compile_error(). */
    void (*compile_error)(SourcePosition position, const char *message);

    /* For an error that nothing has caught, while its frames are still there. */
    void (*uncaught)(Vm *vm, const String *message);

    /* Two programs that are compiled without the driver object's hooks; "" for none. */
    char bare_program[PATH_SIZE];        /* it inherits nothing */
    char unannounced_program[PATH_SIZE]; /* it inherits the auto object */

    /* True for a trial: its program is thrown away, and the compilation fails. May be NULL. */
    bool (*compile_begins)(Vm *vm, const char *name);

    /* Also when an error cuts it short, in which case `compilation` is still set. May be NULL. */
    void (*compile_ends)(const CompileContext *context);
} Supervisor;

/* NULL in a server proper. Set before any other thread starts. */
extern const Supervisor *supervisor;

#endif
