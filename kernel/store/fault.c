/* The text of each thread's last fault. */
#include "kernel/store/fault.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>

static _Thread_local char text[2 * PATH_MAX];

bool fault(const char *format, ...)
{
    char fresh[sizeof text];
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(fresh, sizeof fresh, format, arguments);
    va_end(arguments);
    memcpy(text, fresh, (size_t)length < sizeof text ? (size_t)length + 1 : sizeof text);
    return false;
}

bool fault_of_system(const char *verb, const char *path)
{
    return fault("cannot %s %s: %s", verb, path, strerror(errno));
}

const char *fault_text(void)
{
    return text;
}
