/* The kernel's figures, in Prometheus's text format. */
#ifndef KERNEL_INSIGHT_METRICS_H
#define KERNEL_INSIGHT_METRICS_H

#include <stdio.h>

/* From any thread. It stops nothing, so the figures are not all of one moment. */
void metrics_write(FILE *page);

#endif
