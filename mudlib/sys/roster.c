/* Who is in the world. Commands only read this; it changes when a player enters or leaves. */

#include <system.h>

private mapping players; /* an account's name : its PLAYER */

static void create()
{
    players = ([ ]);
}

/* With nil for `player`, takes the name off. */
void set(string name, object player)
{
    require_system_caller();
    players[name] = player;
}

object find(string name)
{
    return players[name];
}

string *query_names()
{
    return map_indices(players);
}

object *query_players()
{
    return map_values(players);
}
