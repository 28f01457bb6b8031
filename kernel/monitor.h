/*
 * The monitor: a thread that looks at the executors every few milliseconds while any has work, and
 * sleeps otherwise. It wakes idle ones to steal, and decides how many are worth running.
 */
#ifndef KERNEL_MONITOR_H
#define KERNEL_MONITOR_H

#include <stdbool.h>

/* With `parking` off, all executors stay active. */
void monitor_start(bool parking);
void monitor_stop(void);

/* From an executor that has woken. */
void monitor_notice_work(void);

#endif
