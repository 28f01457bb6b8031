/*
 * Walks the forest depth first, from left to right, on a stack of its own.
 *
 * Two readings may have a phrase in common. DGD evaluates it once if the same phrases stand to the
 * left of it in both, and otherwise once for each, and functions can tell. So what is remembered is
 * the outcome of an occurrence: a phrase after another occurrence. Only below an ambiguous phrase
 * can one be met twice, so elsewhere nothing is remembered, and arrays are let go once they are
 * used.
 */
#include "kernel/kfun/parse/evaluation.h"

#include "kernel/kfun/parse/ranking.h"
#include "vm/array.h"

/* Tokens are no occurrences: `position` tells which of them stand between two. */
typedef struct Context {
    uint32_t occurrence; /* the nearest to the left, or NONE outside any ambiguous phrase */
    uint32_t position;
} Context;

typedef struct Occurrence {
    Context context;
    uint32_t phrase;
} Occurrence;

typedef struct Outcome {
    enum {
        OUTCOME_UNKNOWN,
        OUTCOME_REJECTED,
        OUTCOME_ACCEPTED,
    } state;
    Piece value;
} Outcome;

/* A phrase that is being evaluated. */
typedef struct Visit {
    uint32_t phrase;
    uint32_t occurrence; /* NONE if it is not remembered */
    uint32_t reading;    /* NONE after the last */
    uint32_t child;      /* the next of that reading */
    uint32_t base;       /* of its pieces: one for each survivor, then those of this reading */
    uint32_t survivors;
    uint32_t array_count; /* before the visit */
    bool is_ambiguous;
    Context first, next; /* of its first child, and of the next */
} Visit;

/* Where the values of a phrase begin. */
typedef struct Mark {
    uint32_t base, array_count;
} Mark;

static uint32_t number_occurrence(Evaluation *evaluation, Occurrence occurrence)
{
    Meter *meter = evaluation->forest->meter;
    uint32_t number = catalog_add(&evaluation->occurrences, meter, &occurrence, sizeof occurrence);
    if (number == evaluation->outcomes.count) {
        *METERED_ADD(meter, evaluation->outcomes) = (Outcome){OUTCOME_UNKNOWN, {0}};
    }
    return number;
}

static inline void begin_visit(Evaluation *evaluation, uint32_t number, Context context,
                               uint32_t occurrence)
{
    Forest *forest = evaluation->forest;
    const Phrase *phrase = &forest->phrases.items[number];
    bool is_ambiguous = forest_is_ambiguous(forest, phrase);
    if (is_ambiguous) {
        ranking_sort(forest, number);
        if (context.occurrence == NONE) {
            Occurrence fresh = {{NONE, (uint32_t)evaluation->outcomes.count}, number};
            context.occurrence = number_occurrence(evaluation, fresh);
        }
    }
    meter_tick(forest->meter);
    *METERED_PUSH(forest->meter, evaluation->visits) = (Visit){
        .phrase = number,
        .occurrence = occurrence,
        .reading = phrase->readings,
        .base = (uint32_t)evaluation->pieces.stack.count,
        .array_count = evaluation->pieces.array_count,
        .is_ambiguous = is_ambiguous,
        .first = context,
        .next = context,
    };
}

static void next_reading(Evaluation *evaluation, Visit *visit)
{
    visit->reading = evaluation->forest->readings.items[visit->reading].next;
    visit->child = 0;
    visit->next = visit->first;
}

static void reject_reading(Evaluation *evaluation, Visit *visit)
{
    meter_steps(evaluation->forest->meter, 1 + visit->child);
    evaluation->pieces.stack.count = visit->base + visit->survivors;
    next_reading(evaluation, visit);
}

/* After a child, whose pieces have been pushed. */
static inline void pass_child(Visit *visit, const Phrase *child, uint32_t occurrence)
{
    visit->child++;
    visit->next.position += child->end - child->start;
    if (occurrence != NONE) {
        visit->next.occurrence = occurrence;
    }
}

static void push_outcome(Evaluation *evaluation, const Outcome *outcome)
{
    if (outcome->value.size > 0) {
        pieces_push(&evaluation->pieces, outcome->value);
    }
}

/* Whether the symbol is already being evaluated over the same tokens. */
static bool closes_cycle(const Evaluation *evaluation, const Phrase *child)
{
    const Forest *forest = evaluation->forest;
    for (size_t i = evaluation->visits.count; i-- > 0;) {
        const Phrase *above = &forest->phrases.items[evaluation->visits.items[i].phrase];
        if (!phrase_same_span(above, child)) {
            break;
        }
        if (above->symbol == child->symbol) {
            return true;
        }
        meter_steps(forest->meter, 1);
    }
    return false;
}

/* Every cycle passes an ambiguous phrase, since something has to end it. */
static void visit_shared_child(Evaluation *evaluation, Visit *visit, uint32_t number)
{
    const Phrase *child = &evaluation->forest->phrases.items[number];
    uint32_t occurrence = number_occurrence(evaluation, (Occurrence){visit->next, number});
    const Outcome *outcome = &evaluation->outcomes.items[occurrence];
    if (outcome->state == OUTCOME_ACCEPTED) {
        push_outcome(evaluation, outcome);
        pass_child(visit, child, occurrence);
    } else if (outcome->state == OUTCOME_REJECTED || closes_cycle(evaluation, child)) {
        reject_reading(evaluation, visit);
    } else {
        begin_visit(evaluation, number, visit->next, occurrence);
    }
}

/* Replaces the pieces of a reading with what its function returns. False if that is no array. */
static bool call_function(Pieces *pieces, Mark start, const String *function)
{
    Vm *vm = pieces->meter->vm;
    Value parts = value_handle(pieces_pop_array(pieces, start.base));
    pieces_drop_arrays(pieces, start.array_count);
    Value result = vm_call_own(vm, function, parts);
    if (result.tag != TAG_ARRAY) {
        return false;
    }
    pieces_push_array(pieces, result.handle);
    return true;
}

static void end_reading(Evaluation *evaluation, Visit *visit, const Rule *rule)
{
    Pieces *pieces = &evaluation->pieces;
    Mark start = {visit->base + visit->survivors,
                  visit->first.occurrence == NONE ? visit->array_count : pieces->array_count};
    if (rule->function != NULL && !call_function(pieces, start, rule->function)) {
        reject_reading(evaluation, visit);
        return;
    }
    if (visit->is_ambiguous) {
        pieces_push(pieces, pieces_pop_group(pieces, start.base));
    }
    if (++visit->survivors == evaluation->wanted || !visit->is_ambiguous) {
        visit->reading = NONE;
    } else {
        next_reading(evaluation, visit);
    }
}

/* Takes the reading up to its next child that needs a visit, or to its end. */
static void continue_reading(Evaluation *evaluation, Visit *visit)
{
    const Forest *forest = evaluation->forest;
    const Reading *reading = &forest->readings.items[visit->reading];
    const Rule *rule = &forest->grammar->rules.items[reading->rule];
    while (visit->child < rule->length) {
        uint32_t number = forest->children.items[reading->children + visit->child];
        const Phrase *child = &forest->phrases.items[number];
        if (phrase_is_token(child)) {
            pieces_push_token(&evaluation->pieces, child->start);
            pass_child(visit, child, NONE);
        } else if (visit->next.occurrence == NONE) {
            begin_visit(evaluation, number, visit->next, NONE);
            return;
        } else {
            visit_shared_child(evaluation, visit, number);
            return;
        }
    }
    end_reading(evaluation, visit, rule);
}

/* Leaves what the survivors of an ambiguous phrase stand for: the only one, or an array of them. */
static void join_survivors(Pieces *pieces, const Visit *visit)
{
    if (visit->survivors > 1) {
        pieces_make_choice(pieces, visit->base);
    } else if (visit->survivors == 1 && VECTOR_LAST(pieces->stack).size == 0) {
        pieces->stack.count--;
    }
}

/* Returns whether the phrase was accepted, and tells its parent. */
static bool end_visit(Evaluation *evaluation)
{
    const Visit *visit = &evaluation->visits.items[--evaluation->visits.count];
    bool accepted = visit->survivors > 0;
    if (visit->is_ambiguous) {
        join_survivors(&evaluation->pieces, visit);
    }
    if (visit->occurrence != NONE) {
        Outcome *outcome = &evaluation->outcomes.items[visit->occurrence];
        outcome->state = accepted ? OUTCOME_ACCEPTED : OUTCOME_REJECTED;
        outcome->value = pieces_pop_group(&evaluation->pieces, visit->base);
        push_outcome(evaluation, outcome);
    }
    if (evaluation->visits.count > 0) {
        Visit *parent = &VECTOR_LAST(evaluation->visits);
        if (accepted) {
            pass_child(parent, &evaluation->forest->phrases.items[visit->phrase],
                       visit->occurrence);
        } else {
            reject_reading(evaluation, parent);
        }
    }
    return accepted;
}

static void begin(Evaluation *evaluation, Forest *forest, const Tokens *tokens,
                  uint64_t alternatives)
{
    evaluation->forest = forest;
    evaluation->wanted = alternatives + 1;
    evaluation->visits.count = evaluation->outcomes.count = evaluation->marks.count = 0;
    catalog_free(&evaluation->occurrences);
    pieces_start(&evaluation->pieces, tokens);
}

/* Pushes the pieces of a phrase, if it is accepted. */
static bool evaluate(Evaluation *evaluation, uint32_t phrase)
{
    bool accepted = false;
    begin_visit(evaluation, phrase, (Context){NONE, 0}, NONE);
    while (evaluation->visits.count > 0) {
        Visit *visit = &VECTOR_LAST(evaluation->visits);
        if (visit->reading != NONE) {
            continue_reading(evaluation, visit);
        }
        while (evaluation->visits.count > 0 && VECTOR_LAST(evaluation->visits).reading == NONE) {
            accepted = end_visit(evaluation);
        }
    }
    return accepted;
}

Value evaluation_run(Evaluation *evaluation, Forest *forest, const Tokens *tokens, uint32_t phrase,
                     uint64_t alternatives)
{
    begin(evaluation, forest, tokens, alternatives);
    return evaluate(evaluation, phrase) ? value_handle(pieces_pop_array(&evaluation->pieces, 0))
                                        : value_nil();
}

Value evaluation_follow(Evaluation *evaluation, Forest *forest, const Tokens *tokens,
                        const Derivation *derivation, uint64_t alternatives)
{
    Pieces *pieces = &evaluation->pieces;
    uint32_t token = 0;
    begin(evaluation, forest, tokens, alternatives);
    VECTOR_EACH (deed, derivation->deeds) {
        if (deed->kind == DEED_RULE) {
            const Rule *rule = &forest->grammar->rules.items[deed->number];
            evaluation->marks.count -= rule->length - 1;
            meter_tick(forest->meter);
            if (rule->function != NULL &&
                !call_function(pieces, VECTOR_LAST(evaluation->marks), rule->function)) {
                return value_nil();
            }
            continue;
        }
        *METERED_PUSH(forest->meter, evaluation->marks) =
            (Mark){(uint32_t)pieces->stack.count, pieces->array_count};
        if (deed->kind == DEED_TOKEN) {
            pieces_push_token(pieces, token++);
        } else if (!evaluate(evaluation, deed->number)) {
            return value_nil();
        }
    }
    return value_handle(pieces_pop_array(pieces, 0));
}

void evaluation_free(Evaluation *evaluation)
{
    pieces_free(&evaluation->pieces);
    VECTOR_FREE(evaluation->visits);
    catalog_free(&evaluation->occurrences);
    VECTOR_FREE(evaluation->outcomes);
    VECTOR_FREE(evaluation->marks);
}
