/*
 * Times one idiom for bench/growth, which writes /idiom.h. At each size, the idiom is repeated for
 * at least SECONDS, and the best of TRIALS such runs counts.
 */

#include "/idiom.h"

#define VARIABLES string s; mixed *a; mapping m; int i

VARIABLES;

/* Inputs, made before the clock starts. */
int *low, *high;
string *words, line;
mapping table;

int *sizes, n, trial, rounds;
float best;
mixed *started;

static void next_size();

void launch()
{
    sizes = SIZES;
    next_size();
}

static void next_size()
{
    if (sizeof(sizes) == 0) {
        shutdown();
        return;
    }
    n = sizes[0];
    sizes = sizes[1 ..];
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
    trial = 0;
    call_out("start_trial", 0);
}

static void start_trial()
{
    rounds = 0;
    started = millitime();
    call_out("start_round", 0);
}

static void end_round(int count)
{
    mixed *now;
    float seconds;

    if (count != n) {
        error("the idiom gave " + count + " parts, not " + n);
    }
    rounds++;
    now = millitime();
    seconds = (float) (now[0] - started[0]) + now[1] - started[1];
    if (seconds < SECONDS) {
        call_out("start_round", 0);
        return;
    }
    if (trial++ == 0 || seconds / (float) rounds < best) {
        best = seconds / (float) rounds;
    }
    if (trial == TRIALS) {
        DRIVER->print("Time: " + best);
    }
    call_out((trial == TRIALS) ? "next_size" : "start_trial", 0);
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
