/* Talking. These commands read the room or the roster, and write only the speaker's connection. */

#include <system.h>

inherit COMMANDS;

string *query_help()
{
    return ({
        "say TEXT", "Speaks to the room",
        "emote TEXT", "Shows the room what you do",
        "tell NAME TEXT", "Speaks to one player, anywhere",
        "who", "Lists the players in the world",
    });
}

static string cmd_say(object player, string text)
{
    if (text == "") {
        return "Say what?";
    }
    player->act("says: " + text);
    return "You say: " + text;
}

static string cmd_emote(object player, string text)
{
    if (text == "") {
        return "Emote what?";
    }
    player->act(text);
    return player->query_name() + " " + text;
}

static string cmd_tell(object player, string argument)
{
    string name, text;
    object listener;

    ({ name, text }) = first_word(argument);
    if (text == "") {
        return "Tell whom what?";
    }
    listener = ROSTER->find(lower_case(name));
    if (!listener) {
        return "Nobody called " + name + " is in the world.";
    }
    if (!listener->has_link()) {
        return listener->query_name() + " has lost the link, and cannot hear you.";
    }
    listener->hear(player->query_name() + " tells you: " + text);
    return "You tell " + listener->query_name() + ": " + text;
}

/* Asks no player for its name: reading them all would conflict with every step that one takes. */
static string cmd_who(object player, string unused)
{
    string *names;
    int i;

    names = ROSTER->query_names();
    for (i = 0; i < sizeof(names); i++) {
        names[i] = capitalize(names[i]);
    }
    return wrap("In the world (" + sizeof(names) + "): " + join_words(names) + ".");
}
