/* Between the village and the moor. */

inherit ROOM;

string query_name()
{
    return "The south gate";
}

string query_description()
{
    return "The road ends at a gate that nobody has shut for years. Beyond it lies the moor.";
}

mapping query_exits()
{
    return ([ "north" : "/world/rooms/square", "south" : "/world/moor"->query_heath(0, 0) ]);
}
