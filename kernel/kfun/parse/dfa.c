/* The subset construction, one move at a time. */
#include "kernel/kfun/parse/dfa.h"

static int compare_nodes(const void *left, const void *right)
{
    uint32_t first = *(const uint32_t *)left;
    uint32_t second = *(const uint32_t *)right;
    return (first > second) - (first < second);
}

/* Follows the pending nodes through forks, to those that read a byte or end a token. */
static void follow_forks(Dfa *dfa, Meter *meter)
{
    size_t steps = 0;
    dfa->search++;
    dfa->reached.count = 0;
    for (; dfa->pending.count > 0; steps++) {
        uint32_t number = dfa->pending.items[--dfa->pending.count];
        if (number == NONE || dfa->marks[number] == dfa->search) {
            continue;
        }
        dfa->marks[number] = dfa->search;
        const NfaNode *node = &dfa->nfa->nodes.items[number];
        if (node->kind == NFA_FORK) {
            *VECTOR_ADD(dfa->pending) = node->operand;
            *VECTOR_ADD(dfa->pending) = node->next;
        } else {
            *VECTOR_ADD(dfa->reached) = number;
        }
    }
    qsort(dfa->reached.items, dfa->reached.count, sizeof(uint32_t), compare_nodes);
    meter_steps(meter, steps);
}

static uint32_t token_reached(const Dfa *dfa)
{
    uint32_t token = NONE;
    VECTOR_EACH (number, dfa->reached) {
        const NfaNode *node = &dfa->nfa->nodes.items[*number];
        if (node->kind == NFA_QUOTED || (node->kind == NFA_REGEXP && token == NONE)) {
            token = node->operand;
        }
    }
    return token;
}

static uint32_t state_of_pending(Dfa *dfa, Meter *meter)
{
    follow_forks(dfa, meter);
    uint32_t nodes = catalog_add(&dfa->node_sets, meter, dfa->reached.items,
                                 dfa->reached.count * sizeof(uint32_t));
    uint32_t state = DFA_START + nodes * dfa->row_size;
    if (state == dfa->table.count) {
        VECTOR_RESERVE(dfa->table, dfa->row_size);
        uint32_t *row = memset(&dfa->table.items[state], 0, dfa->row_size * sizeof *row);
        row[DFA_TOKEN] = token_reached(dfa);
        row[DFA_NODES] = nodes;
        dfa->table.count += dfa->row_size;
        meter_bytes(meter, dfa->row_size * sizeof *row);
    }
    return state;
}

void dfa_init(Dfa *dfa, Meter *meter, const Nfa *nfa)
{
    dfa->nfa = nfa;
    uint16_t column = DFA_MOVES;
    for (uint32_t byte = 0; byte < BYTE_VALUES; byte++) {
        column += byte > 0 && bits_have(nfa->class_starts.words, byte);
        dfa->columns[byte] = column;
    }
    dfa->row_size = column + 1U;
    meter_bytes(meter, nfa->nodes.count * sizeof *dfa->marks);
    dfa->marks = memory_zeroed(nfa->nodes.count, sizeof *dfa->marks);
    while (dfa->table.count < DFA_START) {
        *VECTOR_ADD(dfa->table) = NONE;
    }
    VECTOR_RESERVE(dfa->reached, 1);
    VECTOR_EACH (start, nfa->starts) {
        *VECTOR_ADD(dfa->pending) = *start;
    }
    state_of_pending(dfa, meter);
}

uint32_t dfa_add_move(Dfa *dfa, Meter *meter, uint32_t state, uint8_t byte)
{
    const CatalogEntry *set = &dfa->node_sets.entries.items[dfa->table.items[state + DFA_NODES]];
    const uint32_t *numbers = set->key;
    size_t count = set->size / sizeof *numbers;
    meter_steps(meter, count);
    for (size_t i = 0; i < count; i++) {
        const NfaNode *node = &dfa->nfa->nodes.items[numbers[i]];
        if (nfa_reads(dfa->nfa, node, byte)) {
            *VECTOR_ADD(dfa->pending) = node->next;
        }
    }
    uint32_t next = dfa->pending.count > 0 ? state_of_pending(dfa, meter) : DFA_DEAD;
    dfa->table.items[state + dfa->columns[byte]] = next;
    return next;
}

size_t dfa_bytes(const Dfa *dfa)
{
    return VECTOR_BYTES(dfa->table) + catalog_bytes(&dfa->node_sets) + VECTOR_BYTES(dfa->pending) +
           VECTOR_BYTES(dfa->reached) + dfa->nfa->nodes.count * sizeof *dfa->marks;
}

void dfa_free(Dfa *dfa)
{
    VECTOR_FREE(dfa->table);
    catalog_free(&dfa->node_sets);
    VECTOR_FREE(dfa->pending);
    VECTOR_FREE(dfa->reached);
    free(dfa->marks);
}
