/* Joins the builders' rooms to the world: each /home/NAME/workshop.c gets a door here. */

inherit ROOM;

string query_name()
{
    return "Builders' Lane";
}

string query_description()
{
    return "Every builder who has a workshop has a door here, with their name on it.";
}

mapping query_exits()
{
    string *names;
    mapping doors;
    int i;

    doors = ([ ]);
    names = get_dir("/home/*")[0];
    for (i = 0; i < sizeof(names); i++) {
        if (read_file("/home/" + names[i] + "/workshop.c", 0, 1)) {
            doors[names[i]] = "/home/" + names[i] + "/workshop";
        }
    }
    return doors + ([ "west" : "/world/rooms/square" ]);
}
