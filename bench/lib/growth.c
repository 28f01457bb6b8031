/*
 * Runs one idiom ROUNDS times at one SIZE, for bench/growth, which writes /idiom.h and takes the
 * time.
 */

#include "/idiom.h"

#define VARIABLES string s; mixed *a; mapping m; int i

VARIABLES;

/* Inputs, which a run of no rounds makes too. */
int *low, *high;
string *words, line;
mapping table;

int n, rounds;

static void next_round()
{
    if (rounds++ < ROUNDS) {
        call_out("start_round", 0);
    } else {
        DRIVER->print("Done");
        shutdown();
    }
}

void launch()
{
    n = SIZE;
    low = allocate_int(n);
    high = allocate_int(n);
    words = allocate(n);
    table = ([ ]);
    for (i = 0; i < n; i++) {
        low[i] = i * 7919 % n;
        high[i] = low[i] + n / 2;
        words[i] = "w" + low[i];
        table[words[i]] = i;
    }
    line = implode(words, " ");
    next_round();
}

static void end_round(int count)
{
    if (count != n) {
        error("the idiom gave " + count + " parts, not " + n);
    }
    next_round();
}

#ifdef IN_TASKS

static void step()
{
    STEP;
    if (++i < n) {
        call_out("step", 0);
    } else {
        end_round(COUNT);
    }
}

static void start_round()
{
    START;
    i = 0;
    call_out("step", 0);
}

#else

static void start_round()
{
#ifndef IN_GLOBALS
    VARIABLES;
#endif

    START;
#ifdef STEP
    for (i = 0; i < n; i++) {
        STEP;
    }
#endif
    end_round(COUNT);
}

#endif
