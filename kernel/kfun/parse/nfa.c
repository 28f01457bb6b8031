/*
 * Thompson's construction, in one pass over an expression. Open parentheses wait on a stack of
 * groups, so nesting takes no C stack.
 */
#include "kernel/kfun/parse/nfa.h"

/* A part of the automaton that is left through the `next` of its last node, not yet set. */
typedef struct Fragment {
    uint32_t first, last;
} Fragment;

/* What has been read since an opening parenthesis. Either fragment may be missing. */
typedef struct NfaGroup {
    Fragment choices;  /* up to the latest bar */
    Fragment sequence; /* after it */
} NfaGroup;

static const Fragment MISSING = {NONE, NONE};

static uint32_t add_node(Nfa *nfa, Meter *meter, NfaKind kind, uint32_t operand, uint32_t next)
{
    *METERED_ADD(meter, nfa->nodes) = (NfaNode){kind, operand, next};
    return (uint32_t)nfa->nodes.count - 1;
}

static Fragment single(Nfa *nfa, Meter *meter, NfaKind kind, uint32_t operand)
{
    uint32_t node = add_node(nfa, meter, kind, operand, NONE);
    return (Fragment){node, node};
}

static Fragment one_byte(Nfa *nfa, Meter *meter, uint8_t byte)
{
    bits_add(nfa->class_starts.words, byte);
    bits_add(nfa->class_starts.words, (byte + 1U) % BYTE_VALUES);
    return single(nfa, meter, NFA_BYTE, byte);
}

static Fragment one_of(Nfa *nfa, Meter *meter, ByteSet set, bool negated)
{
    uint64_t carry = 0;
    for (size_t i = 0; i < COUNT_OF(set.words); i++) {
        uint64_t word = set.words[i];
        nfa->class_starts.words[i] |= word ^ (word << 1 | carry);
        carry = word >> (WORD_BITS - 1);
        set.words[i] = negated ? ~word : word;
    }
    *METERED_ADD(meter, nfa->sets) = set;
    return single(nfa, meter, NFA_SET, (uint32_t)nfa->sets.count - 1);
}

static Fragment concatenate(Nfa *nfa, Fragment left, Fragment right)
{
    if (left.first == NONE) {
        return right;
    }
    nfa->nodes.items[left.last].next = right.first;
    return (Fragment){left.first, right.last};
}

static Fragment either(Nfa *nfa, Meter *meter, Fragment left, Fragment right)
{
    if (left.first == NONE) {
        return right;
    }
    Fragment join = single(nfa, meter, NFA_FORK, NONE);
    concatenate(nfa, left, join);
    concatenate(nfa, right, join);
    return (Fragment){add_node(nfa, meter, NFA_FORK, left.first, right.first), join.last};
}

static bool is_repeat(char character)
{
    return character == '*' || character == '+' || character == '?';
}

static Fragment repeat(Nfa *nfa, Meter *meter, Fragment body, char how)
{
    if (how == '?') {
        return either(nfa, meter, body, single(nfa, meter, NFA_FORK, NONE));
    }
    Fragment again = single(nfa, meter, NFA_FORK, body.first);
    Fragment once = concatenate(nfa, body, again);
    return how == '+' ? once : again;
}

/* Reads a set from after its `[`. As in DGD, a backslash does not quote the end of a range. */
static const char *read_set(Nfa *nfa, Meter *meter, const char *at, const char *end, Fragment *atom)
{
    ByteSet set = {0};
    bool negated = at < end && *at == '^';
    at += negated;
    if (at < end && *at == ']') {
        return NULL;
    }
    while (at < end && *at != ']') {
        if (*at == '\\' && ++at == end) {
            return NULL;
        }
        uint8_t low = (uint8_t)*at++;
        uint8_t high = low;
        if (end - at >= 2 && at[0] == '-' && at[1] != ']') {
            high = (uint8_t)at[1];
            at += 2;
        }
        if (high < low) {
            return NULL;
        }
        for (uint32_t byte = low; byte <= high; byte++) {
            bits_add(set.words, byte);
        }
    }
    if (at == end) {
        return NULL;
    }
    *atom = one_of(nfa, meter, set, negated);
    return at + 1;
}

/* Reads what matches one byte. */
static const char *read_atom(Nfa *nfa, Meter *meter, const char *at, const char *end,
                             Fragment *atom)
{
    if (*at == '[') {
        return read_set(nfa, meter, at + 1, end, atom);
    }
    if (*at == '.') {
        *atom = one_of(nfa, meter, (ByteSet){0}, true);
        return at + 1;
    }
    if (is_repeat(*at) || (*at == '\\' && ++at == end)) {
        return NULL;
    }
    *atom = one_byte(nfa, meter, (uint8_t)*at);
    return at + 1;
}

/* At a bar or the end of the innermost group. False if nothing stands before it. */
static bool end_choice(Nfa *nfa, Meter *meter)
{
    NfaGroup *group = &VECTOR_LAST(nfa->groups);
    if (group->sequence.first == NONE) {
        return false;
    }
    *group = (NfaGroup){either(nfa, meter, group->choices, group->sequence), MISSING};
    return true;
}

static void add_pattern(Nfa *nfa, Meter *meter, Fragment pattern, NfaKind kind, uint32_t token)
{
    concatenate(nfa, pattern, single(nfa, meter, kind, token));
    *METERED_ADD(meter, nfa->starts) = pattern.first;
}

const char *nfa_add_regexp(Nfa *nfa, Meter *meter, const char *text, const char *end,
                           uint32_t token)
{
    nfa->groups.count = 0;
    *METERED_PUSH(meter, nfa->groups) = (NfaGroup){MISSING, MISSING};
    const char *at = text;
    while (at < end && *at != '/') {
        Fragment atom = MISSING;
        if (*at == '(') {
            *METERED_PUSH(meter, nfa->groups) = (NfaGroup){MISSING, MISSING};
            at++;
            continue;
        }
        if (*at == '|') {
            if (!end_choice(nfa, meter)) {
                return NULL;
            }
            at++;
            continue;
        }
        if (*at != ')') {
            at = read_atom(nfa, meter, at, end, &atom);
        } else if (nfa->groups.count > 1 && end_choice(nfa, meter)) {
            atom = nfa->groups.items[--nfa->groups.count].choices;
            at++;
        }
        if (atom.first == NONE || at == NULL) {
            return NULL;
        }
        if (at < end && is_repeat(*at)) {
            atom = repeat(nfa, meter, atom, *at++);
        }
        NfaGroup *group = &VECTOR_LAST(nfa->groups);
        group->sequence = concatenate(nfa, group->sequence, atom);
    }
    if (at == end || nfa->groups.count > 1 || !end_choice(nfa, meter)) {
        return NULL;
    }
    add_pattern(nfa, meter, nfa->groups.items[0].choices, NFA_REGEXP, token);
    return at + 1;
}

void nfa_add_quoted(Nfa *nfa, Meter *meter, const char *text, size_t length, uint32_t token)
{
    Fragment pattern = MISSING;
    for (size_t i = 0; i < length; i++) {
        pattern = concatenate(nfa, pattern, one_byte(nfa, meter, (uint8_t)text[i]));
    }
    add_pattern(nfa, meter, pattern, NFA_QUOTED, token);
}

bool nfa_reads(const Nfa *nfa, const NfaNode *node, uint8_t byte)
{
    if (node->kind == NFA_SET) {
        return bits_have(nfa->sets.items[node->operand].words, byte);
    }
    return node->kind == NFA_BYTE && node->operand == byte;
}

size_t nfa_bytes(const Nfa *nfa)
{
    return VECTOR_BYTES(nfa->nodes) + VECTOR_BYTES(nfa->sets) + VECTOR_BYTES(nfa->starts) +
           VECTOR_BYTES(nfa->groups);
}

void nfa_free(Nfa *nfa)
{
    VECTOR_FREE(nfa->nodes);
    VECTOR_FREE(nfa->sets);
    VECTOR_FREE(nfa->starts);
    VECTOR_FREE(nfa->groups);
}
