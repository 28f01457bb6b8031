/* The driver object. It audits the accounts at each start; if /close exists, it then winds them up.
 */

#define ACCOUNTS 400
#define MONEY 1000
#define BALLAST 4000 /* bytes in each account */

private
object *accounts;
private
int closed;

void print(string line)
{
    send_message(line + "\n");
}
int is_open()
{
    return !closed;
}
object pick()
{
    return accounts[random(ACCOUNTS)];
}

static void initialize()
{
    int i;

    compile_object("/purse");
    compile_object("/account");
    compile_object("/clock")->start();
    accounts = allocate(ACCOUNTS);
    for (i = 0; i < ACCOUNTS; i++) {
        accounts[i] = clone_object(find_object("/account"));
        accounts[i]->open(MONEY, BALLAST);
    }
    print("COLD");
}

private
int *audit(int chains)
{
    int i, *totals, *found;

    totals = allocate_int(3);
    for (i = 0; i < ACCOUNTS; i++) {
        found = accounts[i]->audit(chains);
        totals = ({totals[0] + found[0], totals[1] + found[1], totals[2] + found[2]});
    }
    if (totals[0] != ACCOUNTS * MONEY) {
        print("WRONG money: " + totals[0]);
    }
    return totals;
}

static void wind_up()
{
    int i;

    for (i = 0; i < ACCOUNTS; i++) {
        if (sizeof(status(accounts[i])[O_CALLOUTS]) != 0) {
            call_out("wind_up", 0.1);
            return;
        }
    }
    print(audit(0)[1] == 0 ? "CLOSED" : "WRONG fees");
    shutdown();
}

static void restored(varargs int hotboot)
{
    audit(1);
    print("RESTORED " + "/clock"->query());
    if (read_file("/close")) {
        closed = 1;
        call_out("wind_up", 0.1);
    }
}

static object call_object(string path)
{
    return find_object(path);
}
static mixed include_file(string from, string path)
{
    return path;
}
static void compile_error(string file, int line, string text)
{
    print("WRONG " + file + ":" + line + ": " + text);
}
static void runtime_error(string text, int caught, int ticks)
{
    print("WRONG " + text);
}
