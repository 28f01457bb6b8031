/*
 * All the ways in which a text parses. A phrase is a symbol over a run of tokens, and each of its
 * readings is a rule with a phrase for each symbol of the body. Phrases are shared between
 * readings, and a grammar with cycles gives a forest with cycles.
 *
 * A symbol that matches no text does so in the same ways anywhere, so it has one phrase, which
 * starts and ends at 0. Those come first, numbered by GrammarSymbol.empty; the others follow in the
 * order of their ends.
 */
#ifndef KERNEL_KFUN_PARSE_FOREST_H
#define KERNEL_KFUN_PARSE_FOREST_H

#include "kernel/kfun/parse/grammar.h"

typedef struct Phrase {
    uint32_t symbol;
    uint32_t start, end; /* numbers of tokens */
    uint32_t readings;   /* linked by `next`; NONE for a token */
    uint32_t earliest;   /* a reading that does not lead back here; see ranking.c */
    bool is_ranked;      /* the readings are in the order in which they are tried */
} Phrase;

typedef struct Reading {
    uint32_t rule;
    uint32_t next;
    uint32_t children; /* the place of the first in Forest.children */
} Reading;

/* All zeroes is one that has not been started. */
typedef struct Forest {
    Meter *meter;
    const Grammar *grammar;
    VECTOR(Phrase) phrases;
    VECTOR(Reading) readings;
    VECTOR(uint32_t) children;

    uint32_t settled; /* ranking knows the earliest reading of the phrases before this one */
    VECTOR(struct Step) walks[2];
} Forest;

/* Leaves it with only the empty phrases. */
void forest_start(Forest *forest, Meter *meter, const Grammar *grammar);
void forest_free(Forest *forest);

static inline uint32_t forest_add_phrase(Forest *forest, uint32_t symbol, uint32_t start,
                                         uint32_t end)
{
    *METERED_ADD(forest->meter, forest->phrases) = (Phrase){symbol, start, end, NONE, NONE, false};
    return (uint32_t)forest->phrases.count - 1;
}

/* Returns the first `given` children, for the caller to fill in. The others are empty. */
static inline uint32_t *forest_add_reading(Forest *forest, uint32_t number, uint32_t rule,
                                           uint32_t given)
{
    const Grammar *grammar = forest->grammar;
    const Item *body = &grammar->items.items[grammar->rules.items[rule].body];
    uint32_t length = grammar->rules.items[rule].length;
    meter_bytes(forest->meter, sizeof(Reading) + length * sizeof(uint32_t));

    Phrase *phrase = &forest->phrases.items[number];
    Reading reading = {rule, phrase->readings, (uint32_t)forest->children.count};
    phrase->readings = (uint32_t)forest->readings.count;
    if (phrase->earliest == NONE) {
        phrase->earliest = phrase->readings;
    }
    *VECTOR_ADD(forest->readings) = reading;

    VECTOR_RESERVE(forest->children, length + 1);
    uint32_t *children = &forest->children.items[reading.children];
    forest->children.count += length;
    for (uint32_t i = given; i < length; i++) {
        children[i] = grammar->symbols.items[body[i].symbol].empty;
    }
    return children;
}

static inline bool phrase_is_token(const Phrase *phrase)
{
    return phrase->readings == NONE;
}

static inline bool phrase_same_span(const Phrase *left, const Phrase *right)
{
    return left->start == right->start && left->end == right->end;
}

static inline bool forest_is_ambiguous(const Forest *forest, const Phrase *phrase)
{
    return forest->readings.items[phrase->readings].next != NONE;
}

#endif
