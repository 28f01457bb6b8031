/* A thing that players can carry. */

inherit THING;

/* The room that this is in, whether it lies there or is carried; nil if there is none. */
nomask object query_room()
{
    object place;

    place = query_environment();
    while (place && !(place <- ROOM)) {
        place = place->query_environment();
    }
    return place;
}
