/*
 * Reads a command and runs it:
 *
 *     [range] [name] [!] [register] [count] [address] [what the command itself reads] [flags]
 *
 * One table says which of these parts each command takes. "g" is here too, because it runs others.
 */
#include "kernel/kfun/editor/command.h"

#include <ctype.h>

typedef enum Range {
    RANGE_NONE, /* one may be given, and must then exist */
    RANGE_CURRENT,
    RANGE_ALL,
} Range;

typedef enum Trait {
    TAKES_BANG = 1 << 0,
    TAKES_REGISTER = 1 << 1,
    TAKES_COUNT = 1 << 2,
    TAKES_TARGET = 1 << 3,
    ALLOWS_ZERO = 1 << 4, /* as an address, and so an empty buffer */
    NEEDS_LINES = 1 << 5,
    SHOWS_RESULT = 1 << 6, /* takes flags, and prints the new current line */
    NOT_IN_GLOBAL = 1 << 7,

    ON_LINES = NEEDS_LINES | TAKES_COUNT,
} Trait;

typedef struct Verb {
    const char *name;
    size_t shortest; /* abbreviation */
    Action *action;
    Range range;
    unsigned traits;
} Verb;

static Action global_matching, global_others;

static const Verb verbs[] = {
    {"append", 1, edit_append, RANGE_CURRENT, ALLOWS_ZERO | NOT_IN_GLOBAL},
    {"change", 1, edit_change, RANGE_CURRENT, ON_LINES | NOT_IN_GLOBAL},
    {"copy", 2, edit_copy, RANGE_CURRENT, NEEDS_LINES | TAKES_TARGET | SHOWS_RESULT},
    {"delete", 1, edit_delete, RANGE_CURRENT, ON_LINES | TAKES_REGISTER | SHOWS_RESULT},
    {"edit", 1, file_edit, RANGE_NONE, TAKES_BANG | NOT_IN_GLOBAL},
    {"file", 1, file_status, RANGE_NONE, NOT_IN_GLOBAL},
    {"global", 1, global_matching, RANGE_ALL, NEEDS_LINES | TAKES_BANG | NOT_IN_GLOBAL},
    {"insert", 1, edit_insert, RANGE_CURRENT, ALLOWS_ZERO | NOT_IN_GLOBAL},
    {"join", 1, edit_join, RANGE_NONE, ON_LINES | TAKES_BANG | SHOWS_RESULT},
    {"k", 1, edit_mark, RANGE_CURRENT, NEEDS_LINES},
    {"list", 1, display_list, RANGE_CURRENT, ON_LINES},
    {"mark", 2, edit_mark, RANGE_CURRENT, NEEDS_LINES},
    {"move", 1, edit_move, RANGE_CURRENT, NEEDS_LINES | TAKES_TARGET | SHOWS_RESULT},
    {"number", 2, display_number, RANGE_CURRENT, ON_LINES},
    {"print", 1, display_print, RANGE_CURRENT, ON_LINES},
    {"put", 2, edit_put, RANGE_CURRENT, ALLOWS_ZERO | TAKES_REGISTER | SHOWS_RESULT},
    {"quit", 1, file_quit, RANGE_NONE, TAKES_BANG | NOT_IN_GLOBAL},
    {"read", 1, file_read, RANGE_CURRENT, ALLOWS_ZERO | NOT_IN_GLOBAL},
    {"set", 2, options_run, RANGE_NONE, NOT_IN_GLOBAL},
    {"substitute", 1, substitute_run, RANGE_CURRENT, NEEDS_LINES | SHOWS_RESULT},
    {"t", 1, edit_copy, RANGE_CURRENT, NEEDS_LINES | TAKES_TARGET | SHOWS_RESULT},
    {"undo", 1, text_undo, RANGE_NONE, SHOWS_RESULT | NOT_IN_GLOBAL},
    {"v", 1, global_others, RANGE_ALL, NEEDS_LINES | NOT_IN_GLOBAL},
    {"wq", 2, file_write_quit, RANGE_ALL, NEEDS_LINES | TAKES_BANG | NOT_IN_GLOBAL},
    {"write", 1, file_write, RANGE_ALL, NEEDS_LINES | TAKES_BANG | NOT_IN_GLOBAL},
    {"xit", 1, file_exit, RANGE_ALL, NEEDS_LINES | NOT_IN_GLOBAL},
    {"yank", 1, edit_yank, RANGE_CURRENT, ON_LINES | TAKES_REGISTER},
    {"z", 1, display_page, RANGE_NONE, NEEDS_LINES},
    {"I", 1, indent_run, RANGE_ALL, NEEDS_LINES},
    {"#", 1, display_number, RANGE_CURRENT, ON_LINES},
    {"<", 1, edit_shift_left, RANGE_CURRENT, ON_LINES | SHOWS_RESULT},
    {">", 1, edit_shift_right, RANGE_CURRENT, ON_LINES | SHOWS_RESULT},
    {"=", 1, display_line_number, RANGE_NONE, 0},
};

void command_fail(Command *command, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&command->output, format, arguments);
    va_end(arguments);
    buffer_append(&command->output, "\n", 1);
    longjmp(command->landing, 1);
}

void command_work(Command *command, size_t units)
{
    command->host->work_left -= (int64_t)units;
    if (command->host->work_left < 0) {
        command_fail(command, "Command stopped: too much work at once");
    }
}

void command_skip_blanks(Command *command)
{
    command->next += strspn(command->next, " \t");
}

bool command_accept(Command *command, char byte)
{
    bool found = *command->next == byte;
    command->next += found;
    return found;
}

/* No name at all is "p". The letter of a mark may follow "k" at once. */
static const Verb *read_verb(Command *command)
{
    const char *name = command->next;
    size_t length = 1;
    if (*name == '\0' || *name == '|') {
        name = "p";
    } else {
        while (*name != 'k' && isalpha((unsigned char)*name) &&
               isalpha((unsigned char)name[length])) {
            length++;
        }
        command->next += length;
    }
    for (const Verb *verb = verbs; verb < verbs + COUNT_OF(verbs); verb++) {
        if (length >= verb->shortest && strncmp(verb->name, name, length) == 0) {
            return verb;
        }
    }
    command_fail(command, "No such command");
}

static void read_arguments(Command *command, const Verb *verb)
{
    command->forced = (verb->traits & TAKES_BANG) && command_accept(command, '!');
    command_skip_blanks(command);
    command->letter = '\0';
    if ((verb->traits & TAKES_REGISTER) && isalpha((unsigned char)*command->next)) {
        command->letter = *command->next++;
    }
    if (verb->traits & TAKES_COUNT) {
        command_skip_blanks(command);
        address_read_count(command);
        command_skip_blanks(command);
    }
    command->target = 0;
    if (verb->traits & TAKES_TARGET) {
        command->target = address_read(command);
        if (command->target == NO_ADDRESS) {
            command_fail(command, "Command requires a trailing address");
        }
    }
}

static void require_lines(Command *command)
{
    if (command_lines(command) == 0) {
        command_fail(command, "No lines in buffer");
    }
}

/* Fills in what the command left out of its range, and checks all of it. */
static void settle_range(Command *command, const Verb *verb)
{
    int64_t lines = command_lines(command);
    if ((verb->traits & NEEDS_LINES) && verb->range != RANGE_NONE) {
        require_lines(command);
    }
    if (command->first == NO_ADDRESS && verb->range == RANGE_ALL) {
        command->first = 1;
        command->last = lines;
    } else if (command->first == NO_ADDRESS && verb->range == RANGE_CURRENT) {
        command->first = command->session->current;
    }
    if (command->last == NO_ADDRESS && verb->range != RANGE_NONE) {
        command->last = command->first;
    }
    if (command->first == 0 && !(verb->traits & ALLOWS_ZERO)) {
        command_fail(command, "Nonzero address required on this command");
    }
    if (command->first > lines || command->last > lines || command->target > lines) {
        command_fail(command, "Not that many lines in buffer");
    }
    if (command->last != NO_ADDRESS && command->last < command->first) {
        command_fail(command, "Inverted address range");
    }
    if (verb->traits & NEEDS_LINES) {
        require_lines(command);
    }
}

static void run_one(Command *command)
{
    command->listed = command->numbered = false;
    command->offset = 0;
    address_read_range(command);
    if (command->first == NO_ADDRESS && *command->next == '\0') {
        command->first = command->session->current + 1;
        if (command->first > command_lines(command)) {
            command_fail(command, "End-of-file");
        }
    }
    const Verb *verb = read_verb(command);
    if (command->in_global && (verb->traits & NOT_IN_GLOBAL)) {
        command_fail(command, "Command not allowed in global");
    }
    read_arguments(command, verb);
    settle_range(command, verb);
    verb->action(command);
    if ((verb->traits & SHOWS_RESULT) && !command->in_global) {
        display_after_change(command);
    }
}

/* One command; or in "g" several, with bars between them. */
static void run_list(Command *command)
{
    do {
        const char *start = command->next;
        run_one(command);
        command_skip_blanks(command);
        if (command->in_global) {
            command_work(command, EDIT_WORK / 10 + 10 * (size_t)(command->next - start));
        }
    } while (command->in_global && command_accept(command, '|'));
    if (*command->next != '\0') {
        command_fail(command, "Illegal characters after command");
    }
}

static void run_global(Command *command, bool wanted)
{
    char text[PATTERN_SIZE] = "";
    char delimiter = *command->next;
    if (delimiter != '\0' && !isalnum((unsigned char)delimiter)) {
        command->next++;
        search_read_pattern(command, delimiter, text);
    }
    if (text[0] == '\0') {
        command_fail(command, "Missing regular expression for global");
    }
    text_begin_change(command, command->first);
    search_compile(command, &command->global_pattern, text);
    command_skip_blanks(command);
    const char *list = *command->next != '\0' ? command->next : "p";

    command->in_global = true;
    command->unseen = command->first;
    command->unseen_count = command->last - command->first + 1;
    while (command->unseen_count > 0) {
        int64_t number = command->unseen++;
        command->unseen_count--;
        if (search_line(command, &command->global_pattern, number) == wanted) {
            command->session->current = number;
            command->next = list;
            run_list(command);
        }
    }
    command->in_global = false;
    command->next = "";
}

static void global_matching(Command *command)
{
    run_global(command, !command->forced);
}

static void global_others(Command *command)
{
    run_global(command, false);
}

Command *command_new(EditorSession *session, EditorHost *host, const char *text, size_t length)
{
    /* The patterns and the matcher are large, and are set up by whoever needs them. */
    Command *command = memory_alloc(sizeof *command);
    memset(command, 0, offsetof(Command, pattern));
    command->session = session;
    command->host = host;
    command->text = memory_text(text, length);
    command->next = command->text;
    return command;
}

void command_free(Command *command)
{
    rope_release(command->built);
    VECTOR_FREE(command->scratch);
    VECTOR_FREE(command->output);
    free(command->text);
    free(command);
}

const Buffer *command_run(Command *command)
{
    EditorSession *session = command->session;
    if (session->mode != MODE_COMMAND) {
        if (setjmp(command->landing) == 0) {
            edit_insert_line(command);
        }
    } else if (setjmp(command->landing) == 0) {
        run_list(command);
    } else {
        session->mode = MODE_COMMAND; /* "a x" and "q x" are mistakes, and do nothing */
    }
    return command->output.count > command->host->output_limit ? NULL : &command->output;
}
