/* Cuts the text into tokens, one at a time, and keeps what is needed to make strings of them. */
#ifndef KERNEL_KFUN_PARSE_TOKENS_H
#define KERNEL_KFUN_PARSE_TOKENS_H

#include "kernel/kfun/parse/dfa.h"
#include "kernel/kfun/parse/grammar.h"

/* A token's bytes, counted from the start of `replaced` and on into the text. */
typedef struct Extent {
    uint32_t start, length;
} Extent;

/* All zeroes is one that has not been started. */
typedef struct Tokens {
    Meter *meter;
    const Grammar *grammar;
    Dfa *dfa;
    Value *text;     /* on the VM stack */
    size_t position; /* of the first unread byte */
    Buffer replaced; /* what was read of the texts that `<` functions have replaced */
    VECTOR(Extent) extents;
    Catalog dead_ends; /* of Checkpoints from which no token ends */
    VECTOR(struct Checkpoint) trail;
} Tokens;

void tokens_start(Tokens *tokens, Meter *meter, const Grammar *grammar, Dfa *dfa, Value text);

/* The symbol of the next token that is not white space, or SYMBOL_END. Raises "Bad token". */
uint32_t tokens_next(Tokens *tokens);

/* Lets a `<` function replace the unread text. False if it is missing or returns no string. */
bool tokens_replace_unread(Tokens *tokens, const String *function);

/* The text of a token, by its number from 0. */
Value tokens_string(const Tokens *tokens, uint32_t number);
void tokens_free(Tokens *tokens);

#endif
