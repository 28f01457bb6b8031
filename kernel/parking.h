/* Chooses how many executors are active. Only the monitor calls these. */
#ifndef KERNEL_PARKING_H
#define KERNEL_PARKING_H

void parking_init(void);
void parking_tick(void);

#endif
