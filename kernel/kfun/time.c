/* The wall clock. */
#include "vm/array.h"
#include "vm/kfun.h"
#include "vm/vm.h"

#include <time.h>

enum {
    MILLISECONDS_PER_SECOND = 1000,
    NANOSECONDS_PER_MILLISECOND = 1000000,
    DATE_LENGTH = 24,
    DATE_TICKS = 5,
};

/* time() would read a coarser clock, and could be a second behind millitime(). */
static struct timespec now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_REALTIME, &time);
    return time;
}

KFUN(time, "int time()",
     "The seconds since the start of 1970, UTC.\n\n"
     "    time() > 1000000000 => 1\n")
{
    return value_int(now().tv_sec);
}

KFUN(millitime, "mixed *millitime()",
     "The current `time()`, and the fraction of that second that has passed, as a float in steps "
     "of 0.001.\n\n"
     "    ({ a, b }) = millitime();\n"
     "    a <= time() && b < 1.0 => 1\n")
{
    struct timespec time = now();
    long milliseconds = time.tv_nsec / NANOSECONDS_PER_MILLISECOND;
    Value parts[] = {value_int(time.tv_sec),
                     value_float((double)milliseconds / MILLISECONDS_PER_SECOND)};
    return value_handle(array_from(vm, parts, COUNT_OF(parts)));
}

KFUN(ctime, "string ctime(int time)",
     "A `time()` in the server's time zone, as `\"Sun Sep  9 12:00:00 2001\"`. "
     "Its low 32 bits count, which reach from 1970 to 2106.\n\n"
     "    ctime(1000036800)[20 ..] => \"2001\"\n")
{
    time_t seconds = (uint32_t)args[0].integer;
    char date[DATE_LENGTH + sizeof "\n"];
    ctime_r(&seconds, date);
    vm_charge(vm, DATE_TICKS);
    return value_string(string_new(vm, date, DATE_LENGTH));
}
