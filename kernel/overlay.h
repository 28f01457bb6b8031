/* A layer in memory over part of the base directory. It takes the changes, so the disk has none. */
#ifndef KERNEL_OVERLAY_H
#define KERNEL_OVERLAY_H

#include "kernel/disk.h"

/* Before any other thread starts. `top` is a directory's normal path; it need not exist. */
void overlay_start(const char *top);

bool overlay_covers(const char *path);

/* As the disk, except that it cannot rename a directory. */
extern const FileSystem overlay;

#endif
