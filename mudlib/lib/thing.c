/*
 * Anything that has a place: rooms, items and characters inherit this.
 *
 * What a thing is like is code, not data: override query_name() and query_description(). Then an
 * `update` changes every copy at once, and asking for a name reads no variable.
 *
 * The functions that other people's tasks run are nomask, so that no heir can make them fail.
 * Nothing here needs create().
 */

inherit TEXT;

private object environment;
private object *contents; /* nil until something enters */

/* As it reads in a sentence. Players may call a thing by the last words of its name. */
string query_name()
{
    return "a thing";
}

string query_description()
{
    return "You see nothing special.";
}

/* A thing may since have been destructed, or upgraded to a program that is no thing. */
private int is_thing(object thing)
{
    return thing && thing <- THING;
}

nomask object query_environment()
{
    return is_thing(environment) ? environment : nil;
}

/* A copy, since a caller could change the array itself. */
nomask object *query_contents()
{
    object *things;
    int i;

    things = contents ? contents[..] : ({ });
    for (i = 0; i < sizeof(things); i++) {
        if (!is_thing(things[i])) {
            things[i] = nil;
        }
    }
    return things - ({ nil });
}

/* Lists the caller among the contents, or takes it off. */
nomask void _hold(int held)
{
    if (previous_program() != THING) {
        deny("use move()");
    }
    contents = contents ? contents - ({ previous_object(), nil }) : ({ });
    if (held) {
        contents += ({ previous_object() });
    }
}

/* A light-weight object is copied when it is stored, and so cannot be in one place. */
private int can_have_place(object thing)
{
    return is_thing(thing) && !ends_with(object_name(thing), "#-1");
}

/*
 * Puts this thing in another, or nowhere. Other tasks see all three objects change together, as
 * they do with any task; `atomic` is for running out of ticks half way.
 */
nomask atomic void move(object destination)
{
    object outer;

    if (!can_have_place(this_object()) || (destination && !can_have_place(destination))) {
        error("Only a thing can be moved, and only into a thing");
    }
    if (this_object() <- ROOM) {
        error("A room cannot be moved");
    }
    for (outer = destination; outer; outer = outer->query_environment()) {
        if (outer == this_object()) {
            error("A thing cannot be moved into itself");
        }
    }
    if (query_environment()) {
        environment->_hold(0);
    }
    environment = destination;
    if (destination) {
        destination->_hold(1);
    }
}

/*
 * Gives a line of text to `static void heard(string text)`, if this thing has one, in a later task.
 * This touches no variable, so any number of tasks can do it at once without conflict.
 */
nomask void hear(string text)
{
    if (text && function_object("heard", this_object())) {
        call_out("heard", 0, text);
    }
}
