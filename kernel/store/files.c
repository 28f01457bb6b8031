/* At every moment of each step here, the name that a restart looks for is that of a whole file. */
#include "kernel/store/files.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

static int lock_file = -1;
static char *lock_path;

char *files_name(const char *path, const char *suffix)
{
    Buffer name = {0};
    char *folder = path[0] != '/' ? getcwd(NULL, 0) : NULL;
    buffer_printf(&name, "%s%s%s%s", folder != NULL ? folder : "", folder != NULL ? "/" : "", path,
                  suffix);
    free(folder);
    return buffer_text(&name);
}

static bool is_still_named(int file, const char *path)
{
    struct stat opened;
    struct stat named;
    return fstat(file, &opened) == 0 && stat(path, &named) == 0 && opened.st_ino == named.st_ino;
}

/* The server that had the lock removes its file, perhaps just after we have opened it. */
bool files_lock(const char *swap_file)
{
    if (lock_path == NULL) {
        lock_path = files_name(swap_file, ".lock");
    }
    while (lock_file < 0) {
        int file = open(lock_path, O_RDWR | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR);
        if (file < 0) {
            return fault_of_system("create", lock_path);
        }
        if (flock(file, LOCK_EX | LOCK_NB) != 0) {
            errno == EWOULDBLOCK ? fault("%s is in use by another server", swap_file)
                                 : fault_of_system("lock", lock_path);
            close(file);
            return false;
        }
        if (is_still_named(file, lock_path)) {
            lock_file = file;
        } else {
            close(file);
        }
    }
    return true;
}

bool files_are_locked(void)
{
    return lock_file >= 0;
}

void files_unlock(void)
{
    if (lock_file >= 0) {
        unlink(lock_path);
        close(lock_file);
        lock_file = -1;
    }
}

static void remove_beside(const char *path, const char *suffix)
{
    char *name = files_name(path, suffix);
    unlink(name);
    free(name);
}

static void remove_logs(const char *path)
{
    remove_beside(path, "-wal");
    remove_beside(path, "-shm");
}

void files_remove(const char *path)
{
    unlink(path);
    remove_logs(path);
}

bool files_absorb_log(const char *path)
{
    if (database_has_log(path)) {
        database_close(database_open(path, DATABASE_READER));
    }
    return !database_has_log(path);
}

static bool flush(const char *path)
{
    int file = open(path, O_RDONLY | O_CLOEXEC);
    bool done = (file >= 0 && fsync(file) == 0) || fault_of_system("write", path);
    if (file >= 0) {
        close(file);
    }
    return done;
}

static bool flush_folder(const char *path)
{
    char *copy = files_name(path, "");
    bool done = flush(dirname(copy));
    free(copy);
    return done;
}

/* A log that SQLite could not absorb goes with its database. */
static bool keep(const char *path, const char *previous)
{
    files_remove(previous);
    if (!files_absorb_log(path)) {
        char *log = files_name(path, "-wal");
        char *kept_log = files_name(previous, "-wal");
        bool moved = rename(log, kept_log) == 0 || fault_of_system("rename", log);
        free(log);
        free(kept_log);
        if (!moved) {
            return false;
        }
    }
    /* Not every file system has links. */
    return link(path, previous) == 0 || rename(path, previous) == 0 ||
           fault_of_system("keep", previous);
}

bool files_install(const char *fresh, const char *path, const char *previous)
{
    if (!flush(fresh) || (access(path, F_OK) == 0 && !keep(path, previous))) {
        return false;
    }
    remove_logs(path);
    return (rename(fresh, path) == 0 || fault_of_system("replace", path)) && flush_folder(path);
}

bool files_write_snapshot(Database *from, const char *path)
{
    char *fresh = files_name(path, ".new");
    char *previous = files_name(path, ".old");
    Database *to = database_open(fresh, DATABASE_FRESH);
    bool done = to != NULL && database_copy(to, from, NULL);
    database_close(to);
    done = done && files_install(fresh, path, previous);
    files_remove(fresh);
    free(fresh);
    free(previous);
    return done;
}
