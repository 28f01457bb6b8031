/* The clones that each builder has made. A limit on them ends a loop of clones that clone. */

#include <system.h>

private mapping clones; /* a builder's home : ([ a clone : 1 ]), from which the destructed drop out */

static void create()
{
    clones = ([ ]);
}

/* Enters a new clone, or destructs it if it is one too many. */
void add(object clone, string home)
{
    require_system_program();
    if (!clones[home]) {
        clones[home] = ([ ]);
    }
    if (map_sizeof(clones[home]) >= CLONE_LIMIT) {
        destruct_object(clone);
        error("A builder may have " + CLONE_LIMIT + " clones; destruct FILE#* removes some");
    }
    clones[home][clone] = 1;
}

int was_cloned_for(object clone, string home)
{
    return clones[home] && clones[home][clone];
}

object *query_clones(string home)
{
    return clones[home] ? map_indices(clones[home]) : ({ });
}
