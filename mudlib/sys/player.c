/*
 * A player: the body in the world, and the way from a line of input to a command.
 *
 * The reply to a command is written at once. What others say arrives through heard(), in a task of
 * its own, so a speaker's task never claims a listener.
 */

#include <system.h>

inherit CHARACTER;

private object account;
private string name;       /* of the account */
private object connection; /* nil when the link is lost, and after `quit` */
private object session;    /* the EDITOR that takes the input, if any */
private object last_room;  /* where to come back after `quit` */
private int grace;         /* the callout that ends a stay without a link, or 0 */

void set_account(object own_account, string own_name)
{
    require_system_caller();
    account = own_account;
    name = own_name;
}

string query_name()
{
    return capitalize(name);
}

int query_rank()
{
    return account->query_rank();
}

string query_description()
{
    return query_name() + (connection ? " is a traveller like you." : " has lost the link.");
}

int has_link()
{
    return connection != nil;
}

string query_home()
{
    return HOME(name);
}

/* What this player's commands may do to a file. Not even an administrator's reach the hashes. */
int may_read(string path)
{
    return query_rank() >= RANK_BUILDER && !is_secret(path);
}

int may_write(string path)
{
    return may_read(path) && (query_rank() == RANK_ADMIN || domain_of(path) == HOME(name));
}

/* The room that the player is in: the first, if it was destructed or is no room. */
object find_room()
{
    require_system_caller();
    if (!query_room()) {
        move(load_object(START_ROOM));
    }
    return query_room();
}

private void send(string text)
{
    if (connection) {
        connection->write(text);
    }
}

void write(string text)
{
    require_system_caller();
    send(text);
}

static void heard(string text)
{
    send(text + "\n");
}

/* Coming and going */

private void hang_up(string farewell)
{
    if (connection) {
        connection->write(farewell);
        destruct_object(connection);
    }
}

private void end_grace()
{
    if (grace) {
        remove_call_out(grace);
        grace = 0;
    }
}

static void leave_world()
{
    grace = 0;
    act("leaves the world.");
    last_room = query_room();
    move(nil);
    ROSTER->set(name, nil);
    if (session) {
        destruct_object(session);
    }
}

void attach(object new_connection)
{
    require_system_caller();
    hang_up("You have logged in from somewhere else.\n");
    end_grace();
    connection = new_connection;
    connection->set_handler(this_object());
    if (ROSTER->find(name)) {
        send("You are back, " + query_name() + ".\n\n");
        act("has reconnected.");
    } else {
        send("Welcome, " + query_name() + ". Type help for the commands.\n\n");
        ROSTER->set(name, this_object());
        move((last_room && last_room <- ROOM) ? last_room : load_object(START_ROOM));
        act("enters the world.");
    }
    if (session && !query_editor(session)) {
        send("The server restarted, and what you had not saved in the editor is lost.\n\n");
        destruct_object(session);
    }
    send(EXPLORE->describe_room(this_object()) + "\n");
}

void lose_link()
{
    require_system_caller();
    if (connection) {
        destruct_object(connection);
        act("has lost the link.");
        grace = call_out("leave_world", LINK_GRACE);
    }
}

void quit()
{
    require_system_caller();
    hang_up("Farewell.\n");
    leave_world();
}

/* Input */

void set_session(object editor)
{
    require_system_caller();
    session = editor;
}

string query_prompt()
{
    return session ? session->query_prompt() : "> ";
}

private string run_command(string verb, string argument)
{
    string *sets, reply;
    int i;

    sets = COMMAND_SETS;
    for (i = 0; i < sizeof(sets) && !reply; i++) {
        reply = sets[i]->run(verb, argument);
    }
    return reply ? reply : EXPLORE->try_surroundings(verb, argument);
}

void input(string line)
{
    string verb, argument, reply;

    require_system_caller();
    if (session) {
        reply = session->input(line);
    } else {
        ({ verb, argument }) = first_word(line);
        reply = (verb == "") ? "" : run_command(lower_case(verb), argument);
    }
    if (reply && reply != "") {
        send(ends_with(reply, "\n") ? reply : reply + "\n");
    }
}
