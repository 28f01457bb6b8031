/*
 * One account. Its file is the truth: that is written at once, and so outlives a crash that loses
 * the last second of the world, and a start from nothing.
 */

#include <system.h>

#define CLOCK_ERROR 0.002 /* so that whoever has waited by a callout has waited long enough */

/* These two are saved. */
string hash;
int rank;

private string name;
private object player;
private mapping delays; /* an address : the time until which it may not try again */

private float now()
{
    mixed *clock;

    clock = millitime();
    return (float) clock[0] + clock[1];
}

/* Hashes with a fresh salt, or with that of a `stored` hash. Touches no variable. */
string hash_password(string password, string stored...)
{
    require_system_caller();
    rlimits (0; -1) {
        return hash_string("yescrypt", password, stored...);
    }
}

void set_name(string own_name)
{
    require_system_caller();
    name = own_name;
    delays = ([ ]);
}

private void make_home()
{
    if (rank >= RANK_BUILDER && sizeof(get_dir(HOME(name))[0]) == 0) {
        make_dir(HOME(name));
    }
}

void restore()
{
    require_system_caller();
    restore_object(ACCOUNT_FILE(name));
    make_home();
}

int query_rank()
{
    return rank;
}

void set_rank(int new_rank)
{
    require_system_caller();
    rank = new_rank;
    make_home();
    save_object(ACCOUNT_FILE(name));
}

void register(string new_hash, int new_rank)
{
    require_system_caller();
    hash = new_hash;
    set_rank(new_rank);
}

/*
 * Returns nil for the right password, or else what to say. The delay is kept here so that a new
 * connection does not escape it, and by address so that a stranger cannot lock the owner out.
 */
string check_password(string password, string address)
{
    require_system_caller();
    if (delays[address] && now() < delays[address]) {
        return "That is too soon after a wrong password.\n";
    }
    if (strlen(password) <= PASSWORD_MAX && hash_password(password, hash) == hash) {
        return nil;
    }
    delays[address] = now() + LOGIN_DELAY - CLOCK_ERROR;
    call_out("forget_delay", 2.0 * LOGIN_DELAY, address);
    return "Wrong password.\n";
}

static void forget_delay(string address)
{
    if (delays[address] && now() >= delays[address]) {
        delays[address] = nil;
    }
}

/* The player keeps its place and belongings from one visit to the next. */
object load_player()
{
    require_system_caller();
    if (!player) {
        player = clone_object(PLAYER);
        player->set_account(this_object(), name);
    }
    return player;
}
