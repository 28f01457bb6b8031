/*
 * A generalised LR parser. The stacks form a graph, with one level for each token and at most one
 * node for each state in a level. An edge leads from a node to one below it on some stack, and
 * carries the phrase between them. Lookahead leaves an LR(1) grammar with a single stack, and so
 * with linear time; sharing keeps any other polynomial.
 *
 * Only an edge that spans tokens starts reductions (see states.h). It leaves the level, so the rest
 * of a reduction's path lies in finished levels, and nothing has to be reduced a second time.
 */
#include "kernel/kfun/parse/stacks.h"

typedef struct StackNode {
    State *state;
    uint32_t level;
    uint32_t edges;     /* those that lead down from it, linked by `next` */
    uint32_t latest_in; /* the latest nonterminal's edge that leads to it */
    float stack_count;  /* of stacks that end in it; kept only for `<` functions */
} StackNode;

typedef struct StackEdge {
    uint32_t upper, lower;
    uint32_t phrase;
    uint32_t next;
    uint32_t previous_in;
} StackEdge;

/* The node of this level for a state, made if there is none. */
static inline uint32_t node_for(Stacks *stacks, State *state)
{
    uint32_t node = state->latest_node;
    if (node < stacks->first_node || node >= stacks->nodes.count ||
        stacks->nodes.items[node].state != state) {
        node = state->latest_node = (uint32_t)stacks->nodes.count;
        *METERED_ADD(stacks->meter, stacks->nodes) =
            (StackNode){state, stacks->level, NONE, NONE, 0};
    }
    return node;
}

static inline StackEdge *push(Stacks *stacks, uint32_t lower, State *state, uint32_t phrase)
{
    uint32_t upper = node_for(stacks, state);
    StackEdge *edge = METERED_ADD(stacks->meter, stacks->edges);
    *edge = (StackEdge){upper, lower, phrase, stacks->nodes.items[upper].edges, NONE};
    stacks->nodes.items[upper].edges = (uint32_t)stacks->edges.count - 1;
    return edge;
}

static inline State *state_after(Stacks *stacks, uint32_t node, uint32_t symbol)
{
    return states_after(stacks->states, stacks->meter, stacks->nodes.items[node].state, symbol);
}

/* The phrase for a nonterminal from a node of an earlier level to here, pushed if it is new. */
static inline uint32_t phrase_above(Stacks *stacks, uint32_t lower, uint32_t symbol)
{
    State *state = state_after(stacks, lower, symbol);
    uint32_t latest = stacks->nodes.items[lower].latest_in;
    uint32_t upper = node_for(stacks, state);
    if (stacks->nodes.items[upper].edges != NONE) {
        for (uint32_t in = latest; in != NONE && in >= stacks->first_edge;
             in = stacks->edges.items[in].previous_in) {
            if (stacks->edges.items[in].upper == upper) {
                return stacks->edges.items[in].phrase;
            }
            meter_steps(stacks->meter, 1);
        }
    }
    uint32_t phrase =
        forest_add_phrase(stacks->forest, symbol, stacks->nodes.items[lower].level, stacks->level);
    push(stacks, lower, state, phrase)->previous_in = latest;
    stacks->nodes.items[lower].latest_in = (uint32_t)stacks->edges.count - 1;
    return phrase;
}

/* Reduces along each path down from an edge. path[i] is the edge of the rule's symbol i. */
static void reduce(Stacks *stacks, uint32_t top, const Reduction *reduction)
{
    uint32_t symbol = stacks->states->grammar->rules.items[reduction->rule].symbol;
    uint32_t last = reduction->length - 1;
    VECTOR_RESERVE(stacks->path, reduction->length);
    uint32_t *path = stacks->path.items;
    path[last] = top;
    for (uint32_t at = last;;) {
        for (; at > 0; at--) {
            path[at - 1] = stacks->nodes.items[stacks->edges.items[path[at]].lower].edges;
        }
        meter_tick(stacks->meter);
        uint32_t phrase = phrase_above(stacks, stacks->edges.items[path[0]].lower, symbol);
        uint32_t *children =
            forest_add_reading(stacks->forest, phrase, reduction->rule, reduction->length);
        const StackEdge *edges = stacks->edges.items;
        for (uint32_t i = 0; i <= last; i++) {
            children[i] = edges[path[i]].phrase;
        }
        while (at < last && edges[path[at]].next == NONE) {
            at++;
        }
        if (at == last) {
            return;
        }
        path[at] = edges[path[at]].next;
    }
}

/* Completes the level with all that can lead on to a token. New edges and nodes join the queue. */
static void reduce_before(Stacks *stacks, uint32_t token)
{
    const GrammarSymbol *symbols = stacks->states->grammar->symbols.items;
    uint32_t bit = symbols[token].token_bit;
    size_t steps = 0;
    for (uint32_t edge = stacks->first_edge; edge < stacks->edges.count; edge++) {
        const State *state = stacks->nodes.items[stacks->edges.items[edge].upper].state;
        for (uint32_t i = 0; i < state->reduction_count; i++) {
            if (bits_have(state->reductions[i].lookahead, bit)) {
                reduce(stacks, edge, &state->reductions[i]);
            }
        }
        steps += state->reduction_count;
    }
    for (uint32_t node = stacks->first_node; node < stacks->nodes.count; node++) {
        const State *state = stacks->nodes.items[node].state;
        for (uint32_t i = 0; i < state->empty_count; i++) {
            uint32_t symbol = state->empties[i].symbol;
            if (bits_have(state->empties[i].lookahead, bit)) {
                meter_tick(stacks->meter);
                push(stacks, node, state_after(stacks, node, symbol), symbols[symbol].empty);
            }
        }
        steps += state->empty_count;
    }
    meter_steps(stacks->meter, steps);
}

/* Starts the next level. False if no stack takes the token. */
static bool shift(Stacks *stacks, uint32_t token)
{
    uint32_t phrase = forest_add_phrase(stacks->forest, token, stacks->level, stacks->level + 1);
    uint32_t node = stacks->first_node;
    stacks->first_node = (uint32_t)stacks->nodes.count;
    stacks->first_edge = (uint32_t)stacks->edges.count;
    stacks->level++;
    for (; node < stacks->first_node; node++) {
        State *state = state_after(stacks, node, token);
        if (state != NULL) {
            meter_tick(stacks->meter);
            push(stacks, node, state, phrase);
        }
    }
    return stacks->nodes.count > stacks->first_node;
}

/* Empty phrases link the nodes of a level, in a cycle if there is no end to its stacks. */
static void count_stacks(Stacks *stacks)
{
    StackNode *nodes = stacks->nodes.items;
    const StackEdge *edges = stacks->edges.items;
    bool changed = true;
    for (size_t round = stacks->first_node; changed && round < stacks->nodes.count; round++) {
        changed = false;
        for (size_t node = stacks->first_node; node < stacks->nodes.count; node++) {
            float count = node == 0 ? 1 : 0;
            for (uint32_t edge = nodes[node].edges; edge != NONE; edge = edges[edge].next) {
                count += nodes[edges[edge].lower].stack_count;
            }
            changed |= count != nodes[node].stack_count;
            nodes[node].stack_count = count;
        }
        meter_steps(stacks->meter, stacks->edges.count - stacks->first_edge);
    }
}

/* Forgets the reductions of this level, which had the given size before them. */
static void undo_reductions(Stacks *stacks, size_t node_count, size_t edge_count)
{
    for (size_t edge = edge_count; edge < stacks->edges.count; edge++) {
        stacks->nodes.items[stacks->edges.items[edge].lower].latest_in = NONE;
    }
    stacks->nodes.count = node_count;
    stacks->edges.count = edge_count;
}

/*
 * The `<` function that is due after a shift, or NULL. DGD's test is that one rule with such a
 * function ends here, as many times as there are stacks that took the token. The next token is not
 * known yet, so this reduces only towards such rules, and takes that back.
 */
static const String *input_function_due(Stacks *stacks)
{
    Forest *forest = stacks->forest;
    const Forest before = *forest;
    size_t shifted_nodes = stacks->nodes.count;
    size_t shifted_edges = stacks->edges.count;
    reduce_before(stacks, SYMBOL_INPUT);
    count_stacks(stacks);

    const String *function = NULL;
    bool is_one_function = true;
    float shifted = 0;
    float matched = 0;
    for (size_t number = stacks->first_node; number < stacks->nodes.count; number++) {
        const StackNode *node = &stacks->nodes.items[number];
        shifted += number < shifted_nodes ? node->stack_count : 0;
        if (node->state->input_rule_count > 0) {
            const Rule *rule = &forest->grammar->rules.items[node->state->input_rule];
            is_one_function &= node->state->input_rule_count == 1 &&
                               (function == NULL || function == rule->input_function);
            function = rule->input_function;
            matched += node->stack_count;
        }
    }

    undo_reductions(stacks, shifted_nodes, shifted_edges);
    forest->phrases.count = before.phrases.count;
    forest->readings.count = before.readings.count;
    forest->children.count = before.children.count;
    return is_one_function && matched == shifted ? function : NULL;
}

static uint32_t whole_phrase(Stacks *stacks)
{
    const State *accepting = state_after(stacks, 0, stacks->states->grammar->rules.items[0].symbol);
    for (size_t node = stacks->first_node; node < stacks->nodes.count; node++) {
        if (stacks->nodes.items[node].state == accepting) {
            return stacks->edges.items[stacks->nodes.items[node].edges].phrase;
        }
    }
    return NONE;
}

uint32_t stacks_parse(Stacks *stacks, States *states, Tokens *tokens, Forest *forest)
{
    stacks->meter = forest->meter;
    stacks->states = states;
    stacks->forest = forest;
    stacks->nodes.count = stacks->edges.count = 0;
    stacks->level = stacks->first_node = stacks->first_edge = 0;
    node_for(stacks, states->start);

    bool has_input_functions = states->grammar->has_input_functions;
    for (;;) {
        uint32_t token = tokens_next(tokens);
        reduce_before(stacks, token);
        if (token == SYMBOL_END) {
            return whole_phrase(stacks);
        }
        if (has_input_functions) {
            count_stacks(stacks);
        }
        if (!shift(stacks, token)) {
            return NONE;
        }
        const String *function = has_input_functions ? input_function_due(stacks) : NULL;
        if (function != NULL && !tokens_replace_unread(tokens, function)) {
            return NONE;
        }
    }
}

void stacks_free(Stacks *stacks)
{
    VECTOR_FREE(stacks->nodes);
    VECTOR_FREE(stacks->edges);
    VECTOR_FREE(stacks->path);
}
