/* Reports the time of the work that is done, and now and then asks for a snapshot or recompiles. */

private
int now; /* in milliseconds */

int query()
{
    return now;
}

void start()
{
    mixed *time;

    time = millitime();
    now = time[0] * 1000 + (int)(time[1] * 1000.0);
    BANK->print("TICK " + now);
    switch (BANK->is_open() ? random(40) : -1) {
    case -1:
        return;
    case 0:
        dump_state();
        break;
    case 1:
        /* Every other version has a variable more, before the one that is kept. */
        compile_object("/purse", random(2) ? "private string extra;\n" : "", read_file("/purse.c"));
        break;
    case 2:
        swapout();
        break;
    }
    call_out("start", 0.02);
}
