/* The include files that the server generates for LPC code: status.h, type.h, kfun.h and so on. */
#ifndef KERNEL_HEADERS_H
#define KERNEL_HEADERS_H

#include "config/config.h"

#include <stdbool.h>

/*
 * Brings all of them up to date in the first of `include_dirs`. The working directory must be the
 * base directory, and the kfuns must be registered. Logs the cause of a failure.
 */
bool headers_write(const Config *config);

#endif
