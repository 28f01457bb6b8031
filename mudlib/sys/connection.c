/*
 * One telnet connection. It gives each line to its handler, first a LOGIN and then a PLAYER.
 *
 * All output leaves through write(), which lets no control sequence reach the terminal.
 */

#include <system.h>

inherit SANDBOX;
inherit TEXT;

#define PIECE_SIZE 2048 /* the server hands over a longer line in pieces of this size */

private object handler; /* has input(line), query_prompt() and lose_link() */
private int at_prompt;  /* the cursor stands after a prompt */
private int overlong;   /* the rest of a line that is too long is still to come */

/* What does not fit in the queue of a client that has stopped reading is dropped. */
private void send(string text)
{
    if (at_prompt) {
        at_prompt = 0;
        send_message("\n");
    }
    rlimits (0; -1) {
        send_message(printable(shorten(text, OUTPUT_LIMIT)));
    }
}

private void prompt()
{
    string text;

    text = handler ? handler->query_prompt() : nil;
    if (text) {
        send(text);
        at_prompt = 1;
    }
}

object query_handler()
{
    require_system_caller();
    return handler;
}

void set_handler(object next)
{
    require_system_caller();
    handler = next;
}

void write(string text)
{
    require_system_caller();
    send(text);
}

void set_echo(int on)
{
    require_system_caller();
    send_message(on);
}

/* Holds back input, and then lets it in again with a new prompt. */
void pause()
{
    require_system_caller();
    block_input(1);
}

void resume()
{
    require_system_caller();
    block_input(0);
    prompt();
}

/* The server calls the rest. */

static void open()
{
    handler = clone_object(LOGIN);
    handler->start();
    prompt();
}

static void receive_message(string line)
{
    if (strlen(line) >= PIECE_SIZE) {
        overlong = 1;
        return;
    }
    at_prompt = 0;
    if (overlong || strlen(line) > LINE_LIMIT) {
        overlong = 0;
        send("That line is longer than " + LINE_LIMIT + " bytes, and was ignored.\n");
    } else if (!is_utf8(line)) {
        send("That line is not UTF-8, and was ignored. Set your client to send UTF-8.\n");
    } else if (!sandbox(handler, "input", line)) {
        send("Something went wrong.\n");
    }
    if (this_object()) {
        prompt();
    }
}

static void close(int destructed)
{
    if (!destructed && handler) {
        sandbox(handler, "lose_link");
    }
    if (!destructed && this_object()) {
        destruct_object(this_object());
    }
}
