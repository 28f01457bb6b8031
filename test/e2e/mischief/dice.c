/* The one object that is never destructed. It rolls the dice, keeps things, and starts each round. */

#include "/trial.h"

#define ROLLS 60    /* in a round */
#define DEEPEST 60  /* frames */
#define SPARES 8

static int state, rolls, round;
static mixed *things;
static object *spares;  /* their slots let a destructed driver come back, however full the table is */

static void create() { things = allocate(12); }

/* 0 means that nothing is to be done. The depth keeps a rollback from repeating the same rolls. */
int roll(int depth)
{
    state = (state + depth) * 6364136223846793005 + 1442695040888963407;
    return (rolls-- > 0 && depth < DEEPEST && state >> 62 != 0) ? (state ^ state >> 29) >> 8 : 0;
}

void keep(mixed thing, int place) { things[place % sizeof(things)] = thing; }
mixed kept(int place) { return things[place % sizeof(things)]; }

static void play()
{
    int i;

    if (++round > ROUNDS) {
        rolls = 0;
        for (i = 0; i < SPARES; i++) {
            destruct_object(spares[i]);
        }
        call_out("finish", 0);
        return;
    }
    call_out("play", 0);
    state = SEED * 1000003 + round;
    rolls = ROLLS;
    for (i = 0; i < 4; i++) {
        catch("/c"->provoke());
        state++;
    }
    "/a"->provoke();
}

static void finish() { "/sys/driver"->finish(round - 1); }

void start()
{
    int i;

    spares = allocate(SPARES);
    for (i = 0; i < SPARES; i++) {
        spares[i] = clone_object(this_object());
    }
    call_out("play", 0);
}
