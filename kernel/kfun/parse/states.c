/*
 * Builds LR(1) states. A state is known by its kernel: the items that moves lead to, each with the
 * set of tokens that may follow its rule. The closure is kept as one prediction for each
 * nonterminal that may start there, since all of its rules have the same lookahead.
 */
#include "kernel/kfun/parse/states.h"

typedef struct Progress {
    uint32_t item;
    uint32_t lookahead; /* a number in `token_sets` */
} Progress;

typedef struct Advance {
    uint32_t symbol;
    Progress after;
} Advance;

/* Its lookahead is the set of the same number in `sets`. */
typedef struct Prediction {
    uint32_t symbol;
    bool is_pending;
} Prediction;

typedef struct SymbolNote {
    const uint64_t *first; /* the tokens that it can start with, or NULL until that is asked */
    uint64_t search;       /* the latest search for such tokens that came to it */
    uint32_t prediction;   /* valid if that prediction is of this symbol */
} SymbolNote;

static const uint64_t *token_set(const States *states, uint32_t number)
{
    return states->token_sets.entries.items[number].key;
}

static uint32_t number_set(States *states, Meter *meter, const uint64_t *set)
{
    return catalog_add(&states->token_sets, meter, set, states->set_words * sizeof *set);
}

/* An empty set after the last of `sets`, which it is not counted among. */
static uint64_t *blank_set(States *states, Meter *meter)
{
    size_t size = states->set_words * sizeof(uint64_t);
    if (states->sets.capacity - states->sets.count < states->set_words) {
        meter_bytes(meter, VECTOR_BYTES(states->sets) + size);
        VECTOR_RESERVE(states->sets, states->set_words);
    }
    return memset(&states->sets.items[states->sets.count], 0, size);
}

/* Whether that added any token. */
static bool unite(const States *states, Meter *meter, uint64_t *set, const uint64_t *more)
{
    uint64_t added = 0;
    for (size_t i = 0; i < states->set_words; i++) {
        added |= more[i] & ~set[i];
        set[i] |= more[i];
    }
    meter_steps(meter, 1 + states->set_words / 8);
    return added != 0;
}

/* The symbol at an item. The end of a rule counts as SYMBOL_INPUT if it has a `<` function. */
static uint32_t symbol_at(const Grammar *grammar, const Item *item)
{
    if (item->symbol == NONE && grammar->rules.items[item->rule].input_function != NULL) {
        return SYMBOL_INPUT;
    }
    return item->symbol;
}

/* The next item that can be reached without reading a token, or NULL. */
static const Item *skip_empty(const Grammar *grammar, const Item *item)
{
    bool can = item->symbol != NONE && grammar->symbols.items[item->symbol].empty != NONE;
    return can ? item + 1 : NULL;
}

/* Notes each symbol that a rule can start with, unless this search has come to it. */
static void add_corners(States *states, Meter *meter, const Rule *rule)
{
    const Grammar *grammar = states->grammar;
    for (const Item *item = &grammar->items.items[rule->body]; item != NULL;
         item = skip_empty(grammar, item)) {
        uint32_t symbol = symbol_at(grammar, item);
        if (symbol != NONE && states->notes[symbol].search != states->search) {
            states->notes[symbol].search = states->search;
            *VECTOR_ADD(states->corners) = symbol;
        }
        meter_steps(meter, 1);
    }
}

/* The tokens that a nonterminal can start with. `sets` may move. */
static const uint64_t *first_tokens(States *states, Meter *meter, uint32_t nonterminal)
{
    if (states->notes[nonterminal].first != NULL) {
        return states->notes[nonterminal].first;
    }
    const Grammar *grammar = states->grammar;
    uint64_t *set = blank_set(states, meter);
    states->notes[nonterminal].search = ++states->search;
    states->corners.count = 0;
    *VECTOR_ADD(states->corners) = nonterminal;
    while (states->corners.count > 0) {
        uint32_t corner = states->corners.items[--states->corners.count];
        const GrammarSymbol *symbol = &grammar->symbols.items[corner];
        if (symbol->token_bit != NONE) {
            bits_add(set, symbol->token_bit);
        }
        for (uint32_t rule = symbol->last_rule; rule != NONE;
             rule = grammar->rules.items[rule].previous) {
            add_corners(states, meter, &grammar->rules.items[rule]);
        }
    }
    return states->notes[nonterminal].first = token_set(states, number_set(states, meter, set));
}

static uint64_t *lookahead_of(const States *states, size_t prediction)
{
    return &states->sets.items[prediction * states->set_words];
}

static uint32_t prediction_of(States *states, Meter *meter, uint32_t symbol)
{
    SymbolNote *note = &states->notes[symbol];
    if (note->prediction >= states->predictions.count ||
        states->predictions.items[note->prediction].symbol != symbol) {
        blank_set(states, meter);
        states->sets.count += states->set_words;
        note->prediction = (uint32_t)states->predictions.count;
        *VECTOR_ADD(states->predictions) = (Prediction){symbol, true};
        *VECTOR_ADD(states->pending) = note->prediction;
    }
    return note->prediction;
}

/* Adds the tokens that the rest of a rule can start with. Returns whether any was new. */
static bool add_following(States *states, Meter *meter, uint32_t prediction, const Item *rest)
{
    const Grammar *grammar = states->grammar;
    bool grew = false;
    for (; rest != NULL && symbol_at(grammar, rest) != NONE; rest = skip_empty(grammar, rest)) {
        uint32_t symbol = symbol_at(grammar, rest);
        uint32_t bit = grammar->symbols.items[symbol].token_bit;
        if (bit == NONE) {
            const uint64_t *first = first_tokens(states, meter, symbol);
            grew |= unite(states, meter, lookahead_of(states, prediction), first);
        } else if (!bits_have(lookahead_of(states, prediction), bit)) {
            bits_add(lookahead_of(states, prediction), bit);
            grew = true;
        }
    }
    return grew;
}

/*
 * Predicts the nonterminal at an item, if there is one. The item's own lookahead is `given` if it
 * is in the kernel, and else that of the prediction `parent`.
 */
static void predict(States *states, Meter *meter, const Item *item, const uint64_t *given,
                    uint32_t parent)
{
    meter_steps(meter, 1);
    if (item->symbol == NONE || grammar_is_token(states->grammar, item->symbol)) {
        return;
    }
    uint32_t number = prediction_of(states, meter, item->symbol);
    bool grew = add_following(states, meter, number, item + 1);
    if (item[1].may_end) {
        grew |= unite(states, meter, lookahead_of(states, number),
                      given ? given : lookahead_of(states, parent));
    }
    if (grew && !states->predictions.items[number].is_pending) {
        states->predictions.items[number].is_pending = true;
        *VECTOR_ADD(states->pending) = number;
    }
}

static void close_kernel(States *states, Meter *meter, const Progress *kernel, size_t size)
{
    const Grammar *grammar = states->grammar;
    const Item *items = grammar->items.items;
    states->predictions.count = states->sets.count = states->pending.count = 0;
    for (size_t i = 0; i < size; i++) {
        predict(states, meter, &items[kernel[i].item], token_set(states, kernel[i].lookahead),
                NONE);
    }
    while (states->pending.count > 0) {
        uint32_t parent = states->pending.items[--states->pending.count];
        states->predictions.items[parent].is_pending = false;
        uint32_t symbol = states->predictions.items[parent].symbol;
        for (uint32_t rule = grammar->symbols.items[symbol].last_rule; rule != NONE;
             rule = grammar->rules.items[rule].previous) {
            predict(states, meter, &items[grammar->rules.items[rule].body], NULL, parent);
        }
    }
}

/* Notes what one item of the closure lets the parser do. */
static void add_actions(States *states, State *state, Progress progress)
{
    const Item *item = &states->grammar->items.items[progress.item];
    const Rule *rule = &states->grammar->rules.items[item->rule];
    if (item->symbol != NONE) {
        *VECTOR_ADD(states->advances) =
            (Advance){item->symbol, {progress.item + 1, progress.lookahead}};
    } else if (rule->input_function != NULL) {
        state->input_rule = item->rule;
        state->input_rule_count++;
    }
    if (item->may_end && progress.item > rule->body && rule->symbol != SYMBOL_TOP) {
        *VECTOR_ADD(states->reductions) = (Reduction){token_set(states, progress.lookahead),
                                                      item->rule, progress.item - rule->body};
    }
}

static void add_predicted_actions(States *states, Meter *meter, State *state, size_t prediction)
{
    const Grammar *grammar = states->grammar;
    uint32_t symbol = states->predictions.items[prediction].symbol;
    uint32_t lookahead = number_set(states, meter, lookahead_of(states, prediction));
    if (grammar->symbols.items[symbol].empty != NONE) {
        *VECTOR_ADD(states->empties) = (EmptyMove){token_set(states, lookahead), symbol};
    }
    for (uint32_t rule = grammar->symbols.items[symbol].last_rule; rule != NONE;
         rule = grammar->rules.items[rule].previous) {
        add_actions(states, state, (Progress){grammar->rules.items[rule].body, lookahead});
    }
}

static void *allocate(States *states, Meter *meter, size_t size)
{
    meter_bytes(meter, size);
    return arena_alloc(&states->arena, size);
}

static void *keep(States *states, Meter *meter, const void *bytes, size_t size)
{
    meter_bytes(meter, size);
    return arena_copy(&states->arena, bytes, size);
}

static int compare_advances(const void *left, const void *right)
{
    const Advance *first = left;
    const Advance *second = right;
    if (first->symbol != second->symbol) {
        return first->symbol < second->symbol ? -1 : 1;
    }
    return (first->after.item > second->after.item) - (first->after.item < second->after.item);
}

/* The advances over one symbol, in the order of their items, are the kernel of that move. */
static void add_moves(States *states, Meter *meter, State *state)
{
    const Advance *advances = states->advances.items;
    size_t count = states->advances.count;
    meter_steps(meter, count * 4);
    if (count > 1) {
        qsort(states->advances.items, count, sizeof *advances, compare_advances);
    }
    size_t symbols = 0;
    for (size_t i = 0; i < count; i++) {
        symbols += i == 0 || advances[i].symbol != advances[i - 1].symbol;
    }
    size_t slots = 1;
    while (slots <= symbols + symbols / 2) {
        slots *= 2;
    }
    state->move_mask = (uint32_t)slots - 1;
    state->moves = allocate(states, meter, slots * sizeof(Move));
    for (size_t i = 0; i < slots; i++) {
        state->moves[i].symbol = NONE;
    }
    Progress *kernels = allocate(states, meter, count * sizeof *kernels);
    for (size_t i = 0; i < count; i++) {
        kernels[i] = advances[i].after;
        Move *move = state_find_move(state, advances[i].symbol);
        if (move->kernel_size++ == 0) {
            move->symbol = advances[i].symbol;
            move->kernel = &kernels[i];
        }
    }
}

static State *build_state(States *states, Meter *meter, const Progress *kernel, size_t size)
{
    close_kernel(states, meter, kernel, size);
    State *state = allocate(states, meter, sizeof *state);
    states->advances.count = states->reductions.count = states->empties.count = 0;
    for (size_t i = 0; i < size; i++) {
        add_actions(states, state, kernel[i]);
    }
    for (size_t i = 0; i < states->predictions.count; i++) {
        add_predicted_actions(states, meter, state, i);
    }
    state->reduction_count = (uint32_t)states->reductions.count;
    state->reductions =
        keep(states, meter, states->reductions.items, state->reduction_count * sizeof(Reduction));
    state->empty_count = (uint32_t)states->empties.count;
    state->empties =
        keep(states, meter, states->empties.items, state->empty_count * sizeof(EmptyMove));
    add_moves(states, meter, state);
    return state;
}

void states_add_target(States *states, Meter *meter, Move *move)
{
    uint32_t number =
        catalog_add(&states->kernels, meter, move->kernel, move->kernel_size * sizeof(Progress));
    if (number == states->built.count) {
        *VECTOR_ADD(states->built) = NULL;
    }
    if (states->built.items[number] == NULL) {
        states->built.items[number] = build_state(states, meter, move->kernel, move->kernel_size);
    }
    move->target = states->built.items[number];
}

void states_init(States *states, Meter *meter, const Grammar *grammar)
{
    states->grammar = grammar;
    states->set_words = (grammar->token_count + WORD_BITS - 1) / WORD_BITS;
    states->notes = allocate(states, meter, grammar->symbols.count * sizeof(SymbolNote));
    uint64_t *end = blank_set(states, meter);
    bits_add(end, grammar->symbols.items[SYMBOL_END].token_bit);
    Progress top = {VECTOR_LAST(grammar->rules).body, number_set(states, meter, end)};
    states->start = build_state(states, meter, &top, 1);
}

size_t states_bytes(const States *states)
{
    return catalog_bytes(&states->kernels) + states->built.capacity * sizeof(State *) +
           catalog_bytes(&states->token_sets) + states->arena.size +
           VECTOR_BYTES(states->predictions) + VECTOR_BYTES(states->sets) +
           VECTOR_BYTES(states->pending) + VECTOR_BYTES(states->corners) +
           VECTOR_BYTES(states->advances) + VECTOR_BYTES(states->reductions) +
           VECTOR_BYTES(states->empties);
}

void states_free(States *states)
{
    catalog_free(&states->kernels);
    VECTOR_FREE(states->built);
    catalog_free(&states->token_sets);
    arena_free(&states->arena);
    VECTOR_FREE(states->predictions);
    VECTOR_FREE(states->sets);
    VECTOR_FREE(states->pending);
    VECTOR_FREE(states->corners);
    VECTOR_FREE(states->advances);
    VECTOR_FREE(states->reductions);
    VECTOR_FREE(states->empties);
}
