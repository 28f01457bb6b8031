/* West of the square. */

inherit ROOM;

string query_name()
{
    return "The walled garden";
}

string query_description()
{
    return "Bees work their way along the thyme. The square is back to the east.";
}

mapping query_exits()
{
    return ([ "east" : "/world/rooms/square" ]);
}
