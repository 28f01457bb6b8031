/*
 * Every change to a session's text goes through here, and takes along the marks, the current line
 * and the lines that a running "g" has yet to see. A change that is refused changes nothing.
 */
#include "kernel/kfun/editor/command.h"

enum {
    TAB_WIDTH = 8
};

Line text_line(Command *command, int64_t number)
{
    command_work(command, LOOKUP_WORK);
    return rope_line(command->session->now.text, (size_t)number - 1);
}

Rope *text_range(const Command *command)
{
    return rope_slice(command->session->now.text, (size_t)command->first - 1,
                      (size_t)command->last);
}

void text_check_size(Command *command, size_t lines, size_t bytes)
{
    if (lines > BUFFER_LINE_LIMIT) {
        command_fail(command, "Too much text: the limit is %d lines", BUFFER_LINE_LIMIT);
    }
    if (bytes > BUFFER_BYTE_LIMIT) {
        command_fail(command, "Too much text: the limit is %d characters", BUFFER_BYTE_LIMIT);
    }
}

void text_build_line(Command *command, const char *text, size_t length)
{
    command->built = rope_join(command->built, rope_of_line(text, length));
}

/* Makes the text as it is the one that "u" returns to. All that a "g" does is one change. */
void text_begin_change(Command *command, int64_t landing)
{
    EditorSession *session = command->session;
    if (!command->in_global) {
        rope_release(session->before.text);
        session->before = session->now;
        rope_retain(session->before.text);
        session->before.landing = landing;
        session->can_undo = true;
    }
}

void text_undo(Command *command)
{
    EditorSession *session = command->session;
    if (!session->can_undo) {
        command_fail(command, "Nothing to undo");
    }
    Version undone = session->now;
    session->now = session->before;
    session->before = undone;
    session->current = clamp(session->now.landing, 1, command_lines(command));
    session->modified = true;
}

/* Puts the built lines in place of `removed` lines from `first`. Marks are the caller's. */
static void splice(Command *command, int64_t first, int64_t removed)
{
    EditorSession *session = command->session;
    Rope *text = session->now.text;
    Rope *head = rope_slice(text, 0, (size_t)first - 1);
    Rope *tail = rope_slice(text, (size_t)(first - 1 + removed), rope_lines(text));
    command->built = rope_join(rope_join(head, command->built), tail);
    text_check_size(command, rope_lines(command->built), rope_bytes(command->built));
    rope_assign(&session->now.text, command->built);
    command->built = NULL;
    session->modified = true;
}

/* Of the marks on the removed lines, only those on the first `kept` stay. */
static void shift_marks(Command *command, int64_t first, int64_t removed, int64_t added,
                        int64_t kept)
{
    int64_t *marks = command->session->now.marks;
    for (int64_t *mark = marks; mark < marks + LETTERS; mark++) {
        if (*mark >= first + removed) {
            *mark += added - removed;
        } else if (*mark >= first + kept) {
            *mark = 0;
        }
    }
}

/* The unseen lines must stay in one piece. Lines that are removed or replaced count as seen. */
static void shift_unseen(Command *command, int64_t first, int64_t removed, int64_t added,
                         const char *change)
{
    int64_t after = first + removed;
    int64_t end = command->unseen + command->unseen_count;
    if (!command->in_global || command->unseen_count <= 0 || first >= end) {
        return;
    }
    if (after <= command->unseen) {
        command->unseen += added - removed;
    } else if (first <= command->unseen) {
        command->unseen_count = end - after;
        command->unseen = first + added;
    } else if (after >= end) {
        command->unseen_count = first - command->unseen;
    } else {
        command_fail(command, "Illegal %s in global", change);
    }
}

/* Returns the number of the last new line. */
static int64_t change_lines(Command *command, int64_t first, int64_t removed, int64_t kept,
                            const char *change)
{
    int64_t added = (int64_t)rope_lines(command->built);
    command_work(command, EDIT_WORK);
    shift_unseen(command, first, removed, added, change);
    splice(command, first, removed);
    shift_marks(command, first, removed, added, kept);
    return first + added - 1;
}

void text_add(Command *command, int64_t after)
{
    command->session->current = change_lines(command, after + 1, 0, 0, "add");
}

void text_delete(Command *command)
{
    change_lines(command, command->first, command->last - command->first + 1, 0, "delete");
    command->session->current = clamp(command->first, 1, command_lines(command));
}

/* A mark on the first line stays, unless the lines were typed in. */
void text_replace(Command *command, int64_t first, int64_t last)
{
    int64_t kept = command->session->mode == MODE_COMMAND;
    command->session->current = change_lines(command, first, last - first + 1, kept, "change");
}

/* A move swaps two neighbouring blocks: from `low` to before `middle`, and from there to `high`. */
void text_move(Command *command)
{
    EditorSession *session = command->session;
    int64_t count = command->last - command->first + 1;
    bool upward = command->target < command->first;
    int64_t low = upward ? command->target + 1 : command->first;
    int64_t middle = upward ? command->first : command->last + 1;
    int64_t high = upward ? command->last : command->target;
    int64_t arrival = upward ? low : high - count + 1;

    command_work(command, 2 * (size_t)EDIT_WORK);
    shift_unseen(command, command->first, count, 0, "move");
    shift_unseen(command, arrival, 0, count, "move");
    command->built = rope_join(rope_slice(session->now.text, (size_t)middle - 1, (size_t)high),
                               rope_slice(session->now.text, (size_t)low - 1, (size_t)middle - 1));
    splice(command, low, high - low + 1);
    for (int64_t *mark = session->now.marks; mark < session->now.marks + LETTERS; mark++) {
        if (*mark >= low && *mark <= high) {
            *mark += *mark < middle ? high - middle + 1 : low - middle;
        }
    }
    session->current = arrival + count - 1;
}

int64_t text_indent_of(Line line, const char **ink)
{
    int64_t columns = 0;
    const char *next = line.text;
    for (; *next == ' ' || *next == '\t'; next++) {
        columns += *next == ' ' ? 1 : TAB_WIDTH - columns % TAB_WIDTH;
    }
    if (ink) {
        *ink = next;
    }
    return columns;
}

/* Writes the indentation with tabs, then spaces. A line with nothing else becomes empty. */
void text_set_indent(Command *command, int64_t number, int64_t columns)
{
    Line line = text_line(command, number);
    const char *ink;
    text_indent_of(line, &ink);
    size_t length = line.length - (size_t)(ink - line.text);
    size_t width = length > 0 && columns > 0 ? (size_t)columns : 0;
    size_t tabs = width / TAB_WIDTH;
    size_t blanks = tabs + width % TAB_WIDTH;
    if (blanks + length > LINE_LIMIT) {
        command_fail(command, "Result of shift would be too long");
    }
    char text[LINE_LIMIT];
    memset(text, '\t', tabs);
    memset(text + tabs, ' ', blanks - tabs);
    memcpy(text + blanks, ink, length);
    command_work(command, blanks + line.length);
    text_build_line(command, text, blanks + length);
    text_replace(command, number, number);
}
