/* The reference of the kfuns, which `hydra --kfuns` prints and docs/kfuns.md holds. */
#ifndef KERNEL_KFUN_MANUAL_H
#define KERNEL_KFUN_MANUAL_H

#include <stdio.h>

/* Writes Markdown. The kfuns must be registered. */
void kfun_manual_write(FILE *output);

#endif
