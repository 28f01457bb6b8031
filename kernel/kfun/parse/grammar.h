/* A grammar, read from its text. It does not change afterwards. */
#ifndef KERNEL_KFUN_PARSE_GRAMMAR_H
#define KERNEL_KFUN_PARSE_GRAMMAR_H

#include "kernel/kfun/parse/nfa.h"

/* Tokens and nonterminals are numbered together, in order of first mention after these. */
enum {
    SYMBOL_END,   /* a token: the end of the text */
    SYMBOL_INPUT, /* a token of no length, which ends each rule that has a `<` function */
    SYMBOL_TOP,   /* has one rule, the last, whose body is the start symbol */
    BUILT_IN_SYMBOLS,
};

/* A symbol that is neither a token nor has a rule is undefined. */
typedef struct GrammarSymbol {
    uint32_t token_bit; /* a token's place in a set of tokens; NONE for a nonterminal */
    uint32_t last_rule; /* the others are linked by `previous`; NONE for a token */
    uint32_t last_use;  /* the items before this symbol are linked by `previous_use` */
    uint32_t empty;     /* its number among the symbols that can match no text, or NONE */
} GrammarSymbol;

/* A production. They are numbered as written. */
typedef struct Rule {
    uint32_t symbol;
    uint32_t body; /* its first item */
    uint32_t length;
    uint32_t previous, first;     /* among the rules of its symbol */
    uint32_t solid;               /* how many symbols of the body cannot be empty */
    const String *function;       /* after `?`, or NULL */
    const String *input_function; /* after `<`, or NULL */
} Rule;

/* A place in a rule: one before each symbol of its body, and one at the end. */
typedef struct Item {
    uint32_t symbol; /* NONE at the end */
    uint32_t rule;
    uint32_t previous_use;
    bool may_end; /* all from here on can be empty */
} Item;

typedef struct Grammar {
    Catalog names; /* numbers the symbols; a quoted string is its text after a quote */
    VECTOR(GrammarSymbol) symbols;
    VECTOR(Rule) rules;
    VECTOR(Item) items;
    /* Rules that can match no text. A symbol's first comes before any that uses the symbol. */
    VECTOR(uint32_t) empty_rules;
    uint32_t empty_count; /* of symbols that can */
    uint32_t token_count;
    uint32_t whitespace; /* the token that is skipped, or NONE */
    uint32_t nomatch;    /* the token for text that no pattern matches, or NONE */
    bool has_input_functions;
    Nfa nfa;
    Arena function_names;
    Buffer quoted; /* the string being read */
} Grammar;

/* Fills in a zeroed grammar, or raises an error and leaves it fit only to be freed. */
void grammar_read(Grammar *grammar, Meter *meter, const char *text, size_t length);
size_t grammar_bytes(const Grammar *grammar);
void grammar_free(Grammar *grammar);

static inline bool grammar_is_token(const Grammar *grammar, uint32_t symbol)
{
    return grammar->symbols.items[symbol].token_bit != NONE;
}

#endif
