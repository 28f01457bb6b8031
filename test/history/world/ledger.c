/* Knows the till that is in use. A new one is opened when an actor has used up its bits. */

private mixed *current; /* ({ till, its id, the entry before }) */

mixed *current()
{
    return current;
}

mixed *replace(int seed, object *actors, object *cells, object *users)
{
    current = ({ clone_object(find_object("/till")), fresh(), current });
    current[0]->set_up(current[1], seed, actors, cells, users);
    return current;
}

object *all()
{
    mixed *entry;
    object *tills;

    for (entry = current, tills = ({ }); entry; entry = entry[2]) {
        tills += entry[.. 0];
    }
    return tills;
}
