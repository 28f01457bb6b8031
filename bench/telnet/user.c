/* "shout TEXT" goes to everybody, from one task. Any other line is sent back. */

int received;

void tell(string text)
{
    send_message(text);
}

static int open()
{
    tell("hello\n");
    return 0;
}

/* Real mudlibs have this function, and it costs a task for each client that was sent to. */
static void message_done()
{
    received++;
}

static void receive_message(string line)
{
    object *all;
    int i;

    line += "\n";
    if (sscanf(line, "shout %s", line) == 0) {
        tell(line);
        return;
    }
    for (all = users(), i = 0; i < sizeof(all); i++) {
        all[i]->tell(line);
    }
}
