/* The parser: follows all stacks of the LR automaton at once, and builds the forest. */
#ifndef KERNEL_KFUN_PARSE_STACKS_H
#define KERNEL_KFUN_PARSE_STACKS_H

#include "kernel/kfun/parse/forest.h"
#include "kernel/kfun/parse/states.h"
#include "kernel/kfun/parse/tokens.h"

/* All zeroes is a fresh one. It can be used again. */
typedef struct Stacks {
    Meter *meter;
    States *states;
    Forest *forest;
    VECTOR(struct StackNode) nodes;
    VECTOR(struct StackEdge) edges;
    VECTOR(uint32_t) path;
    uint32_t level;                  /* how many tokens have been shifted */
    uint32_t first_node, first_edge; /* of this level */
} Stacks;

/* The phrase of the start symbol over all tokens, or NONE. May call `<` functions. */
uint32_t stacks_parse(Stacks *stacks, States *states, Tokens *tokens, Forest *forest);
void stacks_free(Stacks *stacks);

#endif
