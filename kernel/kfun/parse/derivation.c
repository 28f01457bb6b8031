/*
 * A plain LR(1) parser, which gives up where the automaton offers it two moves. If that never
 * happens the text has one reading, apart from those of empty phrases.
 *
 * It pushes the empty end of a rule symbol by symbol, so it has no use for the early reductions of
 * states.h. It never reduces a rule over no text: that rule's symbol could have been pushed as
 * empty, which was a second move.
 */
#include "kernel/kfun/parse/derivation.h"

typedef struct Choice {
    Deed deed;
    const State *shifted; /* after a DEED_TOKEN */
    uint32_t moves;
} Choice;

/* How many moves there are before a token, and one of them. An empty one has its symbol. */
static inline Choice choose(States *states, Meter *meter, const State *state, uint32_t token)
{
    const Grammar *grammar = states->grammar;
    uint32_t bit = grammar->symbols.items[token].token_bit;
    Choice choice = {{DEED_TOKEN, 0}, states_after(states, meter, state, token), 0};
    choice.moves = choice.shifted != NULL;
    for (uint32_t i = 0; i < state->reduction_count; i++) {
        const Reduction *reduction = &state->reductions[i];
        if (bits_have(reduction->lookahead, bit) &&
            reduction->length == grammar->rules.items[reduction->rule].length) {
            choice.deed = (Deed){DEED_RULE, reduction->rule};
            choice.moves++;
        }
    }
    for (uint32_t i = 0; i < state->empty_count; i++) {
        if (bits_have(state->empties[i].lookahead, bit)) {
            choice.deed = (Deed){DEED_EMPTY, state->empties[i].symbol};
            choice.moves++;
        }
    }
    meter_steps(meter, (size_t)state->reduction_count + state->empty_count);
    return choice;
}

Verdict derivation_parse(Derivation *derivation, States *states, Tokens *tokens)
{
    Meter *meter = tokens->meter;
    const Grammar *grammar = states->grammar;
    const State *state = states->start;
    const State *accepting = states_after(states, meter, state, grammar->rules.items[0].symbol);
    derivation->deeds.count = derivation->stack.count = 0;
    for (uint32_t token = tokens_next(tokens);;) {
        Choice choice = choose(states, meter, state, token);
        bool accepts = token == SYMBOL_END && state == accepting;
        if (UNLIKELY(choice.moves + accepts > 1)) {
            vm_charge(meter->vm, -(int64_t)derivation->deeds.count);
            return VERDICT_UNDECIDED;
        }
        if (UNLIKELY(choice.moves == 0)) {
            return accepts ? VERDICT_PARSED : VERDICT_REFUSED;
        }
        meter_tick(meter);
        *METERED_PUSH(meter, derivation->stack) = state;
        if (choice.deed.kind == DEED_TOKEN) {
            state = choice.shifted;
            token = tokens_next(tokens);
        } else if (choice.deed.kind == DEED_RULE) {
            const Rule *rule = &grammar->rules.items[choice.deed.number];
            derivation->stack.count -= rule->length;
            state = states_after(states, meter, VECTOR_LAST(derivation->stack), rule->symbol);
        } else {
            state = states_after(states, meter, state, choice.deed.number);
            choice.deed.number = grammar->symbols.items[choice.deed.number].empty;
        }
        *METERED_ADD(meter, derivation->deeds) = choice.deed;
    }
}

void derivation_free(Derivation *derivation)
{
    VECTOR_FREE(derivation->deeds);
    VECTOR_FREE(derivation->stack);
}
