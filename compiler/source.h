/*
 * What the compiler asks of its host: source text, the meaning of an #include, and somewhere to
 * report errors.
 *
 * Any callback may leave by longjmp. The preprocessor holds nothing but what preprocessor_free
 * releases, and a callback hands over text by copying it into the arena that it is given.
 */
#ifndef COMPILER_SOURCE_H
#define COMPILER_SOURCE_H

#include <stdbool.h>
#include <stddef.h>

#include "compiler/token.h"
#include "vm/memory.h"

typedef struct {
    const char *bytes; /* need not end in a NUL */
    size_t length;
} SourceText;

typedef enum {
    INCLUDE_NOTHING, /* no such file: try the next candidate */
    INCLUDE_PATH,    /* read the file at `path`, which the preprocessor normalises */
    INCLUDE_TEXT,    /* `text` is the source: the hook's strings, joined */
} IncludeKind;

typedef struct {
    IncludeKind kind;
    const char *path;
    SourceText text;
} IncludeAnswer;

typedef struct {
    void *context; /* the first argument of each callback */

    /* Reads the file at a normalised absolute path. False if there is no such regular file. */
    bool (*read_file)(void *context, Arena *arena, const char *path, SourceText *text);

    /*
     * The driver object's include_file(from, path). When this is NULL, as it is while the driver
     * and auto objects are compiled, a relative path is taken from the folder of `from`.
     */
    IncludeAnswer (*resolve_include)(void *context, Arena *arena, const char *from,
                                     const char *path);

    /* Receives one error. Compilation goes on, to find more. */
    void (*report)(void *context, SourcePosition position, const char *message);
} SourceHost;

typedef struct {
    const char *name;
    const char *body;
} PredefinedMacro;

/* Everything here must outlive the preprocessor. */
typedef struct {
    const char *standard_include; /* read before every program; may be NULL */
    const char *const *include_dirs;
    size_t include_dir_count;
    const PredefinedMacro *macros; /* beyond __DGD__, __FILE__ and the other built-in ones */
    size_t macro_count;
} SourceSettings;

#endif
