/*
 * An editor session: all that lasts from one command to the next, and the way to run a command.
 * Nothing here or below knows LPC. Lines are numbered from 1, and 0 is the place before the first.
 */
#ifndef KERNEL_KFUN_EDITOR_SESSION_H
#define KERNEL_KFUN_EDITOR_SESSION_H

#include "kernel/kfun/editor/pattern.h"
#include "kernel/path.h"

#include <sys/queue.h>

enum {
    LETTERS = 26,
    DEFAULT_REGISTER = LETTERS,
    NAME_SIZE = 256, /* of a file name or a replacement, with its terminating zero */
    BUFFER_LINE_LIMIT = 1000000,
    BUFFER_BYTE_LIMIT = 32 << 20,
    WORK_LIMIT = 500000000, /* a unit is about one step of a pattern */
};

typedef enum Option {
    OPTION_IGNORE_CASE,
    OPTION_SHIFT_WIDTH,
    OPTION_WINDOW,
    OPTION_COUNT,
} Option;

typedef enum EditorMode {
    MODE_COMMAND,
    MODE_INSERT, /* lines go after line `insert_last` */
    MODE_CHANGE, /* lines replace `insert_first` to `insert_last` */
    MODE_QUIT,
} EditorMode;

/* What undo swaps. */
typedef struct Version {
    Rope *text;
    int64_t marks[LETTERS]; /* 0 if not set */
    int64_t landing;        /* the current line after an undo brings this version back */
} Version;

typedef struct EditorSession {
    /* For the table of sessions alone. */
    uint64_t owner;
    LIST_ENTRY(EditorSession) link;

    Version now;
    Version before;
    bool can_undo;
    int64_t current; /* "9;1" can leave it past the end, so it is checked like any address */

    EditorMode mode;
    Rope *inserted;
    int64_t insert_first;
    int64_t insert_last;

    Rope *registers[LETTERS + 1];
    int64_t options[OPTION_COUNT];

    char file[NAME_SIZE]; /* as typed; "" if there is none */
    bool modified;
    bool not_edited; /* the text did not come from that file, or not exactly */

    /* Each is "" until it has been given. */
    char search[PATTERN_SIZE];
    char substitute[PATTERN_SIZE];
    char replacement[NAME_SIZE];
} EditorSession;

/* The world outside a session. Its hooks may leave by longjmp. */
typedef struct EditorHost {
    /* Turns a name as typed into a normal path. False refuses it. */
    bool (*translate)(struct EditorHost *host, const char *name, bool writing,
                      char path[static PATH_SIZE]);
    size_t output_limit;
    int64_t work_left; /* a command stops with a message when this runs out */
} EditorHost;

typedef struct Command Command;

EditorSession *session_new(void);
void session_free(EditorSession *session);

/* About the bytes that it takes. */
size_t session_size(const EditorSession *session);

/* Forgets the text, its marks, its undo and the registers. */
void session_clear(EditorSession *session);

/* A command holds all that must be freed when it ends, however it ends. `text` is copied. */
Command *command_new(EditorSession *session, EditorHost *host, const char *text, size_t length);
void command_free(Command *command);

/* Returns the output, in which a mistake is a last line; NULL if it passed the host's limit. */
const Buffer *command_run(Command *command);

#endif
