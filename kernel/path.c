/* Paths as text, and the way from each to the disk or the overlay. */
#include "kernel/path.h"

#include "kernel/overlay.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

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

static const FileSystem *system_of(const char *path)
{
    return overlay_covers(path) ? &overlay : &disk;
}

int path_open(const char *path, int flags, struct stat *status)
{
    struct stat unwanted;
    return system_of(path)->open(path, flags, status != NULL ? status : &unwanted);
}

bool path_stat(const char *path, struct stat *status)
{
    return system_of(path)->stat(path, status);
}

void path_list(const char *path, const PathVisitor *visitor)
{
    system_of(path)->list(path, visitor);
}

bool path_remove(const char *path)
{
    return system_of(path)->remove(path);
}

bool path_make_directory(const char *path)
{
    return system_of(path)->make_directory(path);
}

bool path_remove_directory(const char *path)
{
    return system_of(path)->remove_directory(path);
}

bool path_rename(const char *from, const char *to, bool may_replace)
{
    return system_of(overlay_covers(to) ? to : from)->rename(from, to, may_replace);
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
        close(file);
        errno = EFBIG;
        return NULL;
    }
    char *bytes = malloc(size + 1);
    ssize_t count = bytes ? path_read_at(file, bytes, size, 0) : -1;
    int error = errno;
    close(file);
    if (count < 0) {
        free(bytes);
        errno = error;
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
