/* `hydra --init`: a new world, copied from the one that is installed with the server. */
#ifndef KERNEL_WORLD_INIT_H
#define KERNEL_WORLD_INIT_H

#include <stdbool.h>

/* The folder must be empty or absent. Prints how to start the world, or logs what went wrong. */
bool world_init(const char *folder);

#endif
