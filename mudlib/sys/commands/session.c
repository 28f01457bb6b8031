/* Getting help, and leaving. */

#include <system.h>

inherit COMMANDS;

#define FORM_WIDTH 22

string *query_help()
{
    return ({
        "help [COMMAND]", "Lists your commands, or describes one",
        "quit", "Leaves the world. You keep your place and your things",
    });
}

static string cmd_help(object player, string verb)
{
    string *sets, *help, text;
    int i, j;

    sets = COMMAND_SETS;
    text = "";
    for (i = 0; i < sizeof(sets); i++) {
        help = (sets[i]->query_rank() <= player->query_rank()) ? sets[i]->query_help() : ({ });
        for (j = 0; j < sizeof(help); j += 2) {
            if (verb == "" || first_word(help[j])[0] == lower_case(verb)) {
                text += pad(help[j], FORM_WIDTH) + help[j + 1] + "\n";
            }
        }
    }
    return (text == "") ? "You have no command called " + verb + "." : text;
}

static string cmd_quit(object player, string unused)
{
    player->quit();
    return "";
}
