/* The kernel's answers to what the compiler asks. For kernel/compile.c alone. */
#ifndef KERNEL_COMPILE_HOOKS_H
#define KERNEL_COMPILE_HOOKS_H

#include "compiler/compiler.h"
#include "compiler/preprocessor.h"
#include "kernel/path.h"
#include "kernel/transaction.h"

/* One compilation or preprocessing in progress. A hook may start another within it. */
typedef struct CompileContext {
    Task *task;
    struct CompileContext *outer;
    char name[PATH_SIZE];
    char file[PATH_SIZE + 2];
    bool asks_driver; /* false for the driver object and the auto object */
    bool may_nest;    /* inherit_program() is running */
    bool has_nested;  /* that call has tried to compile something */
    bool has_errors;
    bool restarts;          /* this round is being given up, in silence */
    size_t interned_before; /* even a compilation that fails leaves names behind */
    bool is_trial;          /* see kernel/supervisor.h */
    Buffer source;
    Compilation *compilation;
    Preprocessor *preprocessor;
    Program *program; /* the result, until the kernel has taken it */
} CompileContext;

/* All but the auto program. */
CompileHost compile_host(CompileContext *context);

/* Reads a source file into memory from malloc; NULL if it cannot. */
char *compile_read_file(Vm *vm, const char *path, size_t *length);

#endif
