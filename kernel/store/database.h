/*
 * A world's file: an SQLite database of numbered records, each with a checksum. One thread at a
 * time uses a Database. What returns false or NULL has set the fault (kernel/store/fault.h).
 */
#ifndef KERNEL_STORE_DATABASE_H
#define KERNEL_STORE_DATABASE_H

#include "kernel/store/fault.h"

/* These numbers go into checksums. */
typedef enum RecordKind {
    RECORD_WORLD = 0,
    RECORD_PROGRAM = 1,
    RECORD_LIVES = 2,
    RECORD_OBJECT = 3,
    RECORD_CALLOUTS = 4,
    RECORD_KINDS,
} RecordKind;

typedef enum DatabaseMode {
    DATABASE_FROZEN,  /* read only, and nobody writes it: no lock, and no file beside it */
    DATABASE_READER,  /* read only, beside a writer */
    DATABASE_FRESH,   /* a new file with no journal, which is worth nothing until it is closed */
    DATABASE_DURABLE, /* each commit outlasts a power cut */
    DATABASE_SCRATCH, /* worth nothing once this process ends */
} DatabaseMode;

typedef struct Database Database;

/*
 * Refuses what is no whole file of a format that we know. Closing its descriptor would drop the
 * locks of any Database that has this file open.
 */
bool database_check_file(const char *path);

/* Whether a writer has left commits in a log beside the file. */
bool database_has_log(const char *path);

/* `path` is absolute. */
Database *database_open(const char *path, DatabaseMode mode);

/* Rolls back what is not committed. Takes NULL. */
void database_close(Database *database);
const char *database_path(const Database *database);

/* Makes the tables in a fresh one. */
bool database_format(Database *database);

/*
 * Fills a fresh one from another instead, by steps. `pause` is called between them, and abandons
 * the copy by returning false.
 */
bool database_copy(Database *to, Database *from, bool (*pause)(void));

/* From here on, reads see one state, and writes take effect together or not at all. */
bool database_begin(Database *database);
bool database_commit(Database *database);

bool database_put(Database *database, RecordKind kind, uint32_t id, const char *bytes, size_t size);
bool database_remove(Database *database, RecordKind kind, uint32_t id);

/* Replaces the contents of `bytes`. A missing record is a fault. */
bool database_get(Database *database, RecordKind kind, uint32_t id, Buffer *bytes);

typedef VECTOR(uint32_t) IdList;

/* Adds the ids of one kind, in ascending order. */
bool database_list(Database *database, RecordKind kind, IdList *ids);
bool database_count(Database *database, RecordKind kind, uint64_t *count);

/* Has SQLite check every page. */
bool database_check_pages(Database *database);

#endif
