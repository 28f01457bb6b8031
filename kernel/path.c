/*
 * Paths as text, and files confined to the base directory.
 *
 * The kernel does the confining: openat2(2) with RESOLVE_BENEATH refuses, in the same step as it
 * opens, any link that is absolute or climbs out, so no rename can slip between a check and a use.
 */
#include "kernel/path.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/openat2.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    FILE_MODE = 0664,
    RACE_ATTEMPTS = 64, /* openat2 gives EAGAIN when any rename overlaps a ".." in a link */
};

/*
 * The parts are taken last first, so that a ".." cancels a part before that part takes any room:
 * only the length of the result is limited.
 */
PathStatus path_normalize(const char *text, size_t length, char normal[static PATH_SIZE])
{
    normal[0] = '\0';
    if (memchr(text, '\0', length)) {
        return PATH_ZERO_BYTE;
    }
    char reversed[PATH_SIZE];
    size_t room = PATH_SIZE - 1;
    size_t cancelled = 0;
    for (size_t end = length; end > 0;) {
        size_t start = end;
        while (start > 0 && text[start - 1] != '/') {
            start--;
        }
        const char *part = text + start;
        size_t size = end - start;
        end = start > 0 ? start - 1 : 0;

        if (size == 0 || (size == 1 && part[0] == '.')) {
            continue;
        }
        if (size == 2 && part[0] == '.' && part[1] == '.') {
            cancelled++;
        } else if (cancelled > 0) {
            cancelled--;
        } else if (size >= room) {
            return PATH_TOO_LONG;
        } else {
            room -= size + 1;
            reversed[room] = '/';
            memcpy(reversed + room + 1, part, size);
        }
    }
    if (room == PATH_SIZE - 1) {
        reversed[--room] = '/';
    }
    reversed[PATH_SIZE - 1] = '\0';
    memcpy(normal, reversed + room, PATH_SIZE - room);
    return PATH_OK;
}

const char *path_name(const char *path)
{
    const char *name = strrchr(path, '/') + 1;
    return *name ? name : ".";
}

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

int path_open(const char *path, int flags, struct stat *status)
{
    struct stat unwanted;
    if (!status) {
        status = &unwanted;
    }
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

int path_open_parent(const char *path)
{
    return open_parent(path, O_PATH);
}

DIR *path_list_parent(const char *path)
{
    int file = open_parent(path, O_RDONLY);
    DIR *directory = file < 0 ? NULL : fdopendir(file);
    if (file >= 0 && !directory) {
        close_with_error(file, errno);
    }
    return directory;
}

bool path_stat(const char *path, struct stat *status)
{
    int file = open_beneath(path, O_PATH);
    if (file < 0) {
        return false;
    }
    bool described = fstat(file, status) == 0;
    close_with_error(file, errno);
    return described;
}

char *path_read(const char *path, size_t limit, size_t *length)
{
    struct stat status;
    int file = path_open(path, O_RDONLY, &status);
    if (file < 0) {
        return NULL;
    }
    size_t size = (size_t)status.st_size;
    if (size > limit) {
        close_with_error(file, EFBIG);
        return NULL;
    }
    char *bytes = malloc(size + 1);
    ssize_t count = bytes ? path_read_at(file, bytes, size, 0) : -1;
    close_with_error(file, errno);
    if (count < 0) {
        free(bytes);
        return NULL;
    }
    bytes[count] = '\0';
    *length = (size_t)count;
    return bytes;
}

ssize_t path_read_at(int file, char *bytes, size_t length, off_t offset)
{
    size_t done = 0;
    while (done < length) {
        ssize_t count =
            TEMP_FAILURE_RETRY(pread(file, bytes + done, length - done, offset + (off_t)done));
        if (count < 0) {
            return -1;
        }
        if (count == 0) {
            break;
        }
        done += (size_t)count;
    }
    return (ssize_t)done;
}

bool path_write_at(int file, const char *bytes, size_t length, off_t offset)
{
    size_t done = 0;
    while (done < length) {
        ssize_t count =
            TEMP_FAILURE_RETRY(pwrite(file, bytes + done, length - done, offset + (off_t)done));
        if (count <= 0) {
            return false;
        }
        done += (size_t)count;
    }
    return true;
}
