/* Finds and registers accounts. It changes once for each account, and no command reads it. */

#include <system.h>

private mapping accounts; /* a name : its ACCOUNT */

static void create()
{
    accounts = ([ ]);
}

private int has_file(string name)
{
    return read_file(ACCOUNT_FILE(name), 0, 1) != nil;
}

private object load_account(string name)
{
    if (!accounts[name]) {
        accounts[name] = clone_object(ACCOUNT);
        accounts[name]->set_name(name);
    }
    return accounts[name];
}

/* The account as its file has it, or nil. */
object find(string name)
{
    require_system_caller();
    if (sscanf(name, "%*s/") != 0 || !has_file(name)) {
        return nil;
    }
    load_account(name)->restore();
    return accounts[name];
}

/* Returns nil if the name is taken. The first account is the administrator. */
object register(string name, string hash)
{
    int first;

    require_system_caller();
    if (has_file(name)) {
        return nil;
    }
    first = (map_sizeof(accounts) == 0 && sizeof(get_dir(ACCOUNT_FILE("*"))[0]) == 0);
    load_account(name)->register(hash, first ? RANK_ADMIN : RANK_PLAYER);
    return accounts[name];
}
