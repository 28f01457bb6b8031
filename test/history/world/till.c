/* A worker that runs summands. At most one of them is removed, so it is known which took what. */

#include <status.h>

inherit "/worker";

private int has_dropped;

void add(mixed delay, float amount)
{
    call_out_summand("total", delay, amount);
}

static void total(float sum)
{
    begin(";u " + (int) sum, 1);
    perform(pick(2) * pick(MOST_OPERATIONS + 1));
    end();
}

/* If there is a summand to remove: the token that the remover's replaces. */
mixed drop(int remover)
{
    mixed **pending;
    int before;

    if (has_dropped || sizeof(pending = status(this_object())[O_CALLOUTS]) == 0) {
        return nil;
    }
    remove_call_out(pending[0][CO_HANDLE]);
    has_dropped = 1;
    before = last;
    last = remover;
    return before;
}
