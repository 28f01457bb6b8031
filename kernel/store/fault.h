/* Why the store's last operation on this thread failed. */
#ifndef KERNEL_STORE_FAULT_H
#define KERNEL_STORE_FAULT_H

#include "vm/memory.h"

/* Sets the text, of which the arguments may be part. Returns false. */
bool fault(const char *format, ...) PRINTF_LIKE(1, 2);

/* The same for a system call: "cannot VERB PATH: what errno says". */
bool fault_of_system(const char *verb, const char *path);

const char *fault_text(void);

#endif
