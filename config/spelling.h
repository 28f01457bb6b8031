/* Finds the known name that a misspelt key or option was most likely meant to be. */
#ifndef HYDRA_CONFIG_SPELLING_H
#define HYDRA_CONFIG_SPELLING_H

#include <stddef.h>

/* Start with the word and its length alone, and offer every known name. */
typedef struct Spelling {
    const char *word;
    size_t length;
    const char *nearest; /* NULL while no name is near enough */
    size_t distance;
} Spelling;

void spelling_offer(Spelling *spelling, const char *name);

#endif
