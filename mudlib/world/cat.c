/* A character that wanders the village on a timer of its own, and reacts to what it hears. */

#include <settings.h>
#include <type.h>

inherit CHARACTER;

static void create()
{
    move(load_object("/world/rooms/garden"));
    call_out("wander", WANDER_DELAY);
}

string query_name()
{
    return "a grey cat";
}

string query_description()
{
    return "She looks as if she owns the village, and might come for a fish.";
}

private int is_in_village(mixed room)
{
    if (typeof(room) == T_OBJECT) {
        room = object_name(room);
    }
    return room && starts_with(room, "/world/rooms/");
}

static void wander()
{
    mapping exits;
    string exit;

    /* First, so that an error below does not stop her for good. */
    call_out("wander", WANDER_DELAY);

    if (!is_in_village(query_room())) {
        walk(load_object(START_ROOM), "slips away.");
        return;
    }
    exits = query_room()->query_exits();
    exit = map_indices(exits)[random(map_sizeof(exits))];
    if (typeof(exits[exit]) == T_STRING && is_in_village(exits[exit])) {
        walk(load_object(exits[exit]), "pads " + exit + ".");
    }
}

static void heard(string text)
{
    if (sscanf(lower_case(text), "%*s says: %*sfish") == 2) {
        act("pricks up her ears.");
    }
}
