/* Turns a forest into the result of parse_string(), calling the `?` functions of its rules. */
#ifndef KERNEL_KFUN_PARSE_EVALUATION_H
#define KERNEL_KFUN_PARSE_EVALUATION_H

#include "kernel/kfun/parse/derivation.h"
#include "kernel/kfun/parse/forest.h"
#include "kernel/kfun/parse/pieces.h"

/* All zeroes is a fresh one. It can be used again. */
typedef struct Evaluation {
    Forest *forest;
    Pieces pieces;
    uint64_t wanted; /* readings of one phrase */
    VECTOR(struct Visit) visits;
    Catalog occurrences;
    VECTOR(struct Outcome) outcomes; /* by the number of their occurrence */
    VECTOR(struct Mark) marks;       /* of the phrases that a derivation has not joined yet */
} Evaluation;

/* An array, or nil if the functions reject every reading of the phrase. */
Value evaluation_run(Evaluation *evaluation, Forest *forest, const Tokens *tokens, uint32_t phrase,
                     uint64_t alternatives);

/* The same for a derivation. The forest has only its empty phrases. */
Value evaluation_follow(Evaluation *evaluation, Forest *forest, const Tokens *tokens,
                        const Derivation *derivation, uint64_t alternatives);
void evaluation_free(Evaluation *evaluation);

#endif
