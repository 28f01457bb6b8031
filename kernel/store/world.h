/* The one record about the world as a whole, and bringing a world back from a file. */
#ifndef KERNEL_STORE_WORLD_H
#define KERNEL_STORE_WORLD_H

#include "kernel/store/database.h"
#include "vm/value.h"

typedef struct World {
    uint64_t cut; /* a random number for each */
    uint64_t typechecking;
    uint64_t start_time, uptime; /* as status() has them */
    uint64_t clock;              /* as callouts_clock() */
    uint64_t next_serial, next_handle;
    uint64_t extent;                        /* one more than the highest slot that is stored */
    uint64_t program_count, callouts_count; /* of records */
    VECTOR(ObjectId) connected;
} World;

/* Counts the records first. */
bool world_store(Database *database, World *world);
bool world_read(Database *database, World *world);

/*
 * On the main thread, into a kernel that has been set up and is empty: brings back programs, lives
 * and callouts. The callouts then await callouts_start(), and variables their first use.
 */
bool world_restore(Database *database, const World *world);

#endif
