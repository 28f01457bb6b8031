/*
 * Makes ITEMS clones, a shelf in each task. Then, for SECONDS, each task of a chain changes one of
 * them at random, and notes how long it had to wait. With SNAPSHOT, one of those asks for a snapshot.
 */

#include <status.h>

#define ROW 100

private object *shelves;
private int seed, began, last, longest, visits, asked;

private int now()
{
    mixed *time;

    time = millitime();
    return time[0] * 1000 + (int) (time[1] * 1000.0);
}

void launch()
{
    shelves = allocate(ITEMS / ROW);
    seed = 1;
    DRIVER->load("/item");
    DRIVER->print("Empty: 0");
    call_out("fill", 0.2, 0);
}

static void fill(int shelf)
{
    if (shelf < sizeof(shelves)) {
        shelves[shelf] = clone_object(DRIVER->load("/shelf"));
        shelves[shelf]->fill(shelf * ROW, ROW);
        call_out("fill", 0, shelf + 1);
    } else {
        DRIVER->print("Filled: " + (status()[ST_SMEMUSED] + status()[ST_DMEMUSED]));
        call_out("begin", 0.2);
    }
}

static void begin()
{
    began = last = now();
    call_out("visit", 0);
}

static void visit()
{
    int time;

    seed = next_random(seed);
    shelves[seed % ITEMS / ROW]->visit(seed % ITEMS);
    if (status()[ST_BOOTTIME] != status()[ST_STARTTIME]) {
        DRIVER->print("Restored: 0");
        return;
    }
    visits++;
    time = now();
    if (time - last > longest) {
        longest = time - last;
    }
    last = time;
    if (SNAPSHOT && !asked && time - began > SECONDS * 1000 / 3) {
        asked = 1;
        dump_state();
    }
    if (time - began > SECONDS * 1000) {
        DRIVER->print("Longest: " + longest);
        DRIVER->print("Visits: " + visits);
        began = time + 1000000;
    }
    call_out("visit", 0);
}
