/*
 * The cache is a list, the latest first. A search compares lengths and then bytes, which is faster
 * than hashing a grammar that the caller has just put together.
 */
#include "kernel/kfun/parse/languages.h"

enum {
    BYTES_COMPARED_PER_STEP = 64
};

static void free_language(Language *language)
{
    states_free(&language->states);
    dfa_free(&language->dfa);
    grammar_free(&language->grammar);
    free(language->text);
    free(language);
}

/* Takes it out of the list, if it is there. */
static Language *take(Languages *languages, const String *grammar, size_t *steps)
{
    for (Language **link = &languages->latest; *link != NULL; link = &(*link)->next) {
        Language *language = *link;
        if (language->length != grammar->length) {
            continue;
        }
        *steps += grammar->length / BYTES_COMPARED_PER_STEP;
        if (memcmp(language->text, grammar->text, grammar->length) == 0) {
            *link = language->next;
            return language;
        }
    }
    return NULL;
}

void languages_acquire(Languages *languages, Meter *meter, const String *grammar, Language **held)
{
    size_t steps = 0;
    Language *language = take(languages, grammar, &steps);
    *held = language ? language : memory_zeroed(1, sizeof *language);
    if (language == NULL) {
        language = *held;
        language->length = grammar->length;
        language->text = memory_text(grammar->text, grammar->length);
        meter_bytes(meter, language->length);
        grammar_read(&language->grammar, meter, language->text, language->length);
        dfa_init(&language->dfa, meter, &language->grammar.nfa);
        states_init(&language->states, meter, &language->grammar);
        language->is_read = true;
        languages->count++;
    }
    language->users++;
    language->next = languages->latest;
    languages->latest = language;
    meter_steps(meter, steps);
}

/* Frees what does not fit beside the grammars that were used later, unless a call is using it. */
static void trim(Languages *languages)
{
    size_t count = 0;
    size_t bytes = 0;
    for (Language **link = &languages->latest; *link != NULL;) {
        Language *language = *link;
        if (language->users > 0 ||
            (count < MAX_CACHED_LANGUAGES && bytes + language->bytes <= MAX_CACHED_BYTES)) {
            count++;
            bytes += language->bytes;
            link = &language->next;
        } else {
            *link = language->next;
            free_language(language);
        }
    }
    languages->count = count;
    languages->bytes = bytes;
}

void languages_release(Languages *languages, Language *language)
{
    if (!language->is_read) {
        free_language(language);
        return;
    }
    size_t bytes = sizeof *language + language->length + grammar_bytes(&language->grammar) +
                   dfa_bytes(&language->dfa) + states_bytes(&language->states);
    languages->bytes += bytes - language->bytes;
    language->bytes = bytes;
    language->users--;
    if (languages->count > MAX_CACHED_LANGUAGES || languages->bytes > MAX_CACHED_BYTES) {
        trim(languages);
    }
}

void languages_free(Languages *languages)
{
    for (Language *language = languages->latest, *next; language != NULL; language = next) {
        next = language->next;
        free_language(language);
    }
    *languages = (Languages){0};
}
