/* The start of a world: restoring it if there is one, opening its ports, and its first task. */
#ifndef KERNEL_BOOT_H
#define KERNEL_BOOT_H

#include "vm/memory.h"

/*
 * On the main thread, in a kernel that has been set up. `snapshot` is absolute, or NULL. The first
 * task then awaits the executors. False if the world cannot start, and it has said why.
 */
bool boot_prepare(const char *snapshot, bool cold);

/* In a solo task or after one: whether initialize() or restored() has returned. */
bool boot_has_succeeded(void);

#endif
