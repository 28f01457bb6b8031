/* Kfuns that start and remove callouts. */
#include "kernel/outbox.h"
#include "kernel/pending.h"
#include "kernel/server.h"
#include "vm/kfun.h"

#include <math.h>

enum {
    MILLISECONDS = SECOND / MILLISECOND,
    LONG_DELAY = 128, /* seconds */
};

/* Some thirty thousand years, in seconds. A longer delay is cut to it. */
static const int64_t longest_delay = INT64_C(1) << 40;

static NEVER_INLINE Delay convert_delay(Vm *vm, const char *kfun, Value delay)
{
    if (delay.tag == TAG_INT && delay.integer > 0) {
        int64_t seconds = delay.integer < longest_delay ? delay.integer : longest_delay;
        return (Delay){.due = (timers_now() / MILLISECONDS + seconds) * MILLISECONDS,
                       .is_long = seconds >= LONG_DELAY};
    }
    if (delay.tag != TAG_FLOAT || !(delay.real >= 0 && delay.real < 0x1p63)) {
        kfun_bad_argument(vm, kfun, 2);
    }
    int64_t milliseconds = llround(fmin(delay.real, (double)longest_delay) * MILLISECONDS);
    return (Delay){.due = milliseconds != 0 ? timers_now() + milliseconds : 0,
                   .is_float = true,
                   .is_long = delay.real >= LONG_DELAY};
}

ALWAYS_INLINE Delay delay_argument(Vm *vm, const char *kfun, Value delay)
{
    return delay.tag == TAG_INT && delay.integer == 0 ? (Delay){0} : convert_delay(vm, kfun, delay);
}

/* False if the running object can have no callouts and that is no error. */
ALWAYS_INLINE bool can_call_out(Vm *vm, const char *kfun)
{
    if (UNLIKELY(vm_self(vm).tag == TAG_LIGHT)) {
        vm_error(vm, "%s() in non-persistent object", kfun);
    }
    return (!vm->has_destructed || value_object_lives(vm, vm_self(vm))) &&
           server_config->call_outs != 0;
}

KFUN(call_out, "int call_out(string function, mixed delay, mixed arguments...)",
     "Has a function of this object called in a task of its own, after `delay` seconds: an int "
     "counts seconds on the clock, a float milliseconds. Returns a handle. It does not conflict "
     "with other tasks in this object.\n\n"
     "    call_out(\"later\", 2.5, \"argument\") > 0 => 1\n")
{
    Delay delay = delay_argument(vm, "call_out", args[1]);
    if (UNLIKELY(!can_call_out(vm, "call_out"))) {
        return value_int(0);
    }
    return value_int((int64_t)outbox_add(task_of(vm), vm_self(vm).object, &args[0], delay, args + 2,
                                         (uint32_t)count - 2));
}

KFUN(call_out_summand,
     "int call_out_summand(string function, mixed delay, float summand, mixed arguments...)",
     "Like `call_out`, with `summand` as the first argument. If this object already has such a "
     "callout pending, the amount is added to that one instead.\n\n"
     "    call_out_summand(\"total\", 10, 1.0) => 1\n")
{
    Delay delay = delay_argument(vm, "call_out_summand", args[1]);
    if (!can_call_out(vm, "call_out_summand")) {
        return value_int(0);
    }
    outbox_add_summand(task_of(vm), vm_self(vm).object, &args[0], delay, args[2].real, args + 3,
                       (uint32_t)count - 3);
    return value_int(1);
}

KFUN(remove_call_out, "mixed remove_call_out(int handle)",
     "Cancels a callout of this object. Returns the time that was left, or -1 if there is no such "
     "callout.\n\n"
     "    remove_call_out(call_out(\"later\", 0)) => 0\n"
     "    remove_call_out(0) => -1\n")
{
    if (!can_call_out(vm, "remove_call_out") || args[0].integer <= 0) {
        return value_int(-1);
    }
    return pending_remove(task_of(vm), vm_self(vm).object, args[0].bits);
}
