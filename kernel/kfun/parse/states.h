/*
 * The canonical LR(1) automaton of a grammar. A state is built when a parse first comes to it, so
 * only a small part of it ever exists. Conflicts stay in: the parser follows every choice.
 *
 * A rule is reduced as soon as the rest of it can be empty, and a symbol that can be empty is
 * pushed without any reduction (right-nulled GLR: Scott and Johnstone, 2006).
 */
#ifndef KERNEL_KFUN_PARSE_STATES_H
#define KERNEL_KFUN_PARSE_STATES_H

#include "kernel/kfun/parse/grammar.h"

typedef struct State State;

typedef struct Move {
    uint32_t symbol; /* NONE in a free slot */
    uint32_t kernel_size;
    const struct Progress *kernel; /* of the target */
    State *target;                 /* NULL until it is needed */
} Move;

typedef struct Reduction {
    const uint64_t *lookahead; /* the tokens before which it is of use */
    uint32_t rule;
    uint32_t length; /* how many of the rule's symbols are on the stack; at least 1 */
} Reduction;

typedef struct EmptyMove {
    const uint64_t *lookahead;
    uint32_t symbol;
} EmptyMove;

struct State {
    Move *moves; /* a hash table by symbol */
    uint32_t move_mask;
    uint32_t reduction_count;
    uint32_t empty_count;
    uint32_t input_rule_count; /* of rules with a `<` function that end here */
    uint32_t input_rule;       /* one of them */
    uint32_t latest_node;      /* a hint that any parse may overwrite; see stacks.c */
    Reduction *reductions;
    EmptyMove *empties;
};

typedef struct States {
    const Grammar *grammar;
    State *start;
    Catalog kernels;
    VECTOR(State *) built; /* by the number of their kernel; NULL if an error cut that short */
    Catalog token_sets;
    size_t set_words;
    Arena arena;

    /* Only while a state is being built, apart from the first sets among the notes. */
    struct SymbolNote *notes;
    uint64_t search;
    VECTOR(struct Prediction) predictions;
    VECTOR(uint64_t) sets;
    VECTOR(uint32_t) pending, corners;
    VECTOR(struct Advance) advances;
    VECTOR(Reduction) reductions;
    VECTOR(EmptyMove) empties;
} States;

/* Fills in a zeroed automaton. */
void states_init(States *states, Meter *meter, const Grammar *grammar);
void states_add_target(States *states, Meter *meter, Move *move);
size_t states_bytes(const States *states);
void states_free(States *states);

/* The slot for a symbol, which is free if the state has no such move. */
static inline Move *state_find_move(const State *state, uint32_t symbol)
{
    uint32_t at = symbol * 0x9E3779B1U >> 8;
    Move *move = &state->moves[at & state->move_mask];
    while (move->symbol != symbol && move->symbol != NONE) {
        move = &state->moves[++at & state->move_mask];
    }
    return move;
}

/* The state after a symbol, or NULL if the symbol cannot come next. */
static inline State *states_after(States *states, Meter *meter, const State *state, uint32_t symbol)
{
    Move *move = state_find_move(state, symbol);
    if (move->target == NULL && move->symbol != NONE) {
        states_add_target(states, meter, move);
    }
    return move->target;
}

#endif
