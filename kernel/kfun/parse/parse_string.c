/*
 * The kfun parse_string. The files of this folder are its stages:
 *
 *   grammar, nfa        read the grammar
 *   dfa, states         its two automata, which grow as texts need them; `languages` caches them
 *   tokens, stacks      scan and parse a text into a `forest`
 *   derivation          parses faster, as long as one stack will do
 *   ranking             orders the readings of ambiguous phrases
 *   evaluation, pieces  call the rule functions and build the result
 *
 * All that a call allocates hangs on its Call, which one deferred cleanup puts away however the
 * call ends. The only LPC values that it holds are on the VM stack.
 */
#include "kernel/kfun/parse/evaluation.h"
#include "kernel/kfun/parse/languages.h"
#include "kernel/kfun/parse/stacks.h"
#include "kernel/special.h"
#include "vm/kfun.h"

#include <pthread.h>

enum {
    TICKS_PER_PARSE = 20
};

enum {
    MAX_REUSED_BYTES = 4 << 20 /* the vectors of a call that took more are freed */
};

typedef struct Call {
    Meter meter;
    Language *language;
    Tokens tokens;
    Forest forest;
    Derivation derivation;
    Stacks stacks;
    Evaluation evaluation;
} Call;

/* What an executor keeps between calls. */
typedef struct Kept {
    Languages languages;
    Call *spare;
    bool is_registered; /* to be freed when the thread ends */
} Kept;

static _Thread_local Kept kept;
static pthread_key_t kept_key;

static void free_call(Call *call)
{
    tokens_free(&call->tokens);
    forest_free(&call->forest);
    derivation_free(&call->derivation);
    stacks_free(&call->stacks);
    evaluation_free(&call->evaluation);
    free(call);
}

static void free_kept(void *data)
{
    Kept *ended = data;
    languages_free(&ended->languages);
    if (ended->spare != NULL) {
        free_call(ended->spare);
    }
}

__attribute__((constructor)) static void create_kept_key(void)
{
    pthread_key_create(&kept_key, free_kept);
}

static void end_call(void *data)
{
    Call *call = data;
    meter_close(&call->meter);
    if (call->language != NULL) {
        languages_release(&kept.languages, call->language);
        call->language = NULL;
    }
    if (kept.spare == NULL && call->meter.bytes <= MAX_REUSED_BYTES) {
        kept.spare = call;
    } else {
        free_call(call);
    }
}

static Call *begin_call(Vm *vm, size_t length)
{
    if (!kept.is_registered) {
        pthread_setspecific(kept_key, &kept);
        kept.is_registered = true;
    }
    Call *call = kept.spare ? kept.spare : memory_zeroed(1, sizeof *call);
    kept.spare = NULL;
    meter_open(&call->meter, vm, length);
    vm_defer(vm, end_call, call);
    return call;
}

static Value parse(Call *call, Value text, uint64_t alternatives)
{
    Language *language = call->language;
    Tokens *tokens = &call->tokens;
    forest_start(&call->forest, &call->meter, &language->grammar);
    if (!language->has_forked && !language->grammar.has_input_functions) {
        tokens_start(tokens, &call->meter, &language->grammar, &language->dfa, text);
        Verdict verdict = derivation_parse(&call->derivation, &language->states, tokens);
        if (verdict != VERDICT_UNDECIDED) {
            return verdict == VERDICT_PARSED
                       ? evaluation_follow(&call->evaluation, &call->forest, tokens,
                                           &call->derivation, alternatives)
                       : value_nil();
        }
        language->has_forked = true;
    }
    tokens_start(tokens, &call->meter, &language->grammar, &language->dfa, text);
    uint32_t phrase = stacks_parse(&call->stacks, &language->states, tokens, &call->forest);
    return phrase != NONE
               ? evaluation_run(&call->evaluation, &call->forest, tokens, phrase, alternatives)
               : value_nil();
}

KFUN(parse_string, "mixed *parse_string(string grammar, string text, varargs int alternatives)",
     "Parses the text by a context-free grammar. Returns its tokens, as changed by the functions "
     "that the rules name, or nil if it does not parse. Where it is ambiguous, up to "
     "`alternatives` further readings are kept. See [parse_string](parse_string.md).\n\n"
     "    parse_string(\"n = /[0-9]+/ Sum: n '+' n\", \"1+23\") => ({ \"1\", \"+\", \"23\" })\n"
     "    parse_string(\"n = /[0-9]+/ Sum: n '+' n\", \"1+\") => nil\n")
{
    int64_t alternatives = count > 2 ? args[2].integer : 0;
    if (alternatives < 0) {
        kfun_bad_argument(vm, "parse_string", 3);
    }
    if (special_is(vm, vm_self(vm))) {
        vm_error(vm, "parse_string() from special purpose object");
    }

    Call *call = begin_call(vm, (size_t)args[0].string->length + args[1].string->length);
    languages_acquire(&kept.languages, &call->meter, args[0].string, &call->language);
    vm_charge(vm, TICKS_PER_PARSE); /* not before: on DGD a malformed grammar costs nothing */
    Value result = parse(call, args[1], (uint64_t)alternatives);
    meter_settle(&call->meter);
    vm_finish_deferred(vm);
    return result;
}
