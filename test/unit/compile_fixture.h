/* Compiles LPC from strings, with a small host of its own and no server. */
#ifndef TEST_UNIT_COMPILE_FIXTURE_H
#define TEST_UNIT_COMPILE_FIXTURE_H

#include "compiler/compiler.h"

/* A checked fixture: these start at typechecking level 2, and free every program. */
void compile_setup(void);
void compile_teardown(void);

/*
 * Compiles the program `name`, which later ones can inherit; NULL if it has errors. The program
 * "/auto" becomes the auto object. An object type is its path under "/types", and only every
 * second rlimits is trusted.
 */
Program *compile_source(const char *name, const char *source);

/* The errors of the latest compilation, a line each, as "3:14: message". */
const char *compile_errors(void);

/* Has compile_teardown() free the program. */
Program *compile_adopt(Program *program);

/* The disassembly, which lasts until compile_teardown(). */
const char *compile_listing(const Program *program);

/* Knows strlen, sizeof, sscanf, call_other, status and status_field. */
const Kfun *compile_find_kfun(const char *name, size_t length);

#endif
