/*
 * The database that cuts are written to, and that objects are swapped in from: `swap_file` if there
 * are checkpoints, and otherwise a scratch file beside it. For one thread at a time.
 *
 * Unless the world has resumed from it, it starts as a new file, empty or a copy of the snapshot
 * that was restored, and takes its name with its first commit.
 */
#ifndef KERNEL_STORE_WORKFILE_H
#define KERNEL_STORE_WORKFILE_H

#include "kernel/store/cut.h"

void workfile_init(const char *swap_file, bool durable);

/* One of these two says where a restored world's objects are. The snapshot is taken over. */
void workfile_resume(const World *world);
void workfile_start_from(Database *snapshot, const World *world);

/* Opens or makes the file, if that has not been done. `go_on` can cut a long copy short. */
bool workfile_prepare(bool (*go_on)(void));

/* After that. The cut is no longer open once it has been written, whatever the result. */
bool workfile_write(Cut *cut);
bool workfile_commit(Cut *cut);

/* After any of those has failed: goes back to the last commit. */
void workfile_abort(void);

/* A reader that stays at the last commit. */
Database *workfile_pin(void);

void workfile_close(void);

#endif
