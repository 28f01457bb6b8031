/*
 * Lays out the moor: a grid of rooms that are clones of one program. It gives a crowd somewhere to
 * spread, and tasks in different rooms share nothing. After create() this object is only read.
 */

#define SIDE 16

private object *heaths; /* row by row, from the north-west corner */

/* Nil outside the moor. */
object query_heath(int east, int south)
{
    return (east >= 0 && east < SIDE && south >= 0 && south < SIDE) ? heaths[south * SIDE + east]
                                                                    : nil;
}

static void create()
{
    int i;

    heaths = allocate(SIDE * SIDE);
    for (i = 0; i < sizeof(heaths); i++) {
        heaths[i] = clone_object("/world/heath");
        heaths[i]->place(i % SIDE, i / SIDE);
    }
}
