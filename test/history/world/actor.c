/* A worker that takes STEPS steps, each in a task that starts the next. Only actors use summands. */

inherit "/worker";

#define BITS (52 / ACTORS) /* each amount that is added to a till is a bit of its own */

private int steps, till_id, bits_used;

static void op_add()
{
    mixed *till;
    int bit;

    till = "/ledger"->current();
    if (till[1] == till_id && bits_used == BITS) {
        till = "/ledger"->replace(pick(1000000), actors, cells, users);
        till[0]->tell_of(known);
    }
    if (till[1] != till_id) {
        till_id = till[1];
        bits_used = 0;
    }
    if (pick(2)) {
        note("r " + till_id + " " + till[0]->last());
    }
    bit = (id - 1) * BITS + bits_used++;
    note("a " + till_id + " " + bit);
    till[0]->add(pick(3) ? 0 : DELAY, (float) (1 << bit));
}

static void op_drop()
{
    mixed *till, before;

    till = "/ledger"->current();
    if ((before = till[0]->drop(token)) != nil) {
        note("w " + till[1] + " " + before);
        note("v " + till[1]);
    }
}

static void next_step()
{
    int message;

    note("s " + id + " " + (message = fresh()));
    post(0, message, STEP);
}

void start()
{
    post(0, 0, STEP);
}

static void receive(int message, int task_fuel, varargs mixed first, mixed second)
{
    if (task_fuel != STEP) {
        ::receive(message, task_fuel, first, second);
        return;
    }
    begin(message ? ";m " + message : "", STEP);
    perform(1 + pick(MOST_OPERATIONS));
    if (++steps < STEPS) {
        next_step();
    } else {
        DRIVER->finished();
    }
    end();
}
