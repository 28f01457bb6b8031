/* Under the inn. */

inherit ROOM;

static void create()
{
    clone_object("/world/items/lantern")->move(this_object());
}

string query_name()
{
    return "The cellar";
}

string query_description()
{
    return "Barrels line the walls. Somewhere, water drips.";
}

mapping query_exits()
{
    return ([ "up" : "/world/rooms/inn" ]);
}
