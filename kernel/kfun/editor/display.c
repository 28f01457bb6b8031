/* The commands that print lines, and the flags that say how. */
#include "kernel/kfun/editor/command.h"

#include <inttypes.h>

enum {
    CONTROL_BIT = 0x40, /* between a control character and its letter */
    DELETE = 0x7f,
};

void display_printf(Command *command, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&command->output, format, arguments);
    va_end(arguments);
    if (command->output.count > command->host->output_limit) {
        command_fail(command, "Too much output");
    }
}

/* Control characters are spelt out, so that a file cannot command the reader's terminal. */
static void display_line(Command *command, int64_t number)
{
    Line line = text_line(command, number);
    command_work(command, LOOKUP_WORK + line.length);
    if (command->numbered) {
        display_printf(command, "%6" PRId64 "  ", number);
    }
    for (size_t i = 0; i < line.length; i++) {
        char byte = line.text[i];
        if (((unsigned char)byte < ' ' && (byte != '\t' || command->listed)) || byte == DELETE) {
            *VECTOR_ADD(command->output) = '^';
            byte ^= CONTROL_BIT;
        }
        *VECTOR_ADD(command->output) = byte;
    }
    display_printf(command, "%s\n", command->listed ? "$" : "");
}

static void read_flags(Command *command)
{
    for (; *command->next != '\0' && strchr("pl#+-", *command->next); command->next++) {
        command->listed |= *command->next == 'l';
        command->numbered |= *command->next == '#';
        command->offset += (*command->next == '+') - (*command->next == '-');
    }
}

void display_after_change(Command *command)
{
    EditorSession *session = command->session;
    if (command_lines(command) > 0) {
        read_flags(command);
        session->current = clamp(session->current + command->offset, 1, command_lines(command));
        display_line(command, session->current);
    }
}

void display_print(Command *command)
{
    read_flags(command);
    for (int64_t number = command->first; number <= command->last; number++) {
        display_line(command, number);
    }
    command->session->current = command->last;
}

void display_list(Command *command)
{
    command->listed = true;
    display_print(command);
}

void display_number(Command *command)
{
    command->numbered = true;
    display_print(command);
}

void display_page(Command *command)
{
    int64_t window = command->session->options[OPTION_WINDOW];
    int64_t top = command->first != NO_ADDRESS ? command->first : command->session->current;
    if (command_accept(command, '-')) {
        top += 1 - window;
    } else if (command_accept(command, '.')) {
        top += 1 - (window + 1) / 2;
    } else if (!command_accept(command, '+') && command->first == NO_ADDRESS) {
        top++;
    }
    command->first = clamp(top, 1, command_lines(command));
    command->last = clamp(command->first + window - 1, command->first, command_lines(command));
    display_print(command);
}

void display_line_number(Command *command)
{
    display_printf(command, "%" PRId64 "\n",
                   command->first != NO_ADDRESS ? command->first : command_lines(command));
}
