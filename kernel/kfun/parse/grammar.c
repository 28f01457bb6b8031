/*
 * Reads the text of a grammar.
 *
 * Nothing but the next rule ends a rule, so a name counts as one word with the `=` or `:` after it.
 * The error messages and their rule numbers are DGD's: what follows a production is taken for the
 * start of the next rule.
 */
#include "kernel/kfun/parse/grammar.h"

typedef enum WordKind {
    WORD_END,
    WORD_NAME,
    WORD_TOKEN_HEAD, /* name = */
    WORD_RULE_HEAD,  /* name : */
    WORD_QUOTED,     /* its name is in grammar->quoted */
    WORD_SLASH,
    WORD_QUESTION,
    WORD_LESS,
    WORD_BAD_QUOTED,
    WORD_BAD,
} WordKind;

typedef struct Reader {
    Grammar *grammar;
    Meter *meter;
    const char *at, *end;
    WordKind word; /* the one just before `at` */
    const char *name;
    size_t name_length;
    uint32_t rule_number; /* counts both kinds, from 1 */
    bool has_token_rule;
} Reader;

static _Noreturn void fail(const Reader *reader, const char *problem)
{
    vm_error(reader->meter->vm, "Rule %u%s", reader->rule_number, problem);
}

static bool take(Reader *reader, char character)
{
    bool found = reader->at < reader->end && *reader->at == character;
    reader->at += found;
    return found;
}

static void skip_space(Reader *reader)
{
    while (take(reader, ' ') || take(reader, '\t') || take(reader, '\n')) {
    }
}

static bool starts_name(char character)
{
    return (character >= 'a' && character <= 'z') || (character >= 'A' && character <= 'Z') ||
           character == '_';
}

static WordKind read_name(Reader *reader)
{
    reader->name = reader->at;
    while (reader->at < reader->end &&
           (starts_name(*reader->at) || (*reader->at >= '0' && *reader->at <= '9'))) {
        reader->at++;
    }
    reader->name_length = (size_t)(reader->at - reader->name);
    skip_space(reader);
    if (take(reader, '=')) {
        return WORD_TOKEN_HEAD;
    }
    return take(reader, ':') ? WORD_RULE_HEAD : WORD_NAME;
}

static WordKind read_quoted(Reader *reader)
{
    Buffer *quoted = &reader->grammar->quoted;
    quoted->count = 0;
    *VECTOR_ADD(*quoted) = '\'';
    while (!take(reader, '\'')) {
        take(reader, '\\');
        if (reader->at == reader->end) {
            return WORD_BAD_QUOTED;
        }
        *VECTOR_ADD(*quoted) = *reader->at++;
    }
    reader->name = quoted->items;
    reader->name_length = quoted->count;
    return quoted->count > 1 ? WORD_QUOTED : WORD_BAD_QUOTED;
}

static WordKind read_word(Reader *reader)
{
    skip_space(reader);
    if (reader->at == reader->end) {
        return WORD_END;
    }
    if (starts_name(*reader->at)) {
        return read_name(reader);
    }
    switch (*reader->at++) {
    case '\'':
        return read_quoted(reader);
    case '/':
        return WORD_SLASH;
    case '?':
        return WORD_QUESTION;
    case '<':
        return WORD_LESS;
    default:
        return WORD_BAD;
    }
}

static void advance(Reader *reader)
{
    reader->word = read_word(reader);
}

static bool name_is(const Reader *reader, const char *name)
{
    return reader->name_length == strlen(name) && memcmp(reader->name, name, strlen(name)) == 0;
}

static uint32_t symbol_named(Reader *reader, const char *name, size_t length)
{
    Grammar *grammar = reader->grammar;
    uint32_t symbol = catalog_add(&grammar->names, reader->meter, name, length);
    if (symbol == grammar->symbols.count) {
        *METERED_ADD(reader->meter, grammar->symbols) = (GrammarSymbol){NONE, NONE, NONE, NONE};
    }
    return symbol;
}

/* False if it was one already. */
static bool make_token(Grammar *grammar, uint32_t symbol)
{
    if (grammar_is_token(grammar, symbol)) {
        return false;
    }
    grammar->symbols.items[symbol].token_bit = grammar->token_count++;
    return true;
}

static void read_regexp(Reader *reader, uint32_t token)
{
    reader->at =
        nfa_add_regexp(&reader->grammar->nfa, reader->meter, reader->at, reader->end, token);
    if (reader->at == NULL) {
        fail(reader, ": malformed regular expression");
    }
}

static void read_token_rule(Reader *reader)
{
    Grammar *grammar = reader->grammar;
    uint32_t token = symbol_named(reader, reader->name, reader->name_length);
    if (grammar->symbols.items[token].last_rule != NONE) {
        fail(reader, " previously defined as production rule");
    }
    make_token(grammar, token);
    if (name_is(reader, "whitespace")) {
        grammar->whitespace = token;
    }
    advance(reader);
    if (reader->word == WORD_SLASH) {
        read_regexp(reader, token);
    } else if (reader->word != WORD_NAME || !name_is(reader, "nomatch")) {
        fail(reader, ": regular expression expected");
    } else if (grammar->nomatch != NONE) {
        fail(reader, ": extra nomatch rule");
    } else {
        grammar->nomatch = token;
    }
    reader->has_token_rule = true;
    advance(reader);
}

static Rule *begin_rule(Reader *reader, uint32_t symbol)
{
    Grammar *grammar = reader->grammar;
    uint32_t number = (uint32_t)grammar->rules.count;
    uint32_t previous = grammar->symbols.items[symbol].last_rule;
    Rule *rule = METERED_ADD(reader->meter, grammar->rules);
    *rule = (Rule){.symbol = symbol,
                   .body = (uint32_t)grammar->items.count,
                   .previous = previous,
                   .first = previous == NONE ? number : grammar->rules.items[previous].first};
    grammar->symbols.items[symbol].last_rule = number;
    return rule;
}

/* Adds a symbol to the latest rule, or ends that with NONE. */
static void add_item(Reader *reader, uint32_t symbol)
{
    Grammar *grammar = reader->grammar;
    Item *item = METERED_ADD(reader->meter, grammar->items);
    *item = (Item){symbol, (uint32_t)grammar->rules.count - 1, NONE, symbol == NONE};
    if (symbol != NONE) {
        item->previous_use = grammar->symbols.items[symbol].last_use;
        grammar->symbols.items[symbol].last_use = (uint32_t)grammar->items.count - 1;
        VECTOR_LAST(grammar->rules).length++;
        VECTOR_LAST(grammar->rules).solid++;
    }
}

/* The name after a mark, if the mark is there. It is not interned, since those are never freed. */
static const String *read_function(Reader *reader, WordKind mark)
{
    if (reader->word != mark) {
        return NULL;
    }
    advance(reader);
    if (reader->word != WORD_NAME) {
        fail(reader, ": function name expected");
    }
    meter_bytes(reader->meter, sizeof(String) + reader->name_length);
    Arena *arena = &reader->grammar->function_names;
    String *name = arena_alloc(arena, sizeof *name);
    name->space = SPACE_LENT;
    name->length = (uint32_t)reader->name_length;
    name->text = arena_text(arena, reader->name, reader->name_length);
    advance(reader);
    return name;
}

static void read_production(Reader *reader)
{
    Grammar *grammar = reader->grammar;
    uint32_t head = symbol_named(reader, reader->name, reader->name_length);
    if (grammar_is_token(grammar, head)) {
        fail(reader, " previously defined as token rule");
    }
    Rule *rule = begin_rule(reader, head);
    for (advance(reader); reader->word == WORD_NAME || reader->word == WORD_QUOTED;
         advance(reader)) {
        uint32_t symbol = symbol_named(reader, reader->name, reader->name_length);
        if (reader->word == WORD_QUOTED && make_token(grammar, symbol)) {
            nfa_add_quoted(&grammar->nfa, reader->meter, reader->name + 1, reader->name_length - 1,
                           symbol);
        }
        add_item(reader, symbol);
    }
    add_item(reader, NONE);
    rule->input_function = read_function(reader, WORD_LESS);
    rule->function = read_function(reader, WORD_QUESTION);
    grammar->has_input_functions |= rule->input_function != NULL;
}

static void read_rule(Reader *reader)
{
    switch (reader->word) {
    case WORD_TOKEN_HEAD:
        read_token_rule(reader);
        return;
    case WORD_RULE_HEAD:
        read_production(reader);
        return;
    case WORD_BAD:
        fail(reader, ": bad token");
    case WORD_BAD_QUOTED:
        fail(reader, ": malformed string constant");
    case WORD_SLASH:
        read_regexp(reader, NONE);
        break;
    default:
        break;
    }
    fail(reader, ": unexpected token");
}

static void check_complete(const Reader *reader)
{
    const Grammar *grammar = reader->grammar;
    Vm *vm = reader->meter->vm;
    for (uint32_t symbol = (uint32_t)grammar->symbols.count; symbol-- > BUILT_IN_SYMBOLS;) {
        if (!grammar_is_token(grammar, symbol) &&
            grammar->symbols.items[symbol].last_rule == NONE) {
            const CatalogEntry *name = &grammar->names.entries.items[symbol];
            vm_error(vm, "Undefined symbol %.*s", (int)name->size, (const char *)name->key);
        }
    }
    if (!reader->has_token_rule) {
        vm_error(vm, "No tokens");
    }
    if (grammar->rules.count == 0) {
        vm_error(vm, "No starting rule");
    }
}

/* A rule can be empty once all of its symbols can; `empty_rules` serves as the work list. */
static void find_empty_rules(Grammar *grammar, Meter *meter)
{
    Item *items = grammar->items.items;
    for (uint32_t rule = 0; rule < grammar->rules.count; rule++) {
        if (grammar->rules.items[rule].length == 0) {
            *METERED_ADD(meter, grammar->empty_rules) = rule;
        }
    }
    for (size_t i = 0; i < grammar->empty_rules.count; i++) {
        const Rule *rule = &grammar->rules.items[grammar->empty_rules.items[i]];
        GrammarSymbol *symbol = &grammar->symbols.items[rule->symbol];
        if (symbol->empty != NONE) {
            continue;
        }
        symbol->empty = grammar->empty_count++;
        for (uint32_t use = symbol->last_use; use != NONE; use = items[use].previous_use) {
            if (--grammar->rules.items[items[use].rule].solid == 0) {
                *METERED_ADD(meter, grammar->empty_rules) = items[use].rule;
            }
        }
    }
    for (size_t i = grammar->items.count; i-- > 0;) {
        if (items[i].symbol != NONE && grammar->symbols.items[items[i].symbol].empty != NONE) {
            items[i].may_end = items[i + 1].may_end;
        }
    }
}

void grammar_read(Grammar *grammar, Meter *meter, const char *text, size_t length)
{
    Reader reader = {.grammar = grammar, .meter = meter, .at = text, .end = text + length};
    meter_steps(meter, length);
    grammar->whitespace = grammar->nomatch = NONE;
    for (int symbol = 0; symbol < BUILT_IN_SYMBOLS; symbol++) {
        char unspeakable = (char)symbol;
        symbol_named(&reader, &unspeakable, 1);
    }
    make_token(grammar, SYMBOL_END);
    make_token(grammar, SYMBOL_INPUT);

    for (advance(&reader); reader.word != WORD_END;) {
        reader.rule_number++;
        read_rule(&reader);
    }
    check_complete(&reader);

    begin_rule(&reader, SYMBOL_TOP);
    add_item(&reader, grammar->rules.items[0].symbol);
    add_item(&reader, NONE);
    find_empty_rules(grammar, meter);
}

size_t grammar_bytes(const Grammar *grammar)
{
    return catalog_bytes(&grammar->names) + VECTOR_BYTES(grammar->symbols) +
           VECTOR_BYTES(grammar->rules) + VECTOR_BYTES(grammar->items) +
           VECTOR_BYTES(grammar->empty_rules) + nfa_bytes(&grammar->nfa) +
           grammar->function_names.size + VECTOR_BYTES(grammar->quoted);
}

void grammar_free(Grammar *grammar)
{
    catalog_free(&grammar->names);
    VECTOR_FREE(grammar->symbols);
    VECTOR_FREE(grammar->rules);
    VECTOR_FREE(grammar->items);
    VECTOR_FREE(grammar->empty_rules);
    nfa_free(&grammar->nfa);
    arena_free(&grammar->function_names);
    VECTOR_FREE(grammar->quoted);
}
