/* Starts a supervised server, and words its errors as editors expect them from a compiler. */
#include "kernel/workbench/session.h"

#include <limits.h>
#include <unistd.h>

enum {
    LARGEST_QUOTED_FILE = 64 * 1024 * 1024,
    QUOTED_AROUND_CARET = 200, /* bytes on each side */
    CALLS_AT_EACH_END = 20,    /* of a long trace */
};

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

static char user_folder[PATH_MAX]; /* where the command was given */

int session_run(Config *config, CommandLine line, const Supervisor *hooks)
{
    static Config detached;
    if (getcwd(user_folder, sizeof user_folder) == NULL) {
        user_folder[0] = '\0';
    }
    detached = *config;
    detached.telnet_port.count = detached.binary_port.count = 0;
    detached.datagram_port.count = detached.metrics_port.count = 0;
    detached.checkpoint_interval = detached.memory_limit = 0;
    line.cold = true;
    supervisor = hooks;
    int status = server_run(&detached, &line);
    config_free(config);
    return status;
}

void session_end(Vm *vm, int status)
{
    server_stop(status);
    task_conflict(task_of(vm), 0);
}

const char *session_inside(const char *base, const char *path)
{
    size_t length = strcmp(base, "/") == 0 ? 0 : strlen(base);
    return base[0] == '/' && strncmp(base, path, length) == 0 && path[length] == '/' ? path + length
                                                                                     : NULL;
}

bool session_drop_extension(char *file)
{
    char *dot = strrchr(file, '.');
    if (dot == NULL || strcmp(dot, ".c") != 0) {
        return false;
    }
    *dot = '\0';
    return true;
}

/* No byte of a source file or a message may command the terminal. */
static void append_plain(Buffer *text, const char *bytes, size_t length)
{
    for (size_t i = 0; i < length; i++) {
        unsigned char byte = (unsigned char)bytes[i];
        *VECTOR_ADD(*text) = (byte < ' ' && byte != '\t') || byte == '\x7f' ? '?' : bytes[i];
    }
}

static void append_place(Buffer *text, SourcePosition position)
{
    Buffer path = {0};
    const char *base = server_config->directory;
    buffer_printf(&path, "%s%s", strcmp(base, "/") == 0 ? "" : base, position.file);
    const char *relative = session_inside(user_folder, buffer_text(&path));
    const char *shown = position.file[0] != '/' ? position.file /* from a #line */
                        : relative != NULL      ? relative + 1
                                                : path.items;
    append_plain(text, shown, strlen(shown));
    VECTOR_FREE(path);
    if (position.line != 0) {
        buffer_printf(text, ":%d", position.line);
    }
    if (position.column != 0) {
        buffer_printf(text, ":%d", position.column);
    }
}

/* The line with that number, without its ending; NULL bytes if there is none. */
static SourceText find_line(SourceText source, int number)
{
    const char *start = source.bytes;
    const char *end = start + source.length;
    if (strncmp(start, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)) == 0) {
        start += strlen(BYTE_ORDER_MARK);
    }
    const char *newline = memchr(start, '\n', (size_t)(end - start));
    for (; number > 1; number--) {
        if (newline == NULL) {
            return (SourceText){0};
        }
        start = newline + 1;
        newline = memchr(start, '\n', (size_t)(end - start));
    }
    size_t length = (size_t)((newline != NULL ? newline : end) - start);
    return (SourceText){start, length - (length != 0 && start[length - 1] == '\r')};
}

static bool continues_character(char byte)
{
    return (byte & 0xc0) == 0x80;
}

/* The caret's line has the same tabs, so it lines up at any tab width. */
static void quote(Buffer *text, SourceText line, size_t caret)
{
    size_t first = caret > QUOTED_AROUND_CARET ? caret - QUOTED_AROUND_CARET : 0;
    size_t end =
        line.length - caret > QUOTED_AROUND_CARET ? caret + QUOTED_AROUND_CARET : line.length;
    append_plain(text, line.bytes + first, end - first);
    buffer_printf(text, "\n");
    for (size_t i = first; i < caret; i++) {
        if (!continues_character(line.bytes[i])) {
            *VECTOR_ADD(*text) = line.bytes[i] == '\t' ? '\t' : ' ';
        }
    }
    buffer_printf(text, "^\n");
}

static void append_message(Buffer *text, const char *message, size_t length)
{
    buffer_printf(text, ": error: ");
    append_plain(text, message, length);
    buffer_printf(text, "\n");
}

void session_error(Buffer *text, SourcePosition position, const char *message)
{
    append_place(text, position);
    append_message(text, message, strlen(message));

    char path[PATH_SIZE];
    if (position.column <= 0 ||
        path_normalize(position.file, strlen(position.file), path) != PATH_OK) {
        return;
    }
    size_t length;
    char *source = path_read(path, LARGEST_QUOTED_FILE, &length);
    if (source != NULL) {
        SourceText line = find_line((SourceText){source, length}, position.line);
        if (line.length != 0 && (size_t)position.column - 1 <= line.length) {
            quote(text, line, (size_t)position.column - 1);
        }
        free(source);
    }
}

static SourcePosition position_of(const Frame *frame, char file[static PATH_SIZE + 2])
{
    const Function *function = frame->function;
    snprintf(file, PATH_SIZE + 2, "%s.c", function->program->name->text);
    return (SourcePosition){file, (int)function->lines[frame->pc - function->code], 0};
}

void session_trace(Buffer *text, Vm *vm, const String *message, const char *hidden)
{
    char file[PATH_SIZE + 2];
    VECTOR(const Frame *) calls = {0};
    for (const Frame *frame = vm->frame; frame != vm->frames; frame--) {
        if (session_inside(hidden, frame->function->program->name->text) == NULL) {
            *VECTOR_ADD(calls) = frame;
        }
    }
    if (calls.count != 0) {
        append_place(text, position_of(calls.items[0], file));
    } else {
        buffer_printf(text, "hydra");
    }
    append_message(text, message->text, message->length);
    for (size_t i = 0; i < calls.count; i++) {
        if (i == CALLS_AT_EACH_END && calls.count > (size_t)3 * CALLS_AT_EACH_END) {
            i = calls.count - CALLS_AT_EACH_END;
            buffer_printf(text, "    ... %zu more calls\n", i - CALLS_AT_EACH_END);
        }
        buffer_printf(text, "    in %s() at ", calls.items[i]->function->name->text);
        append_place(text, position_of(calls.items[i], file));
        buffer_printf(text, "\n");
    }
    VECTOR_FREE(calls);
}

void session_show(Buffer *text)
{
    fwrite(buffer_text(text), 1, text->count, stderr);
    VECTOR_FREE(*text);
}
