/* All of the store's SQL. What does not fit in a record's row goes on in the table `overflow`. */
#include "kernel/store/database.h"

#include <endian.h>
#include <fcntl.h>
#include <sqlite3.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

enum {
    FORMAT_VERSION = 1,
    APPLICATION_ID = 0x4879644c, /* "HydL" */
    PIECE_SIZE = 16 * 1024 * 1024,
    COPIED_PAGES = 256, /* in a step */
    BUSY_MS = 10000,
    DGD_NAME_OFFSET = 42,
};

typedef enum Query {
    QUERY_PUT,
    QUERY_GET,
    QUERY_REMOVE,
    QUERY_LIST,
    QUERY_COUNT,
    QUERY_PUT_PIECE,
    QUERY_GET_PIECES,
    QUERY_REMOVE_PIECES,
    QUERIES,
} Query;

/* Each takes the name of a table. */
static const char *const queries[QUERIES] = {
    [QUERY_PUT] = "REPLACE INTO %s VALUES (?1, ?2, ?3)",
    [QUERY_GET] = "SELECT data, checksum FROM %s WHERE id = ?1",
    [QUERY_REMOVE] = "DELETE FROM %s WHERE id = ?1",
    [QUERY_LIST] = "SELECT id FROM %s ORDER BY id",
    [QUERY_COUNT] = "SELECT count(*) FROM %s",
    [QUERY_PUT_PIECE] = "INSERT INTO overflow VALUES (%Q, ?1, ?2, ?3)",
    [QUERY_GET_PIECES] = "SELECT data FROM overflow WHERE kind = %Q AND id = ?1 ORDER BY piece",
    [QUERY_REMOVE_PIECES] = "DELETE FROM overflow WHERE kind = %Q AND id = ?1",
};

static const char *const tables[RECORD_KINDS] = {"world", "programs", "lives", "objects",
                                                 "callouts"};

struct Database {
    sqlite3 *connection;
    char *path;
    bool may_overflow; /* that table may have rows */
    sqlite3_stmt *statements[RECORD_KINDS][QUERIES];
};

/* The start of an SQLite file, whose numbers are big-endian. */
typedef struct FileHeader {
    char magic[16];
    uint16_t page_size; /* 1 stands for 65,536 */
    char unused[10];
    uint32_t page_count;
    char unused_too[28];
    uint32_t user_version, vacuum_mode, application_id;
} FileHeader;

bool database_has_log(const char *path)
{
    char *log = sqlite3_mprintf("%s-wal", path);
    struct stat status;
    bool exists = stat(log, &status) == 0 && status.st_size != 0;
    sqlite3_free(log);
    return exists;
}

static bool check_header(const char *path, const FileHeader *header, off_t size)
{
    static const char magic[] = "SQLite format 3";
    if (memcmp((const char *)header + DGD_NAME_OFFSET, "DGD ", strlen("DGD ")) == 0) {
        return fault("%s is a snapshot of DGD, whose format this server does not read", path);
    }
    if (memcmp(header->magic, magic, size < (off_t)sizeof magic ? (size_t)size : sizeof magic) !=
        0) {
        return fault("%s is not a snapshot or checkpoint of this server", path);
    }
    if (size < (off_t)sizeof *header) {
        return fault("%s is truncated: it has %lld bytes", path, (long long)size);
    }
    if (be32toh(header->application_id) != APPLICATION_ID) {
        return fault("%s is a database, but not a snapshot or checkpoint of this server", path);
    }
    if (be32toh(header->user_version) != FORMAT_VERSION) {
        return fault("%s has format version %u, which needs a newer server; this one reads %d",
                     path, be32toh(header->user_version), FORMAT_VERSION);
    }
    int64_t page_size = be16toh(header->page_size) == 1 ? 1 << 16 : be16toh(header->page_size);
    long long whole = page_size * be32toh(header->page_count);
    return size >= whole || database_has_log(path) ||
           fault("%s is truncated: it has %lld of %lld bytes", path, (long long)size, whole);
}

bool database_check_file(const char *path)
{
    FileHeader header = {0};
    struct stat status;
    int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    bool sound =
        file >= 0 && fstat(file, &status) == 0 && pread(file, &header, sizeof header, 0) >= 0
            ? check_header(path, &header, status.st_size)
            : fault_of_system("read", path);
    if (file >= 0) {
        close(file);
    }
    return sound;
}

static bool complain(const Database *database)
{
    int code = sqlite3_errcode(database->connection);
    int cause = sqlite3_system_errno(database->connection);
    const char *message = sqlite3_errmsg(database->connection);
    if (code == SQLITE_CORRUPT || code == SQLITE_NOTADB || code == SQLITE_ERROR) {
        return fault("%s is damaged: %s", database->path, message);
    }
    return (code == SQLITE_IOERR || code == SQLITE_CANTOPEN) && cause != 0
               ? fault("%s: %s (%s)", database->path, message, strerror(cause))
               : fault("%s: %s", database->path, message);
}

static bool execute(Database *database, const char *sql)
{
    return sqlite3_exec(database->connection, sql, NULL, NULL, NULL) == SQLITE_OK ||
           complain(database);
}

static int note_row(void *found, int count, char **values, char **names)
{
    (void)count, (void)values, (void)names;
    *(bool *)found = true;
    return 0;
}

/* A file from elsewhere is data: it may bring no view or trigger to be run. */
static bool configure(Database *database, DatabaseMode mode)
{
    static const char *const settings[] = {
        [DATABASE_FROZEN] = "PRAGMA query_only = 1",
        [DATABASE_READER] = "PRAGMA query_only = 1",
        [DATABASE_FRESH] = "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF",
        [DATABASE_DURABLE] = "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL",
        [DATABASE_SCRATCH] = "PRAGMA synchronous = OFF; PRAGMA journal_mode = WAL",
    };
    sqlite3 *connection = database->connection;
    sqlite3_busy_timeout(connection, BUSY_MS);
    sqlite3_db_config(connection, SQLITE_DBCONFIG_ENABLE_VIEW, 0, NULL);
    sqlite3_db_config(connection, SQLITE_DBCONFIG_ENABLE_TRIGGER, 0, NULL);
    return execute(database, "PRAGMA trusted_schema = 0; PRAGMA cell_size_check = 1;"
                             "PRAGMA secure_delete = 0; PRAGMA journal_size_limit = 67108864") &&
           execute(database, settings[mode]) &&
           (mode == DATABASE_FRESH ||
            sqlite3_exec(connection, "SELECT 1 FROM overflow LIMIT 1", note_row,
                         &database->may_overflow, NULL) == SQLITE_OK ||
            complain(database));
}

/* A world holds its players' secrets. SQLite gives the files beside it the same permissions. */
static bool create_private(const char *path)
{
    unlink(path);
    int file = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);
    return (file >= 0 && close(file) == 0) || fault_of_system("create", path);
}

Database *database_open(const char *path, DatabaseMode mode)
{
    if (mode == DATABASE_FRESH && !create_private(path)) {
        return NULL;
    }
    Buffer uri = {0};
    buffer_printf(&uri, "file:");
    for (const char *next = path; *next != '\0'; next++) {
        buffer_printf(&uri, "%%%02X", (unsigned char)*next);
    }
    buffer_printf(&uri, "%s", mode == DATABASE_FROZEN ? "?immutable=1" : "");
    Database *database = memory_zeroed(1, sizeof *database);
    database->path = memory_text(path, strlen(path));
    int flags = SQLITE_OPEN_URI | SQLITE_OPEN_NOMUTEX |
                (mode == DATABASE_FROZEN ? SQLITE_OPEN_READONLY : SQLITE_OPEN_READWRITE);
    bool opened =
        sqlite3_open_v2(buffer_text(&uri), &database->connection, flags, NULL) == SQLITE_OK
            ? configure(database, mode)
            : complain(database);
    VECTOR_FREE(uri);
    if (!opened) {
        database_close(database);
        return NULL;
    }
    return database;
}

void database_close(Database *database)
{
    if (database == NULL) {
        return;
    }
    for (int kind = 0; kind < RECORD_KINDS; kind++) {
        for (int query = 0; query < QUERIES; query++) {
            sqlite3_finalize(database->statements[kind][query]);
        }
    }
    sqlite3_close(database->connection);
    free(database->path);
    free(database);
}

const char *database_path(const Database *database)
{
    return database->path;
}

bool database_format(Database *database)
{
    Buffer sql = {0};
    buffer_printf(&sql, "PRAGMA application_id = %d; PRAGMA user_version = %d;", APPLICATION_ID,
                  FORMAT_VERSION);
    for (int kind = 0; kind < RECORD_KINDS; kind++) {
        buffer_printf(&sql,
                      "CREATE TABLE %s (id INTEGER PRIMARY KEY, checksum INTEGER, data BLOB);",
                      tables[kind]);
    }
    buffer_printf(&sql, "CREATE TABLE overflow (kind TEXT, id INTEGER, piece INTEGER, data BLOB, "
                        "PRIMARY KEY (kind, id, piece))");
    bool done = execute(database, buffer_text(&sql));
    VECTOR_FREE(sql);
    return done;
}

bool database_copy(Database *to, Database *from, bool (*pause)(void))
{
    sqlite3_backup *backup = sqlite3_backup_init(to->connection, "main", from->connection, "main");
    if (backup == NULL) {
        return complain(to);
    }
    int status;
    while ((status = sqlite3_backup_step(backup, COPIED_PAGES)) == SQLITE_OK &&
           (pause == NULL || pause())) {
    }
    sqlite3_backup_finish(backup);
    to->may_overflow = true;
    /* A copy takes over the original's wish for a log, which a file by itself has no use for. */
    return status == SQLITE_DONE
               ? execute(to, "SELECT 1 FROM world; PRAGMA journal_mode = OFF")
               : fault("cannot copy %s to %s: %s", from->path, to->path, sqlite3_errstr(status));
}

bool database_begin(Database *database)
{
    return execute(database, "BEGIN; SELECT 1 FROM world");
}

bool database_commit(Database *database)
{
    return execute(database, "COMMIT");
}

/* With the id bound, if it takes one. */
static sqlite3_stmt *prepare(Database *database, RecordKind kind, Query query, uint32_t id)
{
    sqlite3_stmt **statement = &database->statements[kind][query];
    if (*statement == NULL) {
        char *sql = sqlite3_mprintf(queries[query], tables[kind]);
        sqlite3_prepare_v3(database->connection, sql, -1, SQLITE_PREPARE_PERSISTENT, statement,
                           NULL);
        sqlite3_free(sql);
    }
    if (*statement == NULL) {
        complain(database);
    } else if (sqlite3_bind_parameter_count(*statement) != 0) {
        sqlite3_bind_int64(*statement, 1, id);
    }
    return *statement;
}

/* The result of its last step is what resetting a statement returns. */
static bool finish(Database *database, sqlite3_stmt *statement)
{
    return sqlite3_reset(statement) == SQLITE_OK || complain(database);
}

static bool change(Database *database, sqlite3_stmt *statement)
{
    if (statement == NULL) {
        return false;
    }
    sqlite3_step(statement);
    return finish(database, statement);
}

static int64_t checksum(RecordKind kind, uint32_t id, const char *bytes, size_t size)
{
    return (int64_t)XXH3_64bits_withSeed(bytes, size, (uint64_t)kind << 32 | id);
}

static bool remove_pieces(Database *database, RecordKind kind, uint32_t id)
{
    return !database->may_overflow ||
           change(database, prepare(database, kind, QUERY_REMOVE_PIECES, id));
}

static bool put_piece(Database *database, sqlite3_stmt *statement, int64_t number,
                      const char *bytes, size_t left)
{
    if (statement != NULL) {
        sqlite3_bind_int64(statement, 2, number);
        sqlite3_bind_blob(statement, 3, bytes, left < PIECE_SIZE ? (int)left : PIECE_SIZE,
                          SQLITE_STATIC);
    }
    return change(database, statement);
}

bool database_put(Database *database, RecordKind kind, uint32_t id, const char *bytes, size_t size)
{
    bool done = remove_pieces(database, kind, id) &&
                put_piece(database, prepare(database, kind, QUERY_PUT, id),
                          checksum(kind, id, bytes, size), bytes, size);
    for (size_t start = PIECE_SIZE; done && start < size; start += PIECE_SIZE) {
        database->may_overflow = true;
        done = put_piece(database, prepare(database, kind, QUERY_PUT_PIECE, id),
                         (int64_t)(start / PIECE_SIZE), bytes + start, size - start);
    }
    return done;
}

bool database_remove(Database *database, RecordKind kind, uint32_t id)
{
    return remove_pieces(database, kind, id) &&
           change(database, prepare(database, kind, QUERY_REMOVE, id));
}

static void append_data(sqlite3_stmt *statement, Buffer *bytes)
{
    const void *data = sqlite3_column_blob(statement, 0);
    buffer_append(bytes, data, data != NULL ? (size_t)sqlite3_column_bytes(statement, 0) : 0);
}

static bool append_pieces(Database *database, RecordKind kind, uint32_t id, Buffer *bytes)
{
    sqlite3_stmt *pieces = prepare(database, kind, QUERY_GET_PIECES, id);
    while (pieces != NULL && sqlite3_step(pieces) == SQLITE_ROW) {
        append_data(pieces, bytes);
    }
    return pieces != NULL && finish(database, pieces);
}

bool database_get(Database *database, RecordKind kind, uint32_t id, Buffer *bytes)
{
    sqlite3_stmt *row = prepare(database, kind, QUERY_GET, id);
    if (row == NULL) {
        return false;
    }
    bytes->count = 0;
    bool found = sqlite3_step(row) == SQLITE_ROW;
    int64_t expected = found ? sqlite3_column_int64(row, 1) : 0;
    if (found) {
        append_data(row, bytes);
    }
    bool whole = bytes->count != PIECE_SIZE || append_pieces(database, kind, id, bytes);
    if (!finish(database, row) || !whole) {
        return false;
    }
    return (found && checksum(kind, id, bytes->items, bytes->count) == expected) ||
           fault("%s is damaged: record %u of its %s %s", database->path, id, tables[kind],
                 found ? "has a wrong checksum" : "is missing");
}

bool database_list(Database *database, RecordKind kind, IdList *ids)
{
    sqlite3_stmt *rows = prepare(database, kind, QUERY_LIST, 0);
    while (rows != NULL && sqlite3_step(rows) == SQLITE_ROW) {
        *VECTOR_ADD(*ids) = (uint32_t)sqlite3_column_int64(rows, 0);
    }
    return rows != NULL && finish(database, rows);
}

bool database_count(Database *database, RecordKind kind, uint64_t *count)
{
    sqlite3_stmt *row = prepare(database, kind, QUERY_COUNT, 0);
    if (row != NULL && sqlite3_step(row) == SQLITE_ROW) {
        *count = (uint64_t)sqlite3_column_int64(row, 0);
    }
    return row != NULL && finish(database, row);
}

static int note_finding(void *database, int count, char **values, char **names)
{
    (void)count, (void)names;
    const char *finding = values[0] != NULL ? values[0] : "";
    return strcmp(finding, "ok") != 0 &&
           !fault("%s is damaged: %s", database_path(database), finding);
}

bool database_check_pages(Database *database)
{
    int status = sqlite3_exec(database->connection, "PRAGMA integrity_check(1)", note_finding,
                              database, NULL);
    return status == SQLITE_OK || (status != SQLITE_ABORT && complain(database));
}
