/* Looking, walking, and handling things. */

#include <system.h>
#include <type.h>

inherit COMMANDS;

#define ABBREVIATIONS ([ "n" : "north", "e" : "east", "s" : "south", "w" : "west", \
                         "u" : "up", "d" : "down" ])

string *query_help()
{
    return ({
        "look [THING]", "Describes the room or a thing. Also: l",
        "go EXIT", "Walks. The exit alone will do, or n, e, s, w, u, d",
        "recall", "Takes you back to the village square",
        "get ITEM", "Picks an item up. Also: take",
        "drop ITEM", "Puts an item down",
        "inventory", "Lists what you carry. Also: i",
    });
}

private mapping exits_of(object room)
{
    mixed *answer;

    answer = sandbox(room, "query_exits");
    return (answer && typeof(answer[0]) == T_MAPPING) ? answer[0] : ([ ]);
}

/* Names only the first of a crowd, since each name read is a chance of conflict. */
private string list_things(object *things)
{
    string *names;
    int i;

    names = ({ });
    for (i = 0; i < sizeof(things) && i < LISTING_LIMIT; i++) {
        names += ({ name_of(things[i]) });
    }
    return join_words((i < sizeof(things)) ? names + ({ (sizeof(things) - i) + " more" }) : names);
}

private object *only_items(object *things)
{
    int i;

    things = things[..];
    for (i = 0; i < sizeof(things); i++) {
        if (things[i] && !(things[i] <- ITEM)) {
            things[i] = nil;
        }
    }
    return things - ({ nil });
}

string describe_room(object player)
{
    object room, *things, *items;
    string text, *exits;

    require_system_caller();
    room = player->find_room();
    things = room->query_contents() - ({ player });
    items = only_items(things);
    things -= items;
    exits = map_indices(exits_of(room)["" .. "\xff"]); /* the keys that are strings */

    text = name_of(room) + "\n" + wrap(ask(room, "query_description", "You can make nothing out."));
    text += "\n" + wrap("Exits: " + (sizeof(exits) ? implode(exits, ", ") : "none") + ".");
    if (sizeof(items) != 0) {
        text += "\n" + wrap("You see " + list_things(items) + ".");
    }
    if (sizeof(things) != 0) {
        text += "\n" + wrap("Also here: " + list_things(things) + ".");
    }
    return text;
}

/* The room's description may name what is no object. */
private int is_scenery(object player, string words)
{
    string text;

    text = lower_case(ask(player->find_room(), "query_description", ""));
    text = " " + implode(explode(implode(explode(text, "."), " "), ","), " ") + " ";
    return sizeof(explode("|" + text + "|", " " + lower_case(words) + " ")) > 1;
}

static string cmd_look(object player, string words)
{
    object thing;

    if (words == "") {
        return describe_room(player);
    }
    sscanf(words, "at %s", words);
    thing = (words == "me") ? player : find_thing(words, within_reach(player));
    if (thing) {
        return wrap(ask(thing, "query_description", "You can make nothing out."));
    }
    return is_scenery(player, words) ? "You see nothing special." : "You see no " + words + " here.";
}

static string cmd_l(object player, string words)
{
    return cmd_look(player, words);
}

/* Returns nil if there is no such exit. */
private string take_exit(object player, string exit)
{
    mixed destination, *loaded;

    if (ABBREVIATIONS[exit]) {
        exit = ABBREVIATIONS[exit];
    }
    destination = exits_of(player->find_room())[exit];
    if (!destination) {
        return sizeof(map_values(ABBREVIATIONS) & ({ exit })) ? "You cannot go that way." : nil;
    }
    loaded = sandbox(this_object(), "load_room", destination);
    if (!loaded) {
        return "That way is broken.";
    }
    player->walk(loaded[0], "leaves " + exit + ".");
    return describe_room(player);
}

static string cmd_go(object player, string exit)
{
    string reply;

    reply = (exit == "") ? "Go where?" : take_exit(player, lower_case(exit));
    return reply ? reply : "You cannot go that way.";
}

static string cmd_recall(object player, string unused)
{
    player->walk(load_object(START_ROOM), "vanishes.");
    return describe_room(player);
}

/* Of two players who reach for one item, the later task sees it gone. That needs no lock. */
static string cmd_get(object player, string words)
{
    object thing;
    string name;

    if (words == "") {
        return "Get what?";
    }
    thing = find_thing(words, player->find_room()->query_contents());
    if (!thing) {
        return "You see no " + words + " here.";
    }
    name = name_of(thing);
    if (!thing || !(thing <- ITEM)) {
        return "You cannot take " + name + ".";
    }
    thing->move(player);
    player->act("takes " + name + ".");
    return "You take " + name + ".";
}

static string cmd_take(object player, string words)
{
    return cmd_get(player, words);
}

static string cmd_drop(object player, string words)
{
    object thing;
    string name;

    if (words == "") {
        return "Drop what?";
    }
    thing = find_thing(words, player->query_contents());
    if (!thing) {
        return "You carry no " + words + ".";
    }
    thing->move(player->find_room());
    name = name_of(thing);
    player->act("drops " + name + ".");
    return "You drop " + name + ".";
}

static string cmd_inventory(object player, string unused)
{
    object *things;

    things = player->query_contents();
    return wrap("You carry " + (sizeof(things) ? list_things(things) : "nothing") + ".");
}

static string cmd_i(object player, string unused)
{
    return cmd_inventory(player, unused);
}

/* A verb that is no command may be an exit, or a do_VERB() in the room or a thing within reach. */
string try_surroundings(string verb, string argument)
{
    object player, *things;
    mixed *answer;
    string reply;
    int i;

    player = calling_player();
    reply = take_exit(player, verb);
    if (reply) {
        return reply;
    }
    things = within_reach(player) + ({ player->find_room() });
    for (i = 0; i < sizeof(things); i++) {
        if (things[i] && function_object("do_" + verb, things[i])) {
            answer = sandbox(things[i], "do_" + verb, player, argument);
            if (!answer) {
                return "That does not work.";
            }
            if (typeof(answer[0]) == T_STRING) {
                return shorten(answer[0], ANSWER_LIMIT);
            }
        }
    }
    return "There is no command \"" + verb + "\" here. Type help for a list.";
}
