/* Line addresses, ranges and counts. Whether the lines exist is for the command to check. */
#include "kernel/kfun/editor/command.h"

#include <ctype.h>

static bool at_digit(const Command *command)
{
    return isdigit((unsigned char)*command->next);
}

static int64_t read_number(Command *command)
{
    int64_t number = 0;
    while (at_digit(command)) {
        number = clamp(10 * number + (*command->next++ - '0'), 0, NUMBER_LIMIT);
    }
    return number;
}

static int64_t read_mark(Command *command)
{
    if (!islower((unsigned char)*command->next)) {
        command_fail(command, "Marks are a-z");
    }
    int64_t line = command->session->now.marks[*command->next++ - 'a'];
    if (line == 0) {
        command_fail(command, "Undefined mark referenced");
    }
    return line;
}

static int64_t read_base(Command *command)
{
    switch (*command->next) {
    case '.':
        command->next++;
        return command->session->current;
    case '+':
    case '-':
        return command->session->current;
    case '$':
        command->next++;
        return command_lines(command);
    case '\'':
        command->next++;
        return read_mark(command);
    case '/':
    case '?':
        return search_address(command);
    default:
        return at_digit(command) ? read_number(command) : NO_ADDRESS;
    }
}

int64_t address_read(Command *command)
{
    command_skip_blanks(command);
    int64_t line = read_base(command);
    if (line == NO_ADDRESS) {
        return line;
    }
    command_skip_blanks(command);
    while (*command->next == '+' || *command->next == '-') {
        int64_t sign = *command->next++ == '+' ? 1 : -1;
        command_skip_blanks(command);
        line += sign * (at_digit(command) ? read_number(command) : 1);
        command_skip_blanks(command);
    }
    if (line < 0) {
        command_fail(command, "Negative address");
    }
    return clamp(line, 0, NUMBER_LIMIT);
}

void address_read_range(Command *command)
{
    EditorSession *session = command->session;
    command_skip_blanks(command);
    if (command_accept(command, '%')) {
        command->first = 1;
        command->last = command_lines(command);
        command_skip_blanks(command);
        return;
    }
    command->first = address_read(command);
    command->last = NO_ADDRESS;
    if (*command->next != ',' && *command->next != ';') {
        return;
    }
    if (command->first == NO_ADDRESS) {
        command->first = session->current;
    }
    if (*command->next++ == ';') {
        session->current = command->first;
    }
    command->last = address_read(command);
    if (command->last == NO_ADDRESS) {
        command->last = session->current;
    }
}

void address_read_count(Command *command)
{
    if (!at_digit(command)) {
        return;
    }
    if (command->first == NO_ADDRESS) {
        command->first = command->session->current;
    }
    command->last = command->first + read_number(command) - 1;
    if (command->last < command->first || command->last > command_lines(command)) {
        command_fail(command, "Not that many lines in buffer");
    }
}
