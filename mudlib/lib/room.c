/* A place for characters. Override query_name(), query_description() and query_exits(). */

inherit THING;

string query_name()
{
    return "A room";
}

/* An exit's name : the room, or its path. */
mapping query_exits()
{
    return ([ ]);
}

/* Sends a line to everything here. It only reads the room, so speakers do not conflict. */
nomask void announce(string text, varargs object except)
{
    object *things;
    int i;

    things = query_contents();
    for (i = 0; i < sizeof(things); i++) {
        if (things[i] != except) {
            things[i]->hear(text);
        }
    }
}
