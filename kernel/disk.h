/* The files of the base directory as they are on disk. For kernel/path.c and kernel/overlay.c. */
#ifndef KERNEL_DISK_H
#define KERNEL_DISK_H

#include "kernel/path.h"

/* One implementation of the functions in kernel/path.h that have these names. */
typedef struct FileSystem {
    int (*open)(const char *path, int flags, struct stat *status);
    bool (*stat)(const char *path, struct stat *status);
    void (*list)(const char *path, const PathVisitor *visitor);
    bool (*remove)(const char *path);
    bool (*make_directory)(const char *path);
    bool (*remove_directory)(const char *path);
    bool (*rename)(const char *from, const char *to, bool may_replace);
} FileSystem;

extern const FileSystem disk;

#endif
