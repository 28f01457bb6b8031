/* The commands that read, write and name files, and those that end a session. */
#include "kernel/kfun/editor/command.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <unistd.h>

/* False if the command gives none. */
static bool read_name(Command *command, char name[static NAME_SIZE])
{
    command_skip_blanks(command);
    size_t length = strcspn(command->next, " \t|");
    if (length >= NAME_SIZE) {
        command_fail(command, "Filename too long");
    }
    memcpy(name, command->next, length);
    name[length] = '\0';
    command->next += length;
    return length > 0;
}

static void read_name_or_current(Command *command, char name[static NAME_SIZE])
{
    if (!read_name(command, name)) {
        memcpy(name, command->session->file, NAME_SIZE);
    }
    if (name[0] == '\0') {
        command_fail(command, "No current filename");
    }
}

/* What had to be done to a file to make lines of it. */
typedef struct Repairs {
    size_t zeros;
    size_t splits;
    bool incomplete;
} Repairs;

static void build_line(Command *command, const char *text, size_t length)
{
    text_check_size(command, rope_lines(command->built) + 1,
                    rope_bytes(command->built) + length + 1);
    command_work(command, EDIT_WORK / 4 + length);
    text_build_line(command, text, length);
}

static Repairs build_lines(Command *command, const Buffer *bytes)
{
    Repairs repairs = {0};
    char line[LINE_LIMIT];
    size_t length = 0;
    command_work(command, bytes->count);
    for (const char *byte = bytes->items; byte < bytes->items + bytes->count; byte++) {
        if (*byte == '\0') {
            repairs.zeros++;
            continue;
        }
        if (*byte == '\n' || length == LINE_LIMIT) {
            repairs.splits += *byte != '\n';
            build_line(command, line, length);
            length = 0;
        }
        if (*byte != '\n') {
            line[length++] = *byte;
        }
    }
    repairs.incomplete = length > 0;
    if (repairs.incomplete) {
        build_line(command, line, length);
    }
    return repairs;
}

/*
 * Adds a file after a line, and reports. `*inexact` is set from when the file is known to exist
 * until the text is known to be exactly that file, so that a plain "w" never replaces it by less.
 */
static void load(Command *command, const char *name, int64_t after, bool *inexact)
{
    char path[PATH_SIZE];
    Buffer *bytes = &command->scratch;
    VECTOR_FREE(*bytes);
    if (command->host->translate(command->host, name, false, path)) {
        bytes->items = path_read(path, BUFFER_BYTE_LIMIT, &bytes->count);
        bytes->capacity = bytes->count;
        *inexact = bytes->items || errno == EFBIG;
        if (!bytes->items && *inexact) {
            command_fail(command, "\"%s\" has more than %d characters", name, BUFFER_BYTE_LIMIT);
        }
    }
    if (!bytes->items) {
        command_fail(command, "\"%s\" is unreadable", name);
    }
    Repairs repairs = build_lines(command, bytes);
    size_t lines = rope_lines(command->built);
    text_add(command, after);

    display_printf(command, "\"%s\" %zu lines, %zu characters", name, lines, bytes->count);
    if (repairs.zeros > 0) {
        display_printf(command, " [%zu zero]", repairs.zeros);
    }
    if (repairs.splits > 0) {
        display_printf(command, " [%zu split]", repairs.splits);
    }
    display_printf(command, "%s\n", repairs.incomplete ? " [incomplete last line]" : "");
    *inexact = repairs.zeros > 0 || repairs.splits > 0 || repairs.incomplete;
}

void file_read(Command *command)
{
    char name[NAME_SIZE];
    read_name_or_current(command, name);
    text_begin_change(command, command->first);
    bool inexact;
    load(command, name, command->first, &inexact);
}

void file_edit(Command *command)
{
    EditorSession *session = command->session;
    if (session->modified && !command->forced) {
        command_fail(command, "No write since last change (edit! overrides)");
    }
    char name[NAME_SIZE];
    read_name_or_current(command, name);
    memcpy(session->file, name, strlen(name) + 1);
    session_clear(session);
    load(command, name, 0, &session->not_edited);
    session->modified = false;
}

void file_status(Command *command)
{
    EditorSession *session = command->session;
    char name[NAME_SIZE];
    if (read_name(command, name)) {
        memcpy(session->file, name, strlen(name) + 1);
        session->not_edited = true;
    }
    if (session->file[0] == '\0') {
        display_printf(command, "No file");
    } else {
        display_printf(command, "\"%s\"", session->file);
    }
    int64_t lines = command_lines(command);
    display_printf(command, "%s%s line %" PRId64 " of %" PRId64 " --%" PRId64 "%%--\n",
                   session->not_edited ? " [Not edited]" : "",
                   session->modified ? " [Modified]" : "", session->current, lines,
                   lines > 0 ? 100 * session->current / lines : 0);
}

/* The old text is overwritten and then cut, so on a full disk the file keeps the room it had. */
static bool store(const char *path, const Buffer *bytes, bool appending)
{
    int file = path_open(path, O_WRONLY | O_CREAT | (appending ? O_APPEND : 0), NULL);
    if (file < 0) {
        return false;
    }
    bool written = path_write_at(file, bytes->items, bytes->count, 0) &&
                   (appending || ftruncate(file, (off_t)bytes->count) == 0);
    return close(file) == 0 && written;
}

void file_write(Command *command)
{
    EditorSession *session = command->session;
    bool appending = strncmp(command->next, ">>", 2) == 0;
    command->next += appending ? 2 : 0;
    char name[NAME_SIZE];
    read_name_or_current(command, name);
    bool whole = command->first == 1 && command->last == command_lines(command);
    if (strcmp(name, session->file) == 0 && !command->forced) {
        if (!whole) {
            command_fail(command, "Use w! to write partial buffer");
        }
        if (session->not_edited) {
            command_fail(command, "File is changed (use w! to override)");
        }
    }

    command->built = text_range(command);
    command_work(command, LOOKUP_WORK * rope_lines(command->built) + rope_bytes(command->built));
    Buffer *bytes = &command->scratch;
    rope_write(command->built, bytes);
    char path[PATH_SIZE];
    if (!command->host->translate(command->host, name, true, path) ||
        !store(path, bytes, appending)) {
        command_fail(command, "\"%s\" write failed", name);
    }
    if (whole) {
        session->modified = session->not_edited = false;
    }
    display_printf(command, "\"%s\" %zu lines, %zu characters\n", name, rope_lines(command->built),
                   bytes->count);
}

void file_write_quit(Command *command)
{
    command->first = 1;
    command->last = command_lines(command);
    file_write(command);
    command->session->mode = MODE_QUIT;
}

void file_exit(Command *command)
{
    if (command->session->modified) {
        command->forced = true;
        file_write_quit(command);
    }
    command->session->mode = MODE_QUIT;
}

void file_quit(Command *command)
{
    if (command->session->modified && !command->forced) {
        command_fail(command, "No write since last change (quit! overrides)");
    }
    command->session->mode = MODE_QUIT;
}
