/* Starting, listing and removing callouts. The first four are called by other objects. */

int post(mixed delay, mixed arguments...) { return call_out("receive", delay, arguments...); }
int cancel(int handle) { return remove_call_out(handle) != -1; }
int *own() { return own; }
int last() { return last; }

static int arguments_agree(int message, mixed first, mixed second)
{
    if (first == nil || first == "m" + message) {
        return second == nil;
    }
    return second == nil ? first == own : first == second && first[0] == message;
}

/* ({ object, id }) of an actor, or of a mortal that lives. */
static mixed *pick_worker()
{
    mixed *entry;
    int number;

    if (pick(3) == 0 && (entry = cells[pick(CELLS)]->mortal()) && entry[0]) {
        note("e " + entry[1] + " 1");
        return entry;
    }
    number = pick(ACTORS);
    return ({ actors[number], number + 1 });
}

static mixed *send(mixed *worker, mixed delay)
{
    mixed *arguments;
    int message;

    message = fresh();
    switch (pick(8)) {
    case 0:
        arguments = ({ "m" + message });
        break;
    case 1:
        arguments = ({ ({ message, cells[pick(CELLS)]->array(3) }) });
        arguments += arguments;
        break;
    case 2:
        arguments = ({ worker[0]->own() });
        break;
    default:
        arguments = ({ });
    }
    note((delay ? "t " : "s ") + worker[1] + " " + message);
    return ({ worker[0], worker[0]->post(delay, message, fuel == STEP ? 1 : fuel - 1, arguments...), message });
}

static void send_some(mixed delay)
{
    mixed *worker, *ticket;

    if (fuel != 0) {
        worker = pick_worker();
        do {
            ticket = send(worker, delay);
        } while (pick(4) == 0);
        if (pick(4) == 0) {
            cells[pick(CELLS)]->set_ticket(ticket);
        }
    }
}

static void op_send() { send_some(0); }
static void op_delay() { send_some(DELAY); }

static void op_cancel()
{
    mixed *ticket;

    ticket = cells[pick(CELLS)]->ticket();
    if (ticket && ticket[0]) {
        note("c " + ticket[2] + " " + ticket[0]->cancel(ticket[1]));
    }
}

static void op_list()
{
    mixed *worker, **pending, *victim;
    int i;

    worker = pick_worker();
    pending = status(worker[0])[O_CALLOUTS];
    note("l " + worker[1] + " " + worker[0]->last());
    for (i = 0; i < sizeof(pending); i++) {
        record += " " + pending[i][CO_FIRSTXARG];
    }
    if (sizeof(pending) != 0 && (victim = pending[pick(sizeof(pending))])[CO_FIRSTXARG + 1] != STEP) {
        note("c " + victim[CO_FIRSTXARG] + " " + worker[0]->cancel(victim[CO_HANDLE]));
    }
}
