/*
 * Readings are tried in the order of their rules. Of two by the same rule, the one that DGD finds
 * later goes first, and that can be told from the readings alone.
 *
 * DGD behaves as a parser that keeps every stack apart, and after each token makes all reductions
 * breadth first. Of two stacks it therefore comes first to the one that needs fewer reductions
 * after the last token; if those are as many, after the token before; and so on. If all are as
 * many, the first reduction in which they differ decides. A phrase is on a stack from the moment
 * that its earliest reading is found, so only that one counts towards the phrases above it.
 */
#include "kernel/kfun/parse/ranking.h"

/* A phrase in a walk over a reading. */
typedef struct Step {
    uint32_t phrase;
    uint32_t rule;      /* of its earliest reading, once that has been entered */
    uint32_t under_way; /* the nearest rule above that has a symbol before this phrase */
    uint32_t depth;     /* how many rules lie between */
} Step;

static int compare_numbers(uint32_t left, uint32_t right)
{
    return (left > right) - (left < right);
}

/* The rules of a symbol count as if they all stood where its first does. */
static int compare_rules(const Grammar *grammar, uint32_t left, uint32_t right)
{
    const Rule *rules = grammar->rules.items;
    int order = compare_numbers(rules[left].first, rules[right].first);
    return order != 0 ? order : compare_numbers(left, right);
}

/*
 * Of two reductions of the same stack, the lesser is made first. Those of empty rules come last, in
 * the order in which an LR closure finds them. That is judged from these two readings alone, so it
 * can differ from DGD's where a third rule predicts one of the same symbols sooner.
 */
static int compare_reductions(const Grammar *grammar, Step left, Step right)
{
    bool left_is_empty = grammar->rules.items[left.rule].length == 0;
    bool right_is_empty = grammar->rules.items[right.rule].length == 0;
    int order = compare_numbers(left_is_empty, right_is_empty);
    if (left_is_empty && right_is_empty && left.rule != right.rule) {
        order = left.depth != right.depth ? compare_numbers(left.depth, right.depth)
                                          : compare_rules(grammar, left.under_way, right.under_way);
    }
    return order != 0 ? order : compare_rules(grammar, left.rule, right.rule);
}

/* Puts the children of a reading on one of the two walks, and returns its step with the rule. */
static Step enter(Forest *forest, int side, Step step, uint32_t number)
{
    const Reading *reading = &forest->readings.items[number];
    const uint32_t *children = &forest->children.items[reading->children];
    uint32_t length = forest->grammar->rules.items[reading->rule].length;
    meter_steps(forest->meter, 1 + length);
    for (uint32_t i = 0; i < length; i++) {
        *METERED_PUSH(forest->meter, forest->walks[side]) =
            i == 0 ? (Step){children[i], NONE, step.under_way, step.depth + 1}
                   : (Step){children[i], NONE, reading->rule, 0};
    }
    step.rule = reading->rule;
    return step;
}

/* Whether two phrases are known to have been reached by the same shifts and reductions. */
static bool same_history(const Forest *forest, uint32_t left, uint32_t right)
{
    const Phrase *phrases = forest->phrases.items;
    return left == right || (left < forest->settled && right < forest->settled &&
                             phrases[left].symbol == phrases[right].symbol &&
                             phrase_same_span(&phrases[left], &phrases[right]));
}

/*
 * Negative if the first of two readings of a phrase is found earlier. The two walks undo the shifts
 * and reductions of each, the latest first.
 */
static int compare_discovery(Forest *forest, uint32_t first, uint32_t second)
{
    const Phrase *phrases = forest->phrases.items;
    forest->walks[0].count = forest->walks[1].count = 0;
    Step top = {0};
    int tie = compare_reductions(forest->grammar, enter(forest, 0, top, first),
                                 enter(forest, 1, top, second));
    while (forest->walks[0].count > 0 && forest->walks[1].count > 0) {
        Step left = forest->walks[0].items[--forest->walks[0].count];
        Step right = forest->walks[1].items[--forest->walks[1].count];
        if (same_history(forest, left.phrase, right.phrase)) {
            continue;
        }
        if (phrase_is_token(&phrases[left.phrase]) || phrase_is_token(&phrases[right.phrase])) {
            return phrase_is_token(&phrases[left.phrase]) ? -1 : 1;
        }
        int order = compare_reductions(forest->grammar,
                                       enter(forest, 0, left, phrases[left.phrase].earliest),
                                       enter(forest, 1, right, phrases[right.phrase].earliest));
        tie = order != 0 ? order : tie;
    }
    int rest = compare_numbers(forest->walks[0].count > 0, forest->walks[1].count > 0);
    return rest != 0 ? rest : tie;
}

/* Whether it found an earlier one. A reading that leads back to its phrase never is. */
static bool improve_earliest(Forest *forest, Phrase *phrase)
{
    bool improved = false;
    for (uint32_t reading = phrase->readings; reading != NONE;
         reading = forest->readings.items[reading].next) {
        if (reading != phrase->earliest &&
            compare_discovery(forest, reading, phrase->earliest) < 0) {
            phrase->earliest = reading;
            improved = true;
        }
    }
    return improved;
}

/*
 * Finds the earliest readings up to a token. Phrases that end together depend on each other, and
 * each round over them gets at least one more right.
 */
static void settle(Forest *forest, uint32_t end)
{
    Phrase *phrases = forest->phrases.items;
    while (forest->settled < forest->phrases.count && phrases[forest->settled].end <= end) {
        uint32_t first = forest->settled;
        uint32_t past = first;
        while (past < forest->phrases.count && phrases[past].end == phrases[first].end) {
            past++;
        }
        bool improved = true;
        for (uint32_t round = first; improved && round < past; round++) {
            improved = false;
            for (uint32_t at = first; at < past; at++) {
                improved |= improve_earliest(forest, &phrases[at]);
            }
            meter_steps(forest->meter, past - first);
        }
        forest->settled = past;
    }
}

typedef bool GoesBefore(Forest *forest, uint32_t left, uint32_t right);

static bool by_rule(Forest *forest, uint32_t left, uint32_t right)
{
    return forest->readings.items[left].rule < forest->readings.items[right].rule;
}

static bool by_rule_and_discovery(Forest *forest, uint32_t left, uint32_t right)
{
    if (forest->readings.items[left].rule != forest->readings.items[right].rule) {
        return by_rule(forest, left, right);
    }
    return compare_discovery(forest, left, right) > 0;
}

static uint32_t merge(Forest *forest, GoesBefore *goes_before, uint32_t left, uint32_t right)
{
    uint32_t head = NONE;
    uint32_t *tail = &head;
    while (left != NONE && right != NONE) {
        uint32_t *taken = goes_before(forest, left, right) ? &left : &right;
        *tail = *taken;
        tail = &forest->readings.items[*taken].next;
        *taken = *tail;
    }
    *tail = left != NONE ? left : right;
    return head;
}

/* A merge sort, because an error may leave a comparison, which qsort() does not allow. */
static uint32_t sort(Forest *forest, GoesBefore *goes_before, uint32_t list)
{
    uint32_t runs[WORD_BITS]; /* each is empty, or twice as long as the one before can be */
    size_t run_count = 0;
    while (list != NONE) {
        uint32_t run = list;
        list = forest->readings.items[run].next;
        forest->readings.items[run].next = NONE;
        size_t at = 0;
        for (; at < run_count && runs[at] != NONE; at++) {
            run = merge(forest, goes_before, runs[at], run);
            runs[at] = NONE;
        }
        runs[at] = run;
        run_count += at == run_count;
    }
    for (size_t at = 0; at < run_count; at++) {
        list = merge(forest, goes_before, runs[at], list);
    }
    return list;
}

void ranking_sort(Forest *forest, uint32_t number)
{
    Phrase *phrase = &forest->phrases.items[number];
    if (phrase->is_ranked) {
        return;
    }
    phrase->is_ranked = true;
    phrase->readings = sort(forest, by_rule, phrase->readings);
    const Reading *readings = forest->readings.items;
    for (uint32_t at = phrase->readings; readings[at].next != NONE; at = readings[at].next) {
        if (readings[at].rule == readings[readings[at].next].rule) {
            settle(forest, phrase->end);
            phrase->readings = sort(forest, by_rule_and_discovery, phrase->readings);
            return;
        }
    }
}
