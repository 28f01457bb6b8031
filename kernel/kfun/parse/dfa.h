/* The deterministic automaton for a grammar's tokens. A move is worked out when first needed. */
#ifndef KERNEL_KFUN_PARSE_DFA_H
#define KERNEL_KFUN_PARSE_DFA_H

#include "kernel/kfun/parse/nfa.h"

/* A state is the place of its row in the table. These are none. */
enum {
    DFA_UNKNOWN,
    DFA_DEAD,
    DFA_START,
};

/* The columns of a row. After them comes the next state for each class of bytes. */
enum {
    DFA_TOKEN, /* the token that ends in this state, or NONE */
    DFA_NODES, /* the number of its set of NFA nodes */
    DFA_MOVES,
};

typedef struct Dfa {
    const Nfa *nfa;
    VECTOR(uint32_t) table;
    uint16_t columns[BYTE_VALUES]; /* for each byte */
    uint32_t row_size;
    Catalog node_sets; /* in the order of the rows */

    VECTOR(uint32_t) pending, reached;
    uint64_t *marks; /* for each NFA node, the latest search that came to it */
    uint64_t search;
} Dfa;

/* Fills in a zeroed automaton. */
void dfa_init(Dfa *dfa, Meter *meter, const Nfa *nfa);

/* Works out a move that is DFA_UNKNOWN. The table may move. */
uint32_t dfa_add_move(Dfa *dfa, Meter *meter, uint32_t state, uint8_t byte);
size_t dfa_bytes(const Dfa *dfa);
void dfa_free(Dfa *dfa);

#endif
