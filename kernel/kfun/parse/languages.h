/*
 * Grammars with their automata, and a cache that finds them by the grammar's text. Each executor
 * has a cache of its own. It holds no LPC value and cannot be told from LPC, so tasks need not undo
 * it.
 */
#ifndef KERNEL_KFUN_PARSE_LANGUAGES_H
#define KERNEL_KFUN_PARSE_LANGUAGES_H

#include "kernel/kfun/parse/dfa.h"
#include "kernel/kfun/parse/states.h"

enum {
    MAX_CACHED_LANGUAGES = 256,
    MAX_CACHED_BYTES = 32 << 20,
};

typedef struct Language {
    struct Language *next; /* used longer ago */
    size_t length;
    char *text;
    size_t bytes;    /* as last added to the cache's */
    uint32_t users;  /* calls in progress, which nest */
    bool is_read;    /* it had no error, and is in the cache */
    bool has_forked; /* a text has needed more than one stack, so others are likely to */
    Grammar grammar;
    Dfa dfa;
    States states;
} Language;

/* All zeroes is an empty one. */
typedef struct Languages {
    Language *latest;
    size_t count;
    size_t bytes;
} Languages;

/* Sets `*held` before anything can raise an error. It has to be released either way. */
void languages_acquire(Languages *languages, Meter *meter, const String *grammar, Language **held);
void languages_release(Languages *languages, Language *language);
void languages_free(Languages *languages);

#endif
