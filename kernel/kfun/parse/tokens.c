/*
 * The scanner. Looking for the longest match can read far past the token that it settles for, and
 * do so again for each token. So it remembers the states in which it passed every 16th byte in
 * vain, and stops when it comes to one of them again, which makes the time linear (Reps, 1998).
 */
#include "kernel/kfun/parse/tokens.h"

enum {
    CHECKPOINT_SPACING = 16
};

typedef struct Checkpoint {
    uint32_t position, state;
} Checkpoint;

typedef struct Match {
    uint32_t token; /* NONE if none starts there */
    size_t end;
} Match;

void tokens_start(Tokens *tokens, Meter *meter, const Grammar *grammar, Dfa *dfa, Value text)
{
    tokens->meter = meter;
    tokens->grammar = grammar;
    tokens->dfa = dfa;
    tokens->text = vm_push(meter->vm, text);
    tokens->position = tokens->replaced.count = tokens->extents.count = 0;
    catalog_free(&tokens->dead_ends);
}

/* Runs the automaton on from `*from` until it dies or comes to `stop`. */
static Match run(Tokens *tokens, Checkpoint *from, size_t stop, Match match)
{
    Dfa *dfa = tokens->dfa;
    const uint8_t *bytes = (const uint8_t *)tokens->text->string->text;
    const uint32_t *table = dfa->table.items;
    uint32_t state = from->state;
    size_t at = from->position;
    while (at < stop) {
        uint32_t next = table[state + dfa->columns[bytes[at]]];
        if (UNLIKELY(next == DFA_UNKNOWN)) {
            next = dfa_add_move(dfa, tokens->meter, state, bytes[at]);
            table = dfa->table.items;
        }
        state = next;
        if (state == DFA_DEAD) {
            break;
        }
        at++;
        if (table[state + DFA_TOKEN] != NONE) {
            match = (Match){table[state + DFA_TOKEN], at};
        }
    }
    *from = (Checkpoint){(uint32_t)at, state};
    return match;
}

static Match longest_match(Tokens *tokens, size_t start)
{
    size_t length = tokens->text->string->length;
    Match match = {NONE, start};
    Checkpoint here = {(uint32_t)start, DFA_START};
    tokens->trail.count = 0;
    for (;;) {
        size_t stop = (here.position | (size_t)(CHECKPOINT_SPACING - 1)) + 1;
        match = run(tokens, &here, stop < length ? stop : length, match);
        if (here.state == DFA_DEAD || here.position == length) {
            break;
        }
        if (match.end < here.position) {
            if (catalog_find(&tokens->dead_ends, &here, sizeof here) != NONE) {
                break;
            }
            *METERED_PUSH(tokens->meter, tokens->trail) = here;
        }
    }
    while (tokens->trail.count > 0 && VECTOR_LAST(tokens->trail).position > match.end) {
        Checkpoint passed = tokens->trail.items[--tokens->trail.count];
        catalog_add(&tokens->dead_ends, tokens->meter, &passed, sizeof passed);
    }
    meter_steps(tokens->meter, here.position - start + 1);
    return match;
}

/* The text from `start`, where no token starts, to the next place where one does. */
static Match unmatched_run(Tokens *tokens, size_t start)
{
    if (tokens->grammar->nomatch == NONE) {
        vm_error(tokens->meter->vm, "Bad token at offset %zu", start);
    }
    size_t end = start + 1;
    while (end < tokens->text->string->length && longest_match(tokens, end).token == NONE) {
        end++;
    }
    return (Match){tokens->grammar->nomatch, end};
}

uint32_t tokens_next(Tokens *tokens)
{
    while (tokens->position < tokens->text->string->length) {
        size_t start = tokens->position;
        Match match = longest_match(tokens, start);
        if (match.token == NONE) {
            match = unmatched_run(tokens, start);
        }
        tokens->position = match.end;
        if (match.token != tokens->grammar->whitespace) {
            *METERED_ADD(tokens->meter, tokens->extents) =
                (Extent){(uint32_t)(tokens->replaced.count + start), (uint32_t)(match.end - start)};
            return match.token;
        }
    }
    return SYMBOL_END;
}

bool tokens_replace_unread(Tokens *tokens, const String *function)
{
    Vm *vm = tokens->meter->vm;
    const String *text = tokens->text->string;
    size_t read = tokens->position;
    meter_bytes(tokens->meter, read);
    buffer_append(&tokens->replaced, text->text, read);
    *tokens->text = value_string(string_slice(vm, text, read, text->length - read));
    tokens->position = 0;
    catalog_free(&tokens->dead_ends);

    Value result = vm_call_own(vm, function, *tokens->text);
    if (result.tag != TAG_STRING) {
        return false;
    }
    *tokens->text = result;
    return true;
}

Value tokens_string(const Tokens *tokens, uint32_t number)
{
    Vm *vm = tokens->meter->vm;
    Extent extent = tokens->extents.items[number];
    if (extent.start < tokens->replaced.count) {
        return value_string(string_new(vm, tokens->replaced.items + extent.start, extent.length));
    }
    size_t start = extent.start - tokens->replaced.count;
    return value_string(string_slice(vm, tokens->text->string, start, extent.length));
}

void tokens_free(Tokens *tokens)
{
    VECTOR_FREE(tokens->replaced);
    VECTOR_FREE(tokens->extents);
    catalog_free(&tokens->dead_ends);
    VECTOR_FREE(tokens->trail);
}
