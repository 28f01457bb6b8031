/*
 * Paths, and the one way from a path to a file.
 *
 * LPC names a file from the base directory, which is the server's working directory. The normal
 * form of a path is "/a/b": a leading slash, and no empty, "." or ".." part; the base directory
 * itself is "/". Every function here but path_normalize takes a path in that form.
 *
 * No path and no symbolic link leads outside the base directory, and only regular files and
 * directories are ever read or written, so a FIFO or a device cannot block a task. All functions
 * may be called from any thread.
 */
#ifndef KERNEL_PATH_H
#define KERNEL_PATH_H

#include <stdbool.h>
#include <stddef.h>
#include <sys/stat.h>
#include <sys/types.h>

/* The size of a buffer for a normal path, with its terminating zero. */
enum {
    PATH_SIZE = 1024
};

typedef enum {
    PATH_OK,
    PATH_ZERO_BYTE,
    PATH_TOO_LONG,
} PathStatus;

/* Resolves `text` as text alone; ".." at the top stays there. `normal` is "" after a failure. */
PathStatus path_normalize(const char *text, size_t length, char normal[static PATH_SIZE]);

/* The last part of a path; "." for the base directory. */
const char *path_name(const char *path);

/*
 * Opens a regular file with the flags of open(2), and describes it in `status` unless that is
 * NULL. Returns -1 and sets errno on failure: EXDEV for a link that leaves the base directory,
 * EISDIR for a directory, ENXIO for any other file that is not regular.
 */
int path_open(const char *path, int flags, struct stat *status);

typedef struct PathVisitor {
    bool (*wants)(void *data, const char *name);
    void (*take)(void *data, const char *name, const struct stat *status);
    void *data;
} PathVisitor;

/* Offers the visitor each entry of the directory that holds `path`, in no order. */
void path_list(const char *path, const PathVisitor *visitor);

/* Each is false if it fails. A symbolic link is removed or renamed itself. */
bool path_remove(const char *path);
bool path_make_directory(const char *path);
bool path_remove_directory(const char *path);
bool path_rename(const char *from, const char *to, bool may_replace);

/* Describes a file of any kind, following links that stay inside. */
bool path_stat(const char *path, struct stat *status);

/*
 * Reads a whole regular file into memory from malloc, with a zero byte after its `*length` bytes.
 * Returns NULL and sets errno on failure: EFBIG if the file is longer than `limit`.
 */
char *path_read(const char *path, size_t limit, size_t *length);

/* Reads `length` bytes at `offset`, or fewer at the end of the file. Returns the count, or -1. */
ssize_t path_read_at(int file, char *bytes, size_t length, off_t offset);

/* Writes all `length` bytes at `offset`. */
bool path_write_at(int file, const char *bytes, size_t length, off_t offset);

#endif
