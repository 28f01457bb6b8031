/* An administrator's commands. */

#include <system.h>

inherit COMMANDS;

int query_rank()
{
    return RANK_ADMIN;
}

string *query_help()
{
    return ({
        "promote NAME [RANK]", "Makes someone a builder, or gives a rank: player, admin",
        "snapshot", "Saves the whole world in one file",
        "hotboot", "Restarts the server and keeps everyone connected",
        "shutdown", "Saves the world and stops the server",
    });
}

static string cmd_promote(object player, string argument)
{
    string name, title;
    object account, promoted;
    int rank;

    ({ name, title }) = first_word(lower_case(argument));
    if (title == "") {
        title = "builder";
    }
    rank = RANK_ADMIN;
    while (rank >= 0 && RANK_NAMES[rank] != title) {
        rank--;
    }
    if (name == "" || rank < 0) {
        return "Use: promote NAME [" + implode(RANK_NAMES, "|") + "]";
    }
    account = ACCOUNTS->find(name);
    if (!account) {
        return "There is no account called " + name + ".";
    }
    promoted = ROSTER->find(name);
    if (promoted == player) {
        return "You cannot change your own rank: the world must keep an administrator.";
    }
    account->set_rank(rank);
    if (promoted) {
        promoted->hear("Your rank is now " + title + ". Type help for your commands.");
    }
    DRIVER->log(player->query_name() + " gave " + capitalize(name) + " the rank " + title + ".");
    return capitalize(name) + "'s rank is now " + title + ".";
}

static string cmd_snapshot(object player, string unused)
{
    dump_state();
    return "The snapshot is being written.";
}

static string cmd_hotboot(object player, string unused)
{
    LIFECYCLE->stop(1);
    return "";
}

static string cmd_shutdown(object player, string unused)
{
    LIFECYCLE->stop();
    return "";
}
