/* What lets an operator see inside: the conflict report, the profile and the metrics. */
#ifndef KERNEL_INSIGHT_INSIGHT_H
#define KERNEL_INSIGHT_INSIGHT_H

/* On the main thread, once there is a loop and before connections_open(). */
void insight_start(void);

#endif
