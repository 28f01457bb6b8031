/* Where the world comes from when the server starts: nowhere, a snapshot, or the last checkpoint.
 */
#ifndef KERNEL_STORE_ORIGIN_H
#define KERNEL_STORE_ORIGIN_H

#include "kernel/store/world.h"

typedef enum OriginKind {
    ORIGIN_COLD,
    ORIGIN_SNAPSHOT,
    ORIGIN_CHECKPOINT,
} OriginKind;

typedef struct Origin {
    OriginKind kind;
    World world;
} Origin;

/*
 * Locks the world's files and restores it, in a kernel that has been set up. `snapshot` is
 * absolute, or NULL. After a hotboot, `hotboot_cut` points at the number of the state that must be
 * found. False if it has set the fault.
 */
bool origin_restore(Origin *origin, const char *snapshot, bool cold, const uint64_t *hotboot_cut);

/* Checks every page, program, object and callout of a file, in a process that does nothing else. */
bool origin_verify(const char *path);

#endif
