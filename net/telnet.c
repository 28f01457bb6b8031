/*
 * Telnet: libtelnet separates commands from text, and this file makes lines of the text.
 *
 * libtelnet runs in proxy mode, where it answers nothing by itself. It never sees a subnegotiation:
 * none has a meaning here, and it would act on some unasked, by inflating all later input for one.
 * Commands are fed to it a byte at a time, so the part that it holds is known and can be saved.
 */
#include "net/telnet.h"

#include <libtelnet.h>
#include <stdlib.h>
#include <string.h>

enum {
    DELETE = 0x7f,
    LINEMODE_MODE = 1,
    LINEMODE_EDIT = 1,
};

typedef enum Skipping {
    SKIPPING_NOTHING,
    SKIPPING_SUBNEGOTIATION,
    SKIPPING_AFTER_IAC,
} Skipping;

struct Terminal {
    telnet_t *parser;
    Bytes line;
    char command[2]; /* the start of a command that the parser has not finished */
    uint8_t command_length;
    Skipping skipping;
    bool after_return;
    bool go_ahead;
    Bytes *lines; /* these two only during terminal_receive() */
    Bytes *replies;
};

static void end_line(Terminal *terminal, Bytes *lines)
{
    bytes_put_record(lines, bytes_span(&terminal->line));
    bytes_clear(&terminal->line);
}

static void type(Terminal *terminal, char byte)
{
    bool after_return = terminal->after_return;
    terminal->after_return = byte == '\r';
    if (byte == '\0' || (byte == '\n' && after_return)) {
        return;
    }
    if (byte == '\r' || byte == '\n') {
        end_line(terminal, terminal->lines);
    } else if (byte != '\b' && byte != DELETE) {
        bytes_append(&terminal->line, &byte, 1);
        if (terminal->line.length >= TERMINAL_LINE_LIMIT) {
            end_line(terminal, terminal->lines);
        }
    } else if (terminal->line.length != 0) {
        bytes_truncate(&terminal->line, terminal->line.length - 1);
    }
}

static void answer_command(Terminal *terminal, unsigned char command)
{
    const char *reply = command == TELNET_IP      ? "\x7f"
                        : command == TELNET_BREAK ? "\x1c"
                        : command == TELNET_AYT   ? "\r\n[Yes]\r\n"
                                                  : "";
    bytes_append(terminal->replies, reply, strlen(reply));
}

static void answer_option(Terminal *terminal, telnet_event_type_t verb, unsigned char option)
{
    if (verb == TELNET_EV_WILL && option == TELNET_TELOPT_LINEMODE) {
        const char mode[] = {LINEMODE_MODE, LINEMODE_EDIT};
        telnet_subnegotiation(terminal->parser, option, mode, sizeof mode);
    } else if (verb == TELNET_EV_DO && option == TELNET_TELOPT_TM) {
        telnet_negotiate(terminal->parser, TELNET_WONT, option);
    } else if (verb != TELNET_EV_WILL && option == TELNET_TELOPT_SGA) {
        terminal->go_ahead = verb == TELNET_EV_DONT;
        telnet_negotiate(terminal->parser, terminal->go_ahead ? TELNET_WONT : TELNET_WILL, option);
    }
}

static void on_event(telnet_t *parser, telnet_event_t *event, void *data)
{
    (void)parser;
    Terminal *terminal = data;
    terminal->command_length = 0;
    switch (event->type) {
    case TELNET_EV_DATA:
        for (size_t i = 0; i < event->data.size; i++) {
            type(terminal, event->data.buffer[i]);
        }
        break;
    case TELNET_EV_SEND:
        bytes_append(terminal->replies, event->data.buffer, event->data.size);
        break;
    case TELNET_EV_IAC:
        answer_command(terminal, event->iac.cmd);
        break;
    case TELNET_EV_WILL:
    case TELNET_EV_DO:
    case TELNET_EV_DONT:
        answer_option(terminal, event->type, event->neg.telopt);
        break;
    default:
        break;
    }
}

Terminal *terminal_create(void)
{
    Terminal *terminal = net_alloc(sizeof *terminal);
    terminal->parser = net_allocated(telnet_init(NULL, on_event, TELNET_FLAG_PROXY, terminal));
    return terminal;
}

void terminal_free(Terminal *terminal)
{
    telnet_free(terminal->parser);
    bytes_clear(&terminal->line);
    free(terminal);
}

static void skip_byte(Terminal *terminal, unsigned char byte)
{
    if (terminal->skipping == SKIPPING_AFTER_IAC) {
        terminal->skipping = byte == TELNET_SE ? SKIPPING_NOTHING : SKIPPING_SUBNEGOTIATION;
    } else if (byte == TELNET_IAC) {
        terminal->skipping = SKIPPING_AFTER_IAC;
    }
}

static void feed_command_byte(Terminal *terminal, char byte)
{
    if (terminal->command_length == 1 && byte == (char)TELNET_SB) {
        terminal->skipping = SKIPPING_SUBNEGOTIATION;
        byte = (char)TELNET_NOP;
    }
    if (terminal->command_length < sizeof terminal->command) {
        terminal->command[terminal->command_length++] = byte;
    }
    terminal->after_return = false;
    telnet_recv(terminal->parser, &byte, 1);
}

void terminal_receive(Terminal *terminal, Span input, Bytes *lines, Bytes *replies)
{
    terminal->lines = lines;
    terminal->replies = replies;
    const char *end = input.first + input.length;
    for (const char *next = input.first; next < end;) {
        if (terminal->skipping != SKIPPING_NOTHING) {
            skip_byte(terminal, (unsigned char)*next++);
        } else if (terminal->command_length != 0 || *next == (char)TELNET_IAC) {
            feed_command_byte(terminal, *next++);
        } else {
            const char *command = memchr(next, TELNET_IAC, (size_t)(end - next));
            size_t length = (size_t)((command != NULL ? command : end) - next);
            telnet_recv(terminal->parser, next, length);
            next += length;
        }
    }
    terminal->lines = terminal->replies = NULL;
}

void terminal_finish(Terminal *terminal, Bytes *lines)
{
    if (terminal->line.length != 0) {
        end_line(terminal, lines);
    }
}

bool terminal_wants_go_ahead(const Terminal *terminal)
{
    return terminal->go_ahead;
}

void terminal_save(const Terminal *terminal, Bytes *state)
{
    bytes_put_record(state, (Span){terminal->command, terminal->command_length});
    bytes_put_record(state, bytes_span(&terminal->line));
    bytes_put_number(state, terminal->skipping);
    bytes_put_number(state, terminal->after_return);
    bytes_put_number(state, terminal->go_ahead);
}

void terminal_load(Terminal *terminal, Reader *state)
{
    /* Part of a command yields nothing. */
    Bytes nothing = {0};
    terminal_receive(terminal, reader_record(state), &nothing, &nothing);
    bytes_clear(&nothing);

    Span line = reader_record(state);
    bytes_append(&terminal->line, line.first, line.length);
    terminal->skipping = (Skipping)reader_number(state);
    terminal->after_return = reader_number(state) != 0;
    terminal->go_ahead = reader_number(state) != 0;
}

/* Not telnet_send(): this runs on any thread, and stops at a given size. */
size_t terminal_put_text(Bytes *output, Span text, size_t room)
{
    char encoded[4096];
    size_t filled = 0;
    size_t taken = 0;
    for (; taken < text.length; taken++) {
        char byte = text.first[taken];
        size_t width = byte == '\n' || byte == (char)TELNET_IAC ? 2 : 1;
        if (width > room) {
            break;
        }
        if (width > sizeof encoded - filled) {
            bytes_append(output, encoded, filled);
            filled = 0;
        }
        encoded[filled] = byte == '\n' ? '\r' : byte;
        encoded[filled + width - 1] = byte;
        filled += width;
        room -= width;
    }
    bytes_append(output, encoded, filled);
    return taken;
}

static void put_option(Bytes *output, uint8_t verb, uint8_t option)
{
    const uint8_t command[] = {TELNET_IAC, verb, option};
    bytes_append(output, command, sizeof command);
}

void terminal_put_greeting(Bytes *output)
{
    terminal_put_echo(output, false);
    put_option(output, TELNET_DO, TELNET_TELOPT_LINEMODE);
}

void terminal_put_go_ahead(Bytes *output)
{
    const uint8_t command[] = {TELNET_IAC, TELNET_GA};
    bytes_append(output, command, sizeof command);
}

/* A client stops echoing when the server offers to do it. */
void terminal_put_echo(Bytes *output, bool hidden)
{
    put_option(output, hidden ? TELNET_WILL : TELNET_WONT, TELNET_TELOPT_ECHO);
}
