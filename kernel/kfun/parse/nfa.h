/* The regular expressions and quoted strings of a grammar, as one nondeterministic automaton. */
#ifndef KERNEL_KFUN_PARSE_NFA_H
#define KERNEL_KFUN_PARSE_NFA_H

#include "kernel/kfun/parse/catalog.h"

enum {
    BYTE_VALUES = 256,
    WORD_BITS = 64,
};

typedef struct ByteSet {
    uint64_t words[BYTE_VALUES / WORD_BITS];
} ByteSet;

static inline bool bits_have(const uint64_t *words, uint32_t bit)
{
    return (words[bit / WORD_BITS] >> (bit % WORD_BITS) & 1) != 0;
}

static inline void bits_add(uint64_t *words, uint32_t bit)
{
    words[bit / WORD_BITS] |= (uint64_t)1 << (bit % WORD_BITS);
}

typedef enum NfaKind {
    NFA_BYTE,   /* reads the byte `operand` */
    NFA_SET,    /* reads a byte of the set `operand` */
    NFA_FORK,   /* reads nothing, and goes on at `operand` as well, unless that is NONE */
    NFA_REGEXP, /* ends the token `operand`; of two such nodes the earlier wins */
    NFA_QUOTED, /* the same, and wins over any NFA_REGEXP */
} NfaKind;

typedef struct NfaNode {
    NfaKind kind;
    uint32_t operand;
    uint32_t next;
} NfaNode;

/* All zeroes is an empty one. */
typedef struct Nfa {
    VECTOR(NfaNode) nodes;
    VECTOR(ByteSet) sets;
    VECTOR(uint32_t) starts; /* a node for each pattern */
    ByteSet class_starts;    /* bytes that some node tells apart from the byte before them */
    VECTOR(struct NfaGroup) groups;
} Nfa;

/*
 * Adds the expression that begins at `text`, just after its opening slash, as a pattern for the
 * token. Returns the place after the closing slash, or NULL if the expression is malformed.
 */
const char *nfa_add_regexp(Nfa *nfa, Meter *meter, const char *text, const char *end,
                           uint32_t token);
void nfa_add_quoted(Nfa *nfa, Meter *meter, const char *text, size_t length, uint32_t token);

bool nfa_reads(const Nfa *nfa, const NfaNode *node, uint8_t byte);
size_t nfa_bytes(const Nfa *nfa);
void nfa_free(Nfa *nfa);

#endif
