/*
 * Keeps money in every kind of place, and moves it about in a chain of callouts. A checkpoint that
 * mixed two states, or lost or doubled a callout, would show in audit().
 */

#define DRAWERS 300 /* enough for pages */

private
int cash;
private
int *drawers;
private
mapping notes; /* from a name to an amount */
private
object purse, wallet;
private
int *envelope; /* shared with the callout open_envelope() */
private
int turns, beats;
private
int fees_paid, fees_taken;
private
string ballast;

void open(int money, int size)
{
    cash = money;
    drawers = allocate_int(DRAWERS);
    notes = ([]);
    wallet = new_object(find_object("/purse"));
    for (ballast = "" + money; strlen(ballast) < size; ballast += ballast)
        ;
    call_out("turn", 0, 0);
    call_out("beat", 0.05, 0);
}

void add(int amount)
{
    cash += amount;
}

void post(int amount, mixed delay, int form)
{
    call_out("arrive", delay, form == 0 ? amount : form == 1 ? "" + amount : ({amount}));
}

private
int amount_of(mixed sent)
{
    return typeof(sent) == T_ARRAY ? sent[0] : (int)sent;
}

static void arrive(mixed sent)
{
    cash += amount_of(sent);
}

void charge(int fee)
{
    call_out_summand("take_fees", 0.01, (float)fee);
}
static void take_fees(float fees)
{
    fees_taken += (int)fees;
}

static void open_envelope(int *sent)
{
    check(sent == envelope, "an alias");
    cash += sent[0];
    envelope = nil;
}

private
void pay(object other, int amount)
{
    string name;

    switch (random(8)) {
    case 0:
        other->add(amount);
        break;
    case 1:
        other->post(amount, 0, random(3));
        break;
    case 2:
        other->post(amount, (float)random(300) / 1000.0, random(3));
        break;
    case 3:
        drawers[random(DRAWERS)] += amount;
        break;
    case 4:
        name = "note " + random(100);
        if (notes[name]) {
            cash += notes[name];
        }
        notes[name] = amount;
        break;
    case 5:
        if (purse) {
            cash += purse->query();
            destruct_object(purse);
        }
        purse = clone_object(find_object("/purse"));
        purse->put(amount);
        break;
    case 6:
        wallet->put(wallet->query() + amount);
        break;
    case 7:
        if (!envelope) {
            call_out("open_envelope", 0.1, envelope = ({0}));
        }
        envelope[0] += amount;
        break;
    }
    cash -= amount;
}

static void turn(int number)
{
    object other;

    check(number == turns++, "a turn");
    if (BANK->is_open()) {
        other = BANK->pick();
        pay(other, 1 + random(100));
        fees_paid++;
        other->charge(1);
        call_out("turn", 0, turns);
    }
}

static void beat(int number)
{
    check(number == beats++, "a beat");
    if (BANK->is_open()) {
        call_out("beat", 0.05, beats);
    }
}

private
int sum(int *amounts)
{
    int i, total;

    for (i = 0; i < sizeof(amounts); i++) {
        total += amounts[i];
    }
    return total;
}

/* Its money, with what is on the way to it; the fees that it is ahead by; its callouts. */
int *audit(int chains)
{
    mixed **pending;
    int i, money, turning, beating, envelopes;

    money = cash + sum(drawers) + sum(map_values(notes)) + wallet->query();
    money += (purse ? purse->query() : 0) + (envelope ? envelope[0] : 0);
    pending = status(this_object())[O_CALLOUTS];
    for (i = 0; i < sizeof(pending); i++) {
        switch (pending[i][CO_FUNCTION]) {
        case "arrive":
            money += amount_of(pending[i][CO_FIRSTXARG]);
            break;
        case "turn":
            turning++;
            break;
        case "beat":
            beating++;
            break;
        case "open_envelope":
            envelopes++;
            break;
        }
    }
    check(turning == chains && beating == chains && envelopes == !!envelope, "the callouts");
    return ({money, fees_paid - fees_taken, sizeof(pending)});
}
