/* Connections as LPC sees them: the bridge between net/ and the objects that are users. */
#ifndef KERNEL_CONNECTION_H
#define KERNEL_CONNECTION_H

#include "vm/value.h"

#include <stdio.h>

/*
 * On the main thread, before any task: binds the configured ports, or takes over ports and
 * connections from what connections_export() wrote, if `hotboot` is not NULL.
 * On failure it prints the cause and returns false.
 */
bool connections_open(const Buffer *hotboot);

/* Before connections_open(): `write` adds Prometheus text to the metrics page, on the loop. */
void connections_add_metrics(void (*write)(FILE *page));

/* From any thread, once initialize() or restored() has committed: events may be posted now. */
void connections_start(void);

/*
 * On the main thread, after the last task and before loop_close(): sends pending output, for a
 * few seconds at most, and closes every port and connection. No LPC code is called.
 */
void connections_close(void);

/* On the main thread, after the last task of a hotboot. Descriptors are left open for exec. */
void connections_export(Buffer *hotboot);

/* In destruct_object() of a claimed object that has a connection: calls close(1) and detaches. */
void connection_destruct(Vm *vm, ObjectId object);

/* While no task runs: calls `visit` for each object that has a connection. */
void connections_each(void (*visit)(ObjectId object, void *data), void *data);

/* After a resume: posts close(0) to an object that had a connection at the checkpoint. */
void connection_post_lost(ObjectId object);

/* While no task runs: calls `visit` for each of those that has yet to hear of it. */
void connections_each_lost(void (*visit)(ObjectId object, void *data), void *data);

/* status()[ST_NUSERS]. */
uint32_t connections_count(void);

#endif
