/* The inn, north of the square. */

inherit ROOM;

static void create()
{
    clone_object("/world/items/mug")->move(this_object());
}

string query_name()
{
    return "The Nine Heads";
}

string query_description()
{
    return "Nine carved serpents hold up the roof of the inn. A fire mutters in the hearth, " +
           "and a trapdoor stands open.";
}

mapping query_exits()
{
    return ([ "south" : "/world/rooms/square", "down" : "/world/rooms/cellar" ]);
}
