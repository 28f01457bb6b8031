/* One room of the moor. */

inherit ROOM;

#define MOOR  "/world/moor"
#define VIEWS ({ "Heather rolls away on every side.", "Black water glints between the tussocks.", \
                 "A standing stone leans into the wind.", "A curlew calls, a long way off." })

private int east, south;

void place(int steps_east, int steps_south)
{
    if (previous_program() != MOOR) {
        deny("only the moor places a heath");
    }
    east = steps_east;
    south = steps_south;
}

string query_name()
{
    return "The moor, " + east + " east and " + south + " south";
}

string query_description()
{
    return VIEWS[(east + 3 * south) % sizeof(VIEWS)];
}

/* A mapping keeps no entry whose value is nil, so the edges have no exits. */
mapping query_exits()
{
    object moor;

    moor = load_object(MOOR);
    return ([
        "north" : (east + south == 0) ? "/world/rooms/gate" : moor->query_heath(east, south - 1),
        "east" : moor->query_heath(east + 1, south),
        "south" : moor->query_heath(east, south + 1),
        "west" : moor->query_heath(east - 1, south),
    ]);
}
