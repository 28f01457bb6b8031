/*
 * The dialogue that leads from a new connection to a player.
 *
 * A password is never kept in a variable or a callout, where a checkpoint would save it. Hashing
 * one is slow, so the task that hashes writes nothing that others use; a later, short task does.
 */

#include <system.h>

inherit SANDBOX;
inherit TEXT;

#define NAME_MIN 2
#define NAME_MAX 16

private object connection;
private string step;   /* the function that takes the next line; nil while input is held back */
private string prompt;
private string name;
private object account;
private string hash;   /* of a new password, until it has been repeated */
private int failures;

private void ask(string next_step, string question)
{
    step = next_step;
    prompt = question;
    connection->set_echo(step == "take_name");
}

private void ask_name()
{
    ask("take_name", "Name: ");
}

/* Holds back input until `function` has run, in a task of its own. */
private void continue_with(string function, float delay)
{
    step = prompt = nil;
    connection->pause();
    call_out(function, delay);
}

static void hang_up(string reason)
{
    if (connection) {
        connection->write(reason);
        destruct_object(connection);
    }
    destruct_object(this_object());
}

/* A name becomes a folder under /home, where "lib" would make every file a library. */
private int is_valid_name(string text)
{
    int i;

    for (i = 0; i < strlen(text); i++) {
        if ((text[i] < 'a' || text[i] > 'z') && (i == 0 || text[i] < '0' || text[i] > '9')) {
            return 0;
        }
    }
    return i >= NAME_MIN && i <= NAME_MAX;
}

static void take_name(string line)
{
    name = lower_case(trim(line));
    if (name == "") {
        return;
    }
    if (!is_valid_name(name)) {
        connection->write("A name is " + NAME_MIN + " to " + NAME_MAX +
                          " letters from a to z or digits, and starts with a letter.\n");
    } else if (is_library(HOME(name))) {
        connection->write("That name is reserved.\n");
    } else if (account = ACCOUNTS->find(name)) {
        ask("take_password", "Password: ");
    } else {
        connection->write(capitalize(name) + " is a new name. An empty line goes back.\n");
        ask("take_new_password", "Choose a password: ");
    }
}

/* Every try costs a hash, so a connection has only a few. Returns 0 after the last. */
private int fail(string reason)
{
    if (++failures >= LOGIN_ATTEMPTS) {
        hang_up(reason + "Too many failures.\n");
        return 0;
    }
    connection->write(reason);
    return 1;
}

static void take_password(string line)
{
    string refusal;

    refusal = account->check_password(line, query_ip_number(connection));
    if (!refusal) {
        continue_with("enter", 0.0);
    } else if (fail(refusal)) {
        continue_with("try_again", LOGIN_DELAY);
    }
}

static void try_again()
{
    ask("take_password", "Password: ");
    connection->resume();
}

static void take_new_password(string line)
{
    if (line == "") {
        ask_name();
    } else if (strlen(line) < PASSWORD_MIN || strlen(line) > PASSWORD_MAX) {
        connection->write("A password is " + PASSWORD_MIN + " to " + PASSWORD_MAX + " bytes.\n");
    } else {
        hash = ACCOUNT->hash_password(line);
        ask("take_repeated_password", "Repeat the password: ");
    }
}

static void take_repeated_password(string line)
{
    if (ACCOUNT->hash_password(line, hash) == hash) {
        continue_with("register", 0.0);
    } else if (fail("The passwords differ.\n")) {
        ask("take_new_password", "Choose a password: ");
    }
}

static void enter()
{
    connection->set_echo(1);
    sandbox(account->load_player(), "attach", connection);
    connection->resume();
    destruct_object(this_object());
}

static void register()
{
    account = ACCOUNTS->register(name, hash);
    if (account) {
        if (account->query_rank() == RANK_ADMIN) {
            connection->write("Yours is the first account, so you are the administrator.\n");
        }
        enter();
    } else {
        connection->write("Someone else has just taken that name.\n");
        ask_name();
        connection->resume();
    }
}

/* The connection calls the rest. */

void start()
{
    require_system_caller();
    connection = previous_object();
    connection->write("Welcome to Lerna, a small world on the hydra server.\n" +
                      "Type your name, or a new one to make an account.\n\n");
    ask_name();
    call_out("hang_up", LOGIN_TIMEOUT, "You took too long to log in.\n");
}

void input(string line)
{
    require_system_caller();
    if (step) {
        if (step != "take_name") {
            connection->write("\n"); /* the client did not echo the end of the line either */
        }
        call_other(this_object(), step, line);
    }
}

string query_prompt()
{
    return prompt;
}

void lose_link()
{
    require_system_caller();
    destruct_object(this_object());
}
