/* What a server hands to the one that it executes, beside the snapshot: sockets and editors. */
#ifndef KERNEL_HOTBOOT_H
#define KERNEL_HOTBOOT_H

#include "vm/memory.h"

typedef struct Hotboot {
    bool happened;
    uint64_t cut; /* the number of the state that the rest belongs to */
    Buffer connections, editors;
} Hotboot;

/* Whether the configured command can be executed. If not, it has said why. */
bool hotboot_is_possible(void);

/* On the main thread, after the last task. Returns only if it fails, and has said why. */
void hotboot_execute(uint64_t cut);

/* At the start. False if something was handed over and cannot be read, and it has said so. */
bool hotboot_receive(Hotboot *hotboot);

#endif
