/* The commands that add, remove, move, join and shift whole lines, and those for registers. */
#include "kernel/kfun/editor/command.h"

#include <ctype.h>

static void start_inserting(Command *command, EditorMode mode, int64_t first, int64_t last)
{
    command->session->mode = mode;
    command->session->insert_first = first;
    command->session->insert_last = last;
}

void edit_append(Command *command)
{
    start_inserting(command, MODE_INSERT, command->first + 1, command->first);
}

void edit_insert(Command *command)
{
    int64_t after = command->first > 0 ? command->first - 1 : 0;
    start_inserting(command, MODE_INSERT, after + 1, after);
}

void edit_change(Command *command)
{
    start_inserting(command, MODE_CHANGE, command->first, command->last);
}

static void finish_inserting(Command *command)
{
    EditorSession *session = command->session;
    command->built = rope_retain(session->inserted);
    if (session->mode == MODE_CHANGE) {
        text_begin_change(command, session->insert_first);
        text_replace(command, session->insert_first, session->insert_last);
        session->now.landing = session->insert_first;
    } else {
        text_begin_change(command, session->insert_last);
        text_add(command, session->insert_last);
        session->now.landing = session->current;
    }
    session->current = clamp(session->current, 1, command_lines(command));
    rope_assign(&session->inserted, NULL);
    session->mode = MODE_COMMAND;
}

/* A line that is refused costs none of those before it: insert mode goes on. */
void edit_insert_line(Command *command)
{
    EditorSession *session = command->session;
    size_t length = strlen(command->text);
    if (strcmp(command->text, ".") == 0) {
        finish_inserting(command);
        return;
    }
    if (length > LINE_LIMIT) {
        command_fail(command, "Line too long");
    }
    text_check_size(command, rope_lines(session->now.text) + rope_lines(session->inserted) + 1,
                    rope_bytes(session->now.text) + rope_bytes(session->inserted) + length + 1);
    session->inserted = rope_join(session->inserted, rope_of_line(command->text, length));
}

/* A capital adds to its register. The lettered registers together hold as much as one buffer. */
static void fill_register(Command *command)
{
    Rope **registers = command->session->registers;
    Rope **place = &registers[tolower(command->letter) - 'a'];
    command->built =
        rope_join(isupper(command->letter) ? rope_retain(*place) : NULL, text_range(command));
    size_t lines = 0;
    size_t bytes = 0;
    for (Rope **other = registers; other < registers + LETTERS; other++) {
        lines += rope_lines(other == place ? command->built : *other);
        bytes += rope_bytes(other == place ? command->built : *other);
    }
    text_check_size(command, lines, bytes);
    rope_assign(place, command->built);
    command->built = NULL;
}

void edit_yank(Command *command)
{
    command_work(command, EDIT_WORK);
    if (command->letter) {
        fill_register(command);
    }
    rope_assign(&command->session->registers[DEFAULT_REGISTER], text_range(command));
}

static void add_built(Command *command, int64_t after)
{
    text_begin_change(command, after);
    text_add(command, after);
    command->session->now.landing = command->session->current;
}

void edit_put(Command *command)
{
    int index = command->letter ? tolower(command->letter) - 'a' : DEFAULT_REGISTER;
    command->built = rope_retain(command->session->registers[index]);
    if (!command->built) {
        command_fail(command, "Nothing in buffer");
    }
    add_built(command, command->first);
}

void edit_copy(Command *command)
{
    command->built = text_range(command);
    add_built(command, command->target);
}

void edit_delete(Command *command)
{
    edit_yank(command);
    text_begin_change(command, command->first);
    text_delete(command);
    command->session->now.landing = command->session->current;
}

void edit_move(Command *command)
{
    if (command->target >= command->first - 1 && command->target <= command->last) {
        command_fail(command, "Move to moved line");
    }
    text_begin_change(command, command->first);
    text_move(command);
    command->session->now.landing = command->session->current;
}

void edit_mark(Command *command)
{
    if (!islower((unsigned char)*command->next)) {
        command_fail(command, "Mark must specify a letter");
    }
    command->session->now.marks[*command->next++ - 'a'] = command->first;
}

/* Adds a line without its indentation, after one space, or two at the end of a sentence. */
static void join_as_prose(Buffer *joined, Line line)
{
    const char *ink;
    text_indent_of(line, &ink);
    char last = joined->count > 0 ? VECTOR_LAST(*joined) : ' ';
    if (*ink != '\0' && *ink != ')' && last != ' ' && last != '\t') {
        buffer_append(joined, "  ", last == '.' ? 2 : 1);
    }
    buffer_append(joined, ink, strlen(ink));
}

void edit_join(Command *command)
{
    if (command->first == NO_ADDRESS) {
        command->first = clamp(command->session->current, 1, command_lines(command));
    }
    if (command->last == NO_ADDRESS) {
        command->last = clamp(command->first + 1, 1, command_lines(command));
    }
    text_begin_change(command, command->first);
    command->session->now.landing = command->first;

    Buffer *joined = &command->scratch;
    joined->count = 0;
    for (int64_t number = command->first; number <= command->last; number++) {
        Line line = text_line(command, number);
        command_work(command, line.length);
        if (command->forced || number == command->first) {
            buffer_append(joined, line.text, line.length);
        } else {
            join_as_prose(joined, line);
        }
        if (joined->count > LINE_LIMIT) {
            command_fail(command, "Result of join would be too long");
        }
    }
    text_build_line(command, joined->items, joined->count);
    text_replace(command, command->first, command->last);
}

static void shift(Command *command, int64_t columns)
{
    text_begin_change(command, command->first);
    command->session->now.landing = command->first;
    for (int64_t number = command->first; number <= command->last; number++) {
        text_set_indent(command, number,
                        text_indent_of(text_line(command, number), NULL) + columns);
    }
}

void edit_shift_left(Command *command)
{
    shift(command, -command->session->options[OPTION_SHIFT_WIDTH]);
}

void edit_shift_right(Command *command)
{
    shift(command, command->session->options[OPTION_SHIFT_WIDTH]);
}
