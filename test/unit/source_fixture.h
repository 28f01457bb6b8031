/* A SourceHost whose files are a table, for tests of the preprocessor. */
#ifndef TEST_UNIT_SOURCE_FIXTURE_H
#define TEST_UNIT_SOURCE_FIXTURE_H

#include <setjmp.h>

#include "compiler/preprocessor.h"

typedef struct {
    const char *const *files; /* a path and its text in turn, then NULL */
    Buffer errors;            /* "file:line:column: message\n" for each */
    int callbacks;
    int leaving_callback; /* which callback, counted from 1, jumps to `exit`; 0 for none */
    jmp_buf exit;
    Preprocessor *preprocessor;
} SourceFixture;

/* Creates the preprocessor. Its include directory is /include, and ANSWER is predefined as 42. */
Preprocessor *source_fixture_start(SourceFixture *fixture, const char *const *files);

/* The same, opened on `source` as /main.c. */
Preprocessor *source_fixture_open(SourceFixture *fixture, const char *const *files,
                                  const char *source);

void source_fixture_free(SourceFixture *fixture);

#endif
