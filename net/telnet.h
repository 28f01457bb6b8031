/* The telnet protocol as DGD speaks it: lines in, text out, and a few options. No I/O. */
#ifndef NET_TELNET_H
#define NET_TELNET_H

#include "net/bytes.h"

enum {
    TERMINAL_LINE_LIMIT = 2048 /* a line that reaches this length is passed on in pieces */
};

/* The input side of one connection. libtelnet has the prefix telnet_. */
typedef struct Terminal Terminal;

Terminal *terminal_create(void);
void terminal_free(Terminal *terminal);

/* Adds a record to `lines` for each line that the input completes, and answers to `replies`. */
void terminal_receive(Terminal *terminal, Span input, Bytes *lines, Bytes *replies);

/* At the end of input: an unfinished line counts as a line. */
void terminal_finish(Terminal *terminal, Bytes *lines);

/* Whether the client has asked for a GO AHEAD after each prompt. */
bool terminal_wants_go_ahead(const Terminal *terminal);

/* The state between two bytes of input, even inside a command. Loading needs a new terminal. */
void terminal_save(const Terminal *terminal, Bytes *state);
void terminal_load(Terminal *terminal, Reader *state);

/* Appends as much text as fits in `room` bytes once encoded; returns how much of it that is. */
size_t terminal_put_text(Bytes *output, Span text, size_t room);

void terminal_put_greeting(Bytes *output);
void terminal_put_go_ahead(Bytes *output);

/* Tells the client to hide what is typed, or to show it. */
void terminal_put_echo(Bytes *output, bool hidden);

#endif
