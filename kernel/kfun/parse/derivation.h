/* The parser for texts that never leave it a choice: one stack, and a list in place of a forest. */
#ifndef KERNEL_KFUN_PARSE_DERIVATION_H
#define KERNEL_KFUN_PARSE_DERIVATION_H

#include "kernel/kfun/parse/states.h"
#include "kernel/kfun/parse/tokens.h"

typedef struct Deed {
    enum {
        DEED_TOKEN, /* the next one */
        DEED_EMPTY, /* `number` is a phrase of no text, as in a Forest */
        DEED_RULE,  /* that rule joins the latest phrases */
    } kind;
    uint32_t number;
} Deed;

/* All zeroes is a fresh one. It can be used again. */
typedef struct Derivation {
    VECTOR(Deed) deeds; /* the tree, children first */
    VECTOR(const State *) stack;
} Derivation;

typedef enum Verdict {
    VERDICT_PARSED,
    VERDICT_REFUSED,
    VERDICT_UNDECIDED, /* the text needs stacks.h, and no ticks have been charged for parsing */
} Verdict;

/* The grammar must have no `<` function. */
Verdict derivation_parse(Derivation *derivation, States *states, Tokens *tokens);
void derivation_free(Derivation *derivation);

#endif
