/* Reading and writing the places of cells. */

static void op_read()
{
    int cell, place;

    cell = pick(CELLS);
    place = pick(PLACES);
    note("r c" + cell + "." + place + " " + cells[cell]->get(place));
}

/* The server's unit is the cell and the checker's the place, so this hides no missed conflict. */
static void op_survey()
{
    int cell, place;

    cell = pick(CELLS);
    for (place = 0; place < PLACES; place++) {
        note("r c" + cell + "." + place + " " + cells[cell]->get(place));
    }
}

static void op_write()
{
    int cell, place;

    cell = pick(CELLS);
    place = pick(PLACES);
    note("w c" + cell + "." + place + " " + cells[cell]->get(place));
    cells[cell]->set(place, token);
}

/* Enough objects for the writer to be moved to their executor. */
static void op_mingle()
{
    int i;

    for (i = 0; i < 10; i++) {
        op_write();
    }
}

/* Writes a cell's array with this object's code. */
static void op_share()
{
    int cell, place, index, *array;

    cell = pick(CELLS);
    place = 1 + pick(5);
    array = cells[cell]->array(place);
    index = place < 3 ? place - 1 : (place - 3) * 90;
    note("w c" + cell + "." + place + " " + array[index]);
    array[index] = token;
}

static void op_keep()
{
    kept = cells[pick(CELLS)]->array(1);
}

static void op_renew()
{
    cells[pick(CELLS)]->renew();
}

static void op_keys()
{
    object cell;
    int i;

    cell = cells[pick(CELLS)];
    for (i = pick(8); --i >= 0; ) {
        cell->toggle_key(pick(70));
    }
    expect(cell->keys_agree(), "a mapping does not have the keys that were put in it");
}

static void op_touch()
{
    cells[pick(CELLS)]->await_touch();
}

/* Holds on to a cell's data for long enough to pass safe points, and to lose to other tasks. */
static void op_linger()
{
    int cell, i, first, *array;
    string text;

    cell = pick(CELLS);
    array = cells[cell]->array(3);
    text = cells[cell]->text();
    note("r c" + cell + ".3 " + array[0]);
    for (i = pick(30000); --i >= 0; );
    sscanf(text, "%d", first);
    note("r c" + cell + ".8 " + first);
    note("r c" + cell + ".5 " + array[180]);
}
