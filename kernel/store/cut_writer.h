/* Puts a cut into a transaction on the database as the cut before it left that. */
#ifndef KERNEL_STORE_CUT_WRITER_H
#define KERNEL_STORE_CUT_WRITER_H

#include "kernel/store/cut.h"

/* Programs, objects and callouts. The cut is no longer open afterwards, whatever the result. */
bool cut_write(Cut *cut, Database *database);

/* The rest. `extent` is that of the cut before. */
bool cut_finish(Cut *cut, Database *database, uint32_t extent);

#endif
