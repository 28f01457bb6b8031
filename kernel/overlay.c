/*
 * The overlay has an entry for each path that has been changed, and leaves the rest to the disk.
 * A changed file is a memfd, so its users get an ordinary descriptor.
 */
#include "kernel/overlay.h"

#include "vm/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <time.h>
#include <unistd.h>

/* What an entry holds in place of a descriptor. */
enum {
    REMOVED = -1,
    DIRECTORY = -2,
};

typedef struct Entry {
    char *path;
    int file;
} Entry;

static const char *covered; /* the top, or NULL */
static VECTOR(Entry) entries;
static pthread_mutex_t lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;

static int take_lock(void)
{
    return pthread_mutex_lock(&lock);
}

static void release_lock(const int *unused)
{
    (void)unused;
    pthread_mutex_unlock(&lock);
}

#define HOLD_LOCK __attribute__((cleanup(release_lock), unused)) const int held = take_lock()

static Entry *find(const char *path)
{
    VECTOR_EACH (entry, entries) {
        if (strcmp(entry->path, path) == 0) {
            return entry;
        }
    }
    return NULL;
}

static bool put(const char *path, int file)
{
    Entry *entry = find(path);
    if (entry == NULL) {
        entry = VECTOR_ADD(entries);
        entry->path = memory_text(path, strlen(path));
    } else if (entry->file >= 0) {
        close(entry->file);
    }
    entry->file = file;
    return true;
}

static bool fail(int error)
{
    errno = error;
    return false;
}

/* The length of the part before the last slash. */
static size_t parent_length(const char *path)
{
    return (size_t)(strrchr(path, '/') - path);
}

static bool overlay_stat(const char *path, struct stat *status)
{
    HOLD_LOCK;
    const Entry *entry = find(path);
    if (entry == NULL) {
        return disk.stat(path, status);
    }
    if (entry->file == DIRECTORY) {
        *status = (struct stat){.st_mode = S_IFDIR, .st_mtime = time(NULL)};
        return true;
    }
    return entry->file == REMOVED ? fail(ENOENT) : fstat(entry->file, status) == 0;
}

/* S_IFREG, S_IFDIR and so on; 0 if there is nothing. */
static mode_t kind_of(const char *path)
{
    struct stat status;
    return overlay_stat(path, &status) ? status.st_mode & S_IFMT : 0;
}

static bool has_parent(const char *path)
{
    char parent[PATH_SIZE];
    path_normalize(path, parent_length(path), parent);
    return kind_of(parent) == S_IFDIR || fail(ENOENT);
}

/* Gives a regular or absent file a descriptor here, with what the disk holds if `keeps_text`. */
static bool bring_in(const char *path, bool keeps_text)
{
    const Entry *entry = find(path);
    if (entry != NULL && entry->file >= 0) {
        return true;
    }
    int file = memfd_create("overlay", MFD_CLOEXEC);
    struct stat status;
    int original = keeps_text && file >= 0 ? disk.open(path, O_RDONLY, &status) : -1;
    if (original >= 0) {
        while (sendfile(file, original, NULL, INT_MAX) > 0) {
        }
        close(original);
    }
    return file >= 0 && put(path, file);
}

static bool may_open(const char *path, int flags, mode_t kind)
{
    if (kind == 0) {
        return flags & O_CREAT ? has_parent(path) : fail(ENOENT);
    }
    if (flags & O_EXCL) {
        return fail(EEXIST);
    }
    return kind == S_IFREG || fail(kind == S_IFDIR ? EISDIR : ENXIO);
}

static int overlay_open(const char *path, int flags, struct stat *status)
{
    HOLD_LOCK;
    if (find(path) == NULL && (flags & O_ACCMODE) == O_RDONLY) {
        return disk.open(path, flags, status);
    }
    mode_t kind = kind_of(path);
    if (!may_open(path, flags, kind) || !bring_in(path, kind != 0 && !(flags & O_TRUNC))) {
        return -1;
    }
    /* A duplicate would share the flags of other users. */
    char link[PATH_SIZE];
    snprintf(link, sizeof link, "/proc/self/fd/%d", find(path)->file);
    int file = open(link, (flags & ~(O_CREAT | O_EXCL)) | O_CLOEXEC);
    if (file >= 0) {
        fstat(file, status);
    }
    return file;
}

typedef struct Sieve {
    const char *path;
    const PathVisitor *visitor;
} Sieve;

static bool wants_unchanged(void *data, const char *name)
{
    const Sieve *sieve = data;
    char path[PATH_SIZE + NAME_MAX];
    snprintf(path, sizeof path, "%.*s/%s", (int)parent_length(sieve->path), sieve->path, name);
    return find(path) == NULL && sieve->visitor->wants(sieve->visitor->data, name);
}

static void pass_on(void *data, const char *name, const struct stat *status)
{
    const Sieve *sieve = data;
    sieve->visitor->take(sieve->visitor->data, name, status);
}

static void overlay_list(const char *path, const PathVisitor *visitor)
{
    HOLD_LOCK;
    size_t length = parent_length(path);
    disk.list(path, &(PathVisitor){wants_unchanged, pass_on, &(Sieve){path, visitor}});
    VECTOR_EACH (entry, entries) {
        struct stat status;
        const char *name = path_name(entry->path);
        if (parent_length(entry->path) == length && memcmp(entry->path, path, length) == 0 &&
            visitor->wants(visitor->data, name) && overlay_stat(entry->path, &status)) {
            visitor->take(visitor->data, name, &status);
        }
    }
}

static bool overlay_remove(const char *path)
{
    HOLD_LOCK;
    mode_t kind = kind_of(path);
    return kind != 0 && kind != S_IFDIR && put(path, REMOVED);
}

static bool overlay_make_directory(const char *path)
{
    HOLD_LOCK;
    return kind_of(path) == 0 && has_parent(path) && put(path, DIRECTORY);
}

static bool wants_any(void *is_empty, const char *name)
{
    (void)name;
    return *(bool *)is_empty;
}

static void note_content(void *is_empty, const char *name, const struct stat *status)
{
    (void)name, (void)status;
    *(bool *)is_empty = false;
}

static bool overlay_remove_directory(const char *path)
{
    HOLD_LOCK;
    char inside[PATH_SIZE + 2];
    snprintf(inside, sizeof inside, "%s/*", path);
    bool is_empty = path[1] != '\0' && kind_of(path) == S_IFDIR;
    overlay_list(inside, &(PathVisitor){wants_any, note_content, &is_empty});
    return is_empty && put(path, REMOVED);
}

static bool overlay_rename(const char *from, const char *to, bool may_replace)
{
    HOLD_LOCK;
    mode_t target = kind_of(to);
    if (kind_of(from) != S_IFREG || !overlay_covers(from) || !overlay_covers(to) ||
        !(target == 0 ? has_parent(to) : may_replace && target != S_IFDIR) ||
        !bring_in(from, true)) {
        return false;
    }
    Entry *entry = find(from);
    int file = entry->file;
    entry->file = REMOVED;
    return put(to, file);
}

const FileSystem overlay = {
    overlay_open,   overlay_stat,           overlay_list,
    overlay_remove, overlay_make_directory, overlay_remove_directory,
    overlay_rename,
};

void overlay_start(const char *top)
{
    covered = top;
    if (kind_of(top) != S_IFDIR) {
        put(top, DIRECTORY);
    }
}

bool overlay_covers(const char *path)
{
    if (covered == NULL) {
        return false;
    }
    size_t length = strlen(covered);
    return length == 1 ||
           (strncmp(path, covered, length) == 0 && (path[length] == '/' || path[length] == '\0'));
}
