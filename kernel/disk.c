/*
 * Files confined to the base directory.
 *
 * The kernel does the confining: openat2(2) with RESOLVE_BENEATH refuses, in the same step as it
 * opens, any link that is absolute or climbs out, so no rename can slip between a check and a use.
 */
#include "kernel/disk.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/openat2.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    FILE_MODE = 0664,
    DIRECTORY_MODE = 0775,
    RACE_ATTEMPTS = 64, /* openat2 gives EAGAIN when any rename overlaps a ".." in a link */
};

static int open_beneath(const char *path, int flags)
{
    struct open_how how = {
        .flags = (unsigned)(flags | O_CLOEXEC),
        .mode = (flags & O_CREAT) ? FILE_MODE : 0,
        .resolve = RESOLVE_BENEATH | RESOLVE_NO_MAGICLINKS,
    };
    const char *relative = path[0] && path[1] ? path + 1 : ".";
    long file = -1;
    for (int attempt = 0; attempt < RACE_ATTEMPTS; attempt++) {
        file = syscall(SYS_openat2, AT_FDCWD, relative, &how, sizeof how);
        if (file >= 0 || (errno != EAGAIN && errno != EINTR)) {
            break;
        }
    }
    return (int)file;
}

static void close_with_error(int file, int error)
{
    close(file);
    errno = error;
}

static int disk_open(const char *path, int flags, struct stat *status)
{
    int file = open_beneath(path, flags | O_NONBLOCK | O_NOCTTY);
    if (file < 0) {
        return -1;
    }
    if (fstat(file, status) != 0) {
        close_with_error(file, errno);
        return -1;
    }
    if (!S_ISREG(status->st_mode)) {
        close_with_error(file, S_ISDIR(status->st_mode) ? EISDIR : ENXIO);
        return -1;
    }
    return file;
}

static int open_parent(const char *path, int flags)
{
    char parent[PATH_SIZE];
    size_t length = (size_t)(strrchr(path, '/') - path);
    memcpy(parent, path, length);
    parent[length] = '\0';
    return open_beneath(parent, flags | O_DIRECTORY);
}

static bool disk_stat(const char *path, struct stat *status)
{
    int file = open_beneath(path, O_PATH);
    if (file < 0) {
        return false;
    }
    bool described = fstat(file, status) == 0;
    close_with_error(file, errno);
    return described;
}

/* Describes the entry `name` beside `path`. A link stands for its target, if that is inside. */
static bool describe(int directory, const char *path, const char *name, struct stat *status)
{
    if (fstatat(directory, name, status, AT_SYMLINK_NOFOLLOW) != 0) {
        return false;
    }
    if (!S_ISLNK(status->st_mode)) {
        return true;
    }
    char link[PATH_SIZE];
    int length = snprintf(link, sizeof link, "%.*s%s", (int)(path_name(path) - path), path, name);
    return length < PATH_SIZE && disk_stat(link, status);
}

static void disk_list(const char *path, const PathVisitor *visitor)
{
    int file = open_parent(path, O_RDONLY);
    DIR *directory = file < 0 ? NULL : fdopendir(file);
    if (directory == NULL) {
        if (file >= 0) {
            close(file);
        }
        return;
    }
    for (const struct dirent *entry; (entry = readdir(directory));) {
        const char *name = entry->d_name;
        struct stat status;
        if (strcmp(name, ".") != 0 && strcmp(name, "..") != 0 &&
            visitor->wants(visitor->data, name) && describe(file, path, name, &status)) {
            visitor->take(visitor->data, name, &status);
        }
    }
    closedir(directory);
}

/* Has `change`, which is mkdirat or unlinkat, make or remove a directory entry. */
static bool change_entry(const char *path, int (*change)(int, const char *, int), int argument)
{
    int directory = open_parent(path, O_PATH);
    if (directory < 0) {
        return false;
    }
    bool changed = change(directory, path_name(path), argument) == 0;
    close_with_error(directory, errno);
    return changed;
}

static bool disk_remove(const char *path)
{
    return change_entry(path, unlinkat, 0);
}

static int make_directory_at(int directory, const char *name, int mode)
{
    return mkdirat(directory, name, (mode_t)mode);
}

static bool disk_make_directory(const char *path)
{
    return change_entry(path, make_directory_at, DIRECTORY_MODE);
}

static bool disk_remove_directory(const char *path)
{
    return change_entry(path, unlinkat, AT_REMOVEDIR);
}

/* No other task changes files meanwhile, so a name that is seen to be free stays free. */
static bool is_free(int directory, const char *name)
{
    struct stat status;
    return fstatat(directory, name, &status, AT_SYMLINK_NOFOLLOW) != 0 && errno == ENOENT;
}

static bool disk_rename(const char *from, const char *to, bool may_replace)
{
    int source = open_parent(from, O_PATH);
    if (source < 0) {
        return false;
    }
    bool moved = false;
    int target = open_parent(to, O_PATH);
    if (target >= 0) {
        moved = (may_replace || is_free(target, path_name(to))) &&
                renameat(source, path_name(from), target, path_name(to)) == 0;
        close_with_error(target, errno);
    }
    close_with_error(source, errno);
    return moved;
}

const FileSystem disk = {
    disk_open,   disk_stat, disk_list, disk_remove, disk_make_directory, disk_remove_directory,
    disk_rename,
};
