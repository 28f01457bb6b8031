/*
 * An object whose tasks do random things and record them; history.py explains the records.
 * What a task has done so far is kept in the worker's variables, which the task has claimed anyway.
 */

#include <status.h>

inherit "/journal";

int id;
int token; /* of the running task */
int last;  /* the token of the last task that ran here */
int seed, fuel;
string record;
object *actors, *cells, *users;
int *own;                 /* an array that others put in callouts to this object */
int *kept, *kept_values;  /* a cell's array, which is a copy from the next task on */
mixed *known;             /* a mortal that it has looked at */
int in_atomic, has_compiled, is_leaving;

void set_up(int number, int first_seed, object *all_actors, object *all_cells, object *all_users)
{
    id = number;
    seed = first_seed;
    actors = all_actors;
    cells = all_cells;
    users = all_users;
    own = ({ number });
}

void tell_of(mixed *mortal)
{
    known = mortal;
}

static int pick(int count)
{
    seed = (seed * 1103515245 + 12345) & 0x7fffffff;
    return (seed >> 8) % count;
}

static void note(string operation)
{
    record += ";" + operation;
}

static void expect(int holds, string what)
{
    if (!holds) {
        note("x " + what);
    }
}

#include "/operations/data.h"
#include "/operations/callouts.h"
#include "/operations/lives.h"
#include "/operations/outside.h"

static void op_atomic();

/* Actors have these. */
static void op_add() { }
static void op_drop() { }

static void perform(int count)
{
    while (--count >= 0 && !is_leaving) {
        switch (pick(TOTAL_WEIGHT)) {
            OPERATIONS
        }
    }
}

/* What a failing call does carries a token that no task has, and is struck from the record. */
static atomic void attempt(int fails)
{
    in_atomic++;
    if (fails) {
        token = fresh();
    }
    perform(1 + pick(3));
    if (fails) {
        error("planned");
    }
    in_atomic--;
}

static void op_atomic()
{
    if (in_atomic < 2) {
        catch(attempt(pick(2)));
        seed++;
    }
}

static void begin(string cause, int task_fuel)
{
    token = fresh();
    record = "T " + token + " " + id + " " + last + cause;
    last = token;
    fuel = task_fuel;
    has_compiled = 0;
    if (kept) {
        expect(kept[0] == kept_values[0] && kept[1] == kept_values[1], "a kept array has changed");
        kept[0] = fresh();
        kept = nil;
    }
}

static void end()
{
    kept_values = kept ? kept[..] : nil;
    keep(record);
    if (is_leaving) {
        destruct_object(this_object());
    } else if (pick(50) == 0) {
        error("planned");
    }
}

static void receive(int message, int task_fuel, varargs mixed first, mixed second)
{
    begin(";m " + message, task_fuel);
    expect(arguments_agree(message, first, second), "the arguments of a callout have changed");
    perform(pick(MOST_OPERATIONS + 1));
    end();
}

/* After all other tasks: what each place holds in the end. */
void audit()
{
    int cell, place;

    begin("", 0);
    for (cell = 0; cell < CELLS; cell++) {
        for (place = 0; place < PLACES; place++) {
            note("f c" + cell + "." + place + " " + cells[cell]->get(place));
        }
    }
    keep(record);
}
