/* What the kfuns that work on files have in common. */
#ifndef KERNEL_KFUN_FILE_H
#define KERNEL_KFUN_FILE_H

#include "kernel/path.h"
#include "vm/value.h"

enum {
    FILE_TICKS = 1000 /* for one visit to the file system */
};

/* The normal form of argument `number`, counted from 1, or the error "Bad argument". */
void file_path_argument(Vm *vm, const char *kfun, const Value *args, int number,
                        char path[static PATH_SIZE]);

/* A change to a file cannot be undone, so this raises an error under an atomic function. */
void file_refuse_atomic(Vm *vm, const char *kfun);

#endif
