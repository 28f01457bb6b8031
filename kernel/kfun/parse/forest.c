/* The part of a forest that the grammar alone decides: the readings of no text. */
#include "kernel/kfun/parse/forest.h"

void forest_start(Forest *forest, Meter *meter, const Grammar *grammar)
{
    forest->meter = meter;
    forest->grammar = grammar;
    forest->phrases.count = forest->readings.count = forest->children.count = 0;
    forest->settled = 0;
    VECTOR_EACH (rule, grammar->empty_rules) {
        uint32_t symbol = grammar->rules.items[*rule].symbol;
        uint32_t phrase = grammar->symbols.items[symbol].empty;
        if (phrase == forest->phrases.count) {
            forest_add_phrase(forest, symbol, 0, 0);
        }
        forest_add_reading(forest, phrase, *rule, 0);
    }
    meter_steps(meter, forest->readings.count + forest->children.count);
}

void forest_free(Forest *forest)
{
    VECTOR_FREE(forest->phrases);
    VECTOR_FREE(forest->readings);
    VECTOR_FREE(forest->children);
    VECTOR_FREE(forest->walks[0]);
    VECTOR_FREE(forest->walks[1]);
}
