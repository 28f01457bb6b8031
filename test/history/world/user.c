/* A worker whose tasks are the numbered lines of a client. */

inherit "/worker";

void tell(string text)
{
    send_message(text);
}

void start()
{
    send_message("client" + (id - ACTORS - 1) + "\n");
}

static void receive_message(string line)
{
    if (line == "end") {
        DRIVER->finished();
        return;
    }
    begin(";i " + line, 1);
    perform(pick(MOST_OPERATIONS + 1));
    end();
}
