/*
 * What every set of commands inherits.
 *
 * A command is a function `static string cmd_VERB(object player, string argument)` that returns
 * its reply. A set has no variables, so any number of players can run its commands at once.
 */

#include <system.h>
#include <type.h>

inherit SANDBOX;
inherit TEXT;

/* A set overrides these two. The help is pairs of a command's form and what it does. */
int query_rank()
{
    return RANK_PLAYER;
}

string *query_help()
{
    return ({ });
}

/* Commands act for the player that calls, and nobody can name another. */
static object calling_player()
{
    if (!previous_object() || !(previous_object() <- PLAYER)) {
        deny("only a player may run a command");
    }
    return previous_object();
}

/* Returns nil if this set has no such command for the player. */
string run(string verb, string argument)
{
    object player;

    player = calling_player();
    if (!function_object("cmd_" + verb, this_object()) ||
        (query_rank() > RANK_PLAYER && query_rank() > player->query_rank())) {
        return nil;
    }
    return call_other(this_object(), "cmd_" + verb, player, argument);
}

/* Asks a thing for a string. Its code may be anyone's, and may fail, loop or answer nonsense. */
static string ask(object thing, string function, string otherwise)
{
    mixed *answer;

    answer = thing ? sandbox(thing, function) : nil;
    return (answer && typeof(answer[0]) == T_STRING) ? shorten(answer[0], ANSWER_LIMIT) : otherwise;
}

static string name_of(object thing)
{
    return ask(thing, "query_name", "something broken");
}

/* The first thing whose name is, or ends in, these words. */
static object find_thing(string words, object *things)
{
    int i;

    words = " " + lower_case(words);
    for (i = 0; i < sizeof(things); i++) {
        if (ends_with(" " + lower_case(name_of(things[i])), words)) {
            return things[i];
        }
    }
    return nil;
}

static object *within_reach(object player)
{
    return player->query_contents() + player->find_room()->query_contents();
}

/* Call this in the sandbox: it may compile a room, and run its create(). */
static object load_room(mixed room)
{
    if (typeof(room) == T_STRING) {
        room = load_object(room);
    }
    if (typeof(room) != T_OBJECT || !(room <- ROOM)) {
        error(((typeof(room) == T_OBJECT) ? object_name(room) : "That") + " is not a room");
    }
    room->query_environment();
    return room;
}
