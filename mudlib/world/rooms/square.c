/* Where every player begins. */

inherit ROOM;

static void create()
{
    clone_object("/world/items/pebble")->move(this_object());
}

string query_name()
{
    return "The village square";
}

string query_description()
{
    return "Crooked houses lean around a well. An inn stands to the north and a garden lies " +
           "to the west. A lane runs east, and a road south to the gate.";
}

mapping query_exits()
{
    return ([
        "north" : "/world/rooms/inn",
        "east" : "/world/rooms/lane",
        "south" : "/world/rooms/gate",
        "west" : "/world/rooms/garden",
    ]);
}
