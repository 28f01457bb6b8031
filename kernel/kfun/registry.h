/* The kfuns by name. After kfun_registry_init() nothing here changes, so any thread may ask. */
#ifndef KERNEL_KFUN_REGISTRY_H
#define KERNEL_KFUN_REGISTRY_H

#include "vm/kfun.h"

/*
 * Parses the prototype of every declared kfun, and relinks kfun_declarations in order of name.
 * A malformed declaration ends the process with a message that names it.
 */
void kfun_registry_init(void);

/* NULL if there is none. Hidden kfuns are found too: the caller decides who may name them. */
const Kfun *kfun_find(const char *name, size_t length);

/* Fills in the parsed fields of one kfun. Returns what is wrong with its prototype, or NULL. */
const char *kfun_parse_prototype(Kfun *kfun);

#endif
