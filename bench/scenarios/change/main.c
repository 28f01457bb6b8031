/* Each task changes one entry, chosen at random, of a mapping or an array that has ENTRIES. */

inherit "/lib/workload";

#define TASKS 2000000

private mapping map;
private int *list;
private int seed;

static void setup()
{
    int i;

    list = allocate_int(ENTRIES);
    map = ([ ]);
    for (i = 0; IS_MAPPING && i < ENTRIES; i++) {
        map[i] = 0;
    }
    seed = 1;
}

static int start()
{
    call_out("change", 0, TASKS);
    return 1;
}

static void change(int left)
{
    seed = next_random(seed);
    if (IS_MAPPING) {
        map[seed % ENTRIES] = left;
    } else {
        list[seed % ENTRIES] = left;
    }
    if (left > 1) {
        call_out("change", 0, left - 1);
    } else {
        done();
    }
}

static int tasks() { return TASKS; }
static mixed result() { return IS_MAPPING ? map[seed % ENTRIES] : list[seed % ENTRIES]; }
