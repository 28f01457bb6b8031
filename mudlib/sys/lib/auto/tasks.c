/*
 * Callouts, and the kfuns that look into tasks. Part of the auto object.
 *
 * The server starts every task without limits, so each callout goes through _callout() or
 * _summand(), which set them. Nothing here touches a variable: a call_out() stays a message, which
 * conflicts with no other task.
 */

#define CALLOUT_SAMPLE 128

/*
 * Callouts that multiply are an endless loop that no tick limit ends. Listing them conflicts with
 * their senders, so this is done only now and then.
 */
private void stop_runaway_callouts()
{
    mixed **pending;
    int i;

    pending = ::status(this_object())[O_CALLOUTS];
    if (sizeof(pending) > CALLOUT_LIMIT) {
        for (i = 0; i < sizeof(pending); i++) {
            remove_call_out(pending[i][CO_HANDLE]);
        }
        error("More than " + CALLOUT_LIMIT + " callouts were pending; all are cancelled");
    }
}

static int call_out(string function, mixed delay, mixed arguments...)
{
    /* Not if the caller is hear(): the error would go to whoever happened to speak. */
    if (random(CALLOUT_SAMPLE) == 0 && is_home(previous_program())) {
        stop_runaway_callouts();
    }
    return ::call_out("_callout", delay, function, arguments...);
}

static int call_out_summand(string function, mixed delay, float summand, mixed arguments...)
{
    return ::call_out_summand("_summand", delay, summand, function, arguments...);
}

private void run_task(string function, mixed *arguments)
{
    if (previous_program(1)) {
        deny("only the server starts a task");
    }
    if (random(CALLOUT_SAMPLE) == 0 && is_home(own_domain())) {
        stop_runaway_callouts();
    }
    rlimits (TASK_STACK; TASK_TICKS) {
        call_other(this_object(), function, arguments...);
    }
}

nomask void _callout(string function, mixed arguments...)
{
    run_task(function, arguments);
}

nomask void _summand(float sum, string function, mixed arguments...)
{
    run_task(function, ({ sum }) + arguments);
}

/* A pending callout as its author started it. */
private mixed *unwrap_callout(mixed *callout)
{
    int place;

    place = (callout[CO_FUNCTION] == "_summand") ? CO_FIRSTXARG + 1 : CO_FIRSTXARG;
    callout[CO_FUNCTION] = callout[place];
    return callout[.. place - 1] + callout[place + 1 ..];
}

/* Arguments hold private messages, and arrays that whoever sees them could change. */
private int may_inspect(string name)
{
    return own_domain() == SYSTEM || own_domain() == domain_of(name);
}

static mixed *status(varargs object target)
{
    mixed *fields, **callouts;
    int i;

    if (!target) {
        return ::status();
    }
    fields = ::status(target);
    callouts = may_inspect(object_name(target)) ? fields[O_CALLOUTS] : ({ });
    for (i = 0; i < sizeof(callouts); i++) {
        callouts[i] = unwrap_callout(callouts[i]);
    }
    fields[O_CALLOUTS] = callouts;
    return fields;
}

static mixed **call_trace()
{
    mixed **frames;
    int i;

    frames = ::call_trace();
    for (i = 0; i < sizeof(frames); i++) {
        if (!may_inspect(frames[i][TRACE_OBJNAME])) {
            frames[i] = frames[i][.. TRACE_FIRSTARG - 1];
        }
    }
    return frames[.. sizeof(frames) - 2];
}
