/* What a task asks of the server as a whole. It happens after the task, before any other runs. */
#ifndef KERNEL_REQUESTS_H
#define KERNEL_REQUESTS_H

#include "vm/value.h"

typedef enum Request {
    REQUEST_SNAPSHOT = 1 << 0,
    REQUEST_STOP = 1 << 1,
    REQUEST_HOTBOOT = 1 << 2,
} Request;

/* Makes the task solo. An atomic function can undo it. */
void requests_add(Vm *vm, Request request);

/* Whether the task, which is solo, has asked for it. */
bool requests_include(Request request);

/* When a solo task has ended, before the gate opens. */
void requests_carry_out(void);

#endif
