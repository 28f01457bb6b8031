/*
 * The compiler: LPC source in, a sealed Program out.
 *
 * It has no global state, so a hook may start another compilation. Any hook may leave by longjmp;
 * compilation_free() then releases everything, the unfinished program included.
 */
#ifndef COMPILER_COMPILER_H
#define COMPILER_COMPILER_H

#include "compiler/source.h"
#include "vm/kfun.h"
#include "vm/program.h"

#include <stdio.h>

typedef struct Compilation Compilation;

/* Finds a kfun, hidden ones too; NULL if there is none. */
typedef const Kfun *KfunFinder(const char *name, size_t length);

typedef struct CompileHost {
    SourceHost source; /* its `context` goes to the hooks below too */
    SourceSettings settings;
    KfunFinder *find_kfun;

    /* Inherited first. NULL for the auto object and the driver object. */
    Program *auto_program;
    bool is_auto; /* this is the auto object, whose static functions act as kfuns */

    /* The program that an inherit names, by its path as written. NULL is a compile error. */
    Program *(*inherit)(void *context, const char *path, bool is_private);

    /* The interned program name for an object type written in `file`. NULL is a compile error. */
    const String *(*object_type)(void *context, const char *file, const char *path);

    /* Asked for each rlimits statement: whether it may run without asking again. */
    bool (*trust_rlimits)(void *context);
} CompileHost;

/* Copies the host. The typechecking level and the size limits are those of vm_settings. */
Compilation *compilation_create(const CompileHost *host);
void compilation_free(Compilation *compilation);

/*
 * Compiles `text` as the program `name` ("/obj/room"); `file` is what positions call it. The
 * caller owns the result, which is NULL if errors have been reported. Once for each Compilation.
 */
Program *compilation_run(Compilation *compilation, const char *name, const char *file,
                         SourceText text);

/* How far the source had been read when a hook was called. It lasts until compilation_free(). */
SourcePosition compilation_position(const Compilation *compilation);

/*
 * Makes a program again from its `recipe` and its `inherits`, with no hook and no file. Any thread
 * may call it. NULL, with the cause in `fault`, if the recipe is damaged.
 */
Program *compiler_replay(const char *name, SourceText recipe, Program *const *inherits,
                         size_t inherit_count, KfunFinder *find_kfun, Buffer *fault);

/* Lists a sealed program's own code. */
void compiler_disassemble(const Program *program, FILE *output);

#endif
