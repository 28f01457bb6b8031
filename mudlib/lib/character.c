/* A thing that walks and acts: players inherit this, and so does the cat. */

inherit THING;

/* Nil if the character is in no room. */
object query_room()
{
    object place;

    place = query_environment();
    return (place && place <- ROOM) ? place : nil;
}

/* Shows the others in the room this character's name, followed by `deed`. */
void act(string deed)
{
    object room;

    room = query_room();
    if (room) {
        room->announce(capitalize(query_name()) + " " + deed, this_object());
    }
}

/* If the move fails, nobody hears of a departure. */
atomic void walk(object room, string departure)
{
    act(departure);
    move(room);
    act("arrives.");
}
