/* Holds PENDING / 1000 timed callouts. Each of its tasks removes one of them, and starts another. */

inherit "/lib/worker";

private int *handles;

void init(int index)
{
    int i;

    ::init(index);
    handles = allocate_int(PENDING / 1000);
    for (i = 0; i < sizeof(handles); i++) {
        handles[i] = call_out("never", 1000 + roll(100000));
    }
    handles = handles[.. 0];
}

static void work()
{
    if (remove_call_out(handles[0]) < 0) {
        error("A callout is missing");
    }
    handles[0] = call_out("never", 1000 + roll(100000));
}
