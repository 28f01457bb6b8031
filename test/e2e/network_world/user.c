/* A telnet user obeys a command a line. Binary and datagram users send back what they get. */

string kind;
object caller;     /* who asked for this outbound connection */
int lines, bytes;  /* of input that was no command */
int taken;         /* bytes that send_message() has taken from fill() */
string unsent;     /* of the block that pour() is sending */
int block, blocks;
int greedy;        /* each of its tasks is too large to commit */
int *hoard;

void set_kind(string name)
{
    kind = name;
}

void tell(string line)
{
    send_message(line + "\n");
}

private void log(string line)
{
    find_object("/driver")->log(line);
}

private string repeat(string text, int size)
{
    while (strlen(text) < size) {
        text += text;
    }
    return text[.. size - 1];
}

void keep(int *array)
{
    hoard = array;
}

/* At commit each clone gets a copy of its own. */
private void overreach()
{
    int *array, i;

    if (greedy) {
        for (array = allocate_int(10000), i = 0; i < 300; i++) {
            clone_object(find_object("/user"))->keep(array);
        }
    }
}

void make_greedy()
{
    greedy = 1;
}

/* Sends until the client, which does not read, has every buffer full. */
static void fill(string then)
{
    int length;

    length = send_message(repeat("x", 60000));
    taken += length;
    if (length != 0) {
        call_out("fill", 0, then);
        return;
    }
    log("full after " + taken);
    if (then == "quit") {
        destruct_object(this_object());
    } else if (then == "shutdown") {
        shutdown();
    }
}

/* Sends numbered blocks of 50,000 bytes as fast as the client takes them. */
private void pour()
{
    while (unsent) {
        unsent = unsent[send_message(unsent) ..];
        if (unsent != "") {
            return;
        }
        unsent = (block < blocks) ? repeat(++block + ",", 50000) : nil;
    }
}

static void message_done()
{
    overreach();
    pour();
}

static void chatter()
{
    send_message(".");
    call_out("chatter", 0);
}

void dial(object asker, string how, string host, int port)
{
    caller = asker;
    if (how == "dial") {
        connect(host, port);
    } else {
        connect_datagram(0, host, port);
    }
}

private atomic void dial_and_fail(string host, int port)
{
    clone_object(find_object("/user"))->dial(this_object(), "dial", host, port);
    error("undone");
}

static int open()
{
    overreach();
    if (caller) {
        caller->tell("connected " + query_ip_number(this_object()));
    } else if (kind == "telnet") {
        tell("hello");
    }
    return 0;
}

static void unconnected(int reason)
{
    caller->tell("unconnected " + reason);
    destruct_object(this_object());
}

private void command(string *words)
{
    object *all;
    int i;

    switch (words[0]) {
    case "echo":
        tell(implode(words[1 ..], " "));
        break;
    case "count":
        tell(lines + " " + bytes);
        break;
    case "lines":
        tell((string) users()[0]->query_lines());
        break;
    case "users":
        tell((string) sizeof(users()));
        break;
    case "number":
        tell(query_ip_number(this_object()));
        break;
    case "name":
        tell(query_ip_name(this_object()));
        break;
    case "block":
        block_input(1);
        tell("blocked");
        break;
    case "unblock":
        for (all = users(), i = 0; i < sizeof(all); i++) {
            all[i]->unblock();
        }
        break;
    case "shout":
        for (all = users(), i = 0; i < sizeof(all); i++) {
            all[i]->tell(words[1]);
        }
        break;
    case "echoing":
        log("echoing " + send_message((int) words[1]));
        break;
    case "fill":
        fill(words[1]);
        break;
    case "pour":
        blocks = (int) words[1];
        unsent = "";
        pour();
        break;
    case "chatter":
        chatter();
        break;
    case "dial":
    case "aim":
        clone_object(find_object("/user"))->dial(this_object(), words[0], words[1], (int) words[2]);
        break;
    case "undial":
        tell(catch(dial_and_fail(words[1], (int) words[2])));
        break;
    case "greed":
        greedy = 1;
        tell("greedy");
        break;
    case "file":
        tell((string) write_file("/file", "text"));
        break;
    case "quit":
        tell("bye");
        destruct_object(this_object());
        break;
    }
}

int query_lines()
{
    return lines;
}

void unblock()
{
    block_input(0);
}

static void receive_message(string message)
{
    if (kind != "telnet") {
        send_message(message);
    } else if (message != "" && message[0] == '/') {
        command(explode(message[1 ..], " "));
    } else {
        lines++;
        bytes += strlen(message);
    }
}

static void receive_datagram(string datagram)
{
    send_datagram(datagram);
}

static void close(int destructed)
{
    overreach();
    log("closed " + destructed);
    if (!destructed) {
        destruct_object(this_object());
    }
}
