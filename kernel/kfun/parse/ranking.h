/* The order in which the readings of an ambiguous phrase are tried. */
#ifndef KERNEL_KFUN_PARSE_RANKING_H
#define KERNEL_KFUN_PARSE_RANKING_H

#include "kernel/kfun/parse/forest.h"

/* Sorts the readings of a phrase, once the forest is complete. */
void ranking_sort(Forest *forest, uint32_t number);

#endif
