/*
 * The store's files in the file system. A file is written under the name with ".new" after it, and
 * takes its place only when it is whole and on the disk. Paths are absolute.
 */
#ifndef KERNEL_STORE_FILES_H
#define KERNEL_STORE_FILES_H

#include "kernel/store/database.h"

/* From malloc. A relative `path` starts at the working directory. */
char *files_name(const char *path, const char *suffix);

/* Keeps other servers away until files_unlock() or the end of the process. May be repeated. */
bool files_lock(const char *swap_file);
bool files_are_locked(void);
void files_unlock(void);

/* Removes a database and what SQLite keeps beside it. */
void files_remove(const char *path);

/* Has SQLite move the log, if any, into the database. False if the log is still there. */
bool files_absorb_log(const char *path);

/* Puts the closed database `fresh` at `path`. What was there, if anything, becomes `previous`. */
bool files_install(const char *fresh, const char *path, const char *previous);

/* Copies the state that `from` is reading to a new snapshot, and the one before to ".old". */
bool files_write_snapshot(Database *from, const char *path);

#endif
