/* The command "s". Without a delimiter it repeats the previous pattern and replacement. */
#include "kernel/kfun/editor/command.h"

#include <ctype.h>

static void read_replacement(Command *command, char delimiter, char text[static NAME_SIZE])
{
    const char *end = command->next;
    while (*end != '\0' && *end != delimiter) {
        end += end[0] == '\\' && end[1] != '\0' ? 2 : 1;
    }
    size_t length = (size_t)(end - command->next);
    if (length >= NAME_SIZE) {
        command_fail(command, "Replace string too large");
    }
    memcpy(text, command->next, length);
    text[length] = '\0';
    command->next = end;
    command_accept(command, delimiter);
}

static void read_operands(Command *command)
{
    EditorSession *session = command->session;
    char delimiter = *command->next;
    if (delimiter == '\0' || strchr("0123456789gpl#+-", delimiter)) {
        if (session->substitute[0] == '\0') {
            command_fail(command, "No previous substitute to repeat");
        }
        return;
    }
    session->substitute[0] = '\0';
    char text[PATTERN_SIZE] = "";
    if (!isalpha((unsigned char)delimiter)) {
        command->next++;
        search_read_pattern(command, delimiter, text);
    }
    if (text[0] == '\0') {
        command_fail(command, "Missing regular expression for substitute");
    }
    read_replacement(command, delimiter, session->replacement);
    memcpy(session->substitute, text, sizeof text);
}

static void add_text(Command *command, const char *text, size_t length)
{
    if (command->scratch.count + length > LINE_LIMIT) {
        command_fail(command, "Line overflow in substitute");
    }
    command_work(command, 5 + length / 8);
    buffer_append(&command->scratch, text, length);
}

static void add_extent(Command *command, Extent extent)
{
    add_text(command, command->matcher.line.text + extent.start, extent.end - extent.start);
}

static void end_line(Command *command)
{
    command_work(command, EDIT_WORK / 4);
    text_build_line(command, command->scratch.items, command->scratch.count);
    text_check_size(command, rope_lines(command->built), rope_bytes(command->built));
    command->scratch.count = 0;
}

static void add_replacement(Command *command)
{
    const Extent *extents = command->matcher.extents;
    for (const char *next = command->session->replacement; *next != '\0'; next++) {
        if (*next != '\\') {
            *next == '&' ? add_extent(command, extents[0]) : add_text(command, next, 1);
        } else if (*++next == '\0') {
            return;
        } else if (*next == 'n') {
            end_line(command);
        } else if (*next >= '1' && *next <= '0' + command->pattern.groups) {
            add_extent(command, extents[*next - '0']);
        } else {
            add_text(command, next, 1);
        }
    }
}

/* After an empty match the search goes on one byte later, and none starts at the line's end. */
static bool find_next(Command *command)
{
    Matcher *matcher = &command->matcher;
    Extent extent = matcher->extents[0];
    size_t from = extent.end + (extent.start == extent.end);
    matcher->work = 0;
    bool found = from < matcher->line.length && matcher_find(matcher, from);
    command_work(command, matcher->work);
    return found;
}

/* Builds the lines that take the place of the one in which the matcher has a match. */
static void build_result(Command *command, bool everywhere)
{
    const Extent *match = &command->matcher.extents[0];
    size_t copied = 0;
    command->scratch.count = 0;
    do {
        add_extent(command, (Extent){copied, match->start});
        add_replacement(command);
        copied = match->end;
    } while (everywhere && find_next(command));
    add_extent(command, (Extent){copied, command->matcher.line.length});
    end_line(command);
}

void substitute_run(Command *command)
{
    EditorSession *session = command->session;
    read_operands(command);
    search_for(command, session->substitute);
    address_read_count(command);
    bool everywhere = command_accept(command, 'g');

    text_begin_change(command, command->first);
    session->now.landing = command->first;
    bool found = false;
    for (int64_t number = command->first; number <= command->last; number++) {
        if (search_line(command, &command->pattern, number)) {
            found = true;
            build_result(command, everywhere);
            text_replace(command, number, number);
            command->last += session->current - number;
            number = session->current;
        }
    }
    if (!found && !command->in_global) {
        command_fail(command, "Substitute pattern match failed");
    }
}
