/* The conflict report, as text for an operator. */
#ifndef KERNEL_INSIGHT_REPORT_H
#define KERNEL_INSIGHT_REPORT_H

#include "vm/value.h"

/* From any thread: adds the report's lines. */
void report_write(Buffer *text);

/* Adds a name, with \x and two digits for each control character and each of `reserved`. */
void report_add_name(Buffer *text, const String *name, const char *reserved);

#endif
