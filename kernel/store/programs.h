/* The record of a master: its recipe (compiler/recipe.h), and how its instances are converted. */
#ifndef KERNEL_STORE_PROGRAMS_H
#define KERNEL_STORE_PROGRAMS_H

#include "kernel/store/database.h"
#include "vm/program.h"

/* During a cut: all of the record but its end, which is the program's `recipe`. */
void programs_encode_head(const Program *program, Buffer *out);

/* Compiles all of a file's programs into the empty object table. There must be `expected`. */
bool programs_restore(Database *database, uint64_t expected);

#endif
