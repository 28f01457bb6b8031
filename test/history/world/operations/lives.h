/* Cloning, destructing and recompiling, and the ways of noticing them. */

static void destruct_mortal(mixed *entry)
{
    if (entry && entry[0]) {
        note("d " + entry[1]);
        if (entry[0] == this_object()) {
            is_leaving = 1;
        } else {
            destruct_object(entry[0]);
        }
    }
}

static void op_clone()
{
    object cell, mortal;
    mixed *old;
    int number;

    cell = cells[pick(CELLS)];
    old = cell->mortal();
    number = fresh();
    mortal = clone_object(find_object("/mortal"));
    mortal->set_up(number, pick(1000000), actors, cells, users);
    cell->set_mortal(({ mortal, number, object_name(mortal), ([ mortal: 1 ]) }));
    note("b " + number);
    destruct_mortal(old);
}

/* This writes nothing but the mortal's life. */
static void op_destruct()
{
    destruct_mortal(cells[pick(CELLS)]->mortal());
}

static int lives(mixed *entry)
{
    object found;

    switch (pick(5)) {
    case 0:
        return map_sizeof(entry[3]);
    case 1:
        return sizeof(map_indices(entry[3]));
    case 2:
        return sizeof(entry[.. 0] - ({ nil }));
    case 3:
        found = find_object(entry[2]);
        return found && found->own()[0] == entry[1];
    default:
        return !!entry[0];
    }
}

static void op_exists()
{
    mixed *entry;

    if ((entry = cells[pick(CELLS)]->mortal())) {
        note("e " + entry[1] + " " + lives(entry));
        known = entry;
    }
}

/* If the mortal is gone, this reads nothing but the worker itself. */
static void op_recall()
{
    if (known) {
        note("e " + known[1] + " " + !!known[0]);
    }
}

static string pick_program()
{
    return ({ "/cell", "/light", "/named" })[pick(3)];
}

static int version_of(string name)
{
    object cell;

    cell = cells[pick(CELLS)];
    return (name == "/cell" ? cell : name == "/light" ? cell->light() : find_object(name))->version();
}

/* A task does not see what it has recompiled itself. */
static void op_version()
{
    string name;

    if (!has_compiled) {
        name = pick_program();
        note("r " + name + " " + version_of(name));
    }
}

static void op_compile()
{
    string name;

    if (has_compiled) {
        return;
    }
    has_compiled = 1;
    name = pick_program();
    note("w " + name + " " + version_of(name));
    if (name == "/named") {
        destruct_object(find_object(name));
        compile_object(name, "int version() { return " + token + "; }");
    } else {
        compile_object(name, "#define VERSION " + token + "\n#include \"" + name + ".c\"\n");
    }
}
