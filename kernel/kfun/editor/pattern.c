/*
 * A pattern is a straight list of steps, in which every literal, "." and class is a set of bytes.
 * Matching backtracks over the stars, longest first, and remembers each failure of a star at a
 * position, so that none is tried twice. It recurses once for each star of the pattern.
 */
#include "kernel/kfun/editor/pattern.h"

#include <ctype.h>

typedef enum StepKind {
    STEP_DONE,
    STEP_ONE,
    STEP_STAR,
    STEP_LINE_START,
    STEP_LINE_END,
    STEP_WORD_START,
    STEP_WORD_END,
    STEP_GROUP_START,
    STEP_GROUP_END,
} StepKind;

static bool has_bit(const uint8_t *bits, size_t index)
{
    return bits[index / 8] >> (index % 8) & 1;
}

static void set_bit(uint8_t *bits, size_t index)
{
    bits[index / 8] |= (uint8_t)(1U << (index % 8));
}

const char *pattern_end(const char *text, char delimiter)
{
    bool in_class = false;
    for (; *text != '\0' && (in_class || *text != delimiter); text++) {
        if (*text == '\\') {
            text += text[1] != '\0';
        } else if (*text == '[' || *text == ']') {
            in_class = *text == '[';
        }
    }
    return text;
}

typedef struct Compiler {
    Pattern *pattern;
    const char *next;
    PatternStep *step;   /* the one to fill next */
    PatternStep *latest; /* the latest that takes bytes */
    uint8_t open[PATTERN_GROUPS];
    int depth;
    bool ignore_case;
} Compiler;

static PatternStep *emit(Compiler *compiler, StepKind kind, int number)
{
    *compiler->step = (PatternStep){.kind = kind, .number = (uint8_t)number};
    return compiler->step++;
}

static uint8_t *emit_set(Compiler *compiler)
{
    compiler->latest = emit(compiler, STEP_ONE, 0);
    return compiler->latest->set;
}

/* As on DGD, a capital ignores case too, unless it is the first byte that the pattern takes. */
static void emit_literal(Compiler *compiler, unsigned char byte)
{
    bool folds = compiler->ignore_case && compiler->latest;
    set_bit(emit_set(compiler), folds ? (size_t)tolower(byte) : byte);
}

static const char *compile_class(Compiler *compiler)
{
    const unsigned char *next = (const unsigned char *)compiler->next;
    bool negated = *next == '^';
    next += negated;
    if (*next == ']') {
        return "Empty character class";
    }
    uint8_t *set = emit_set(compiler);
    while (*next != ']') {
        next += *next == '\\';
        unsigned low = *next++;
        unsigned high = low;
        if (low != '\0' && *next == '-' && next[1] != ']') {
            high = next[1];
            next += 2;
        }
        if (high == '\0') {
            return "Unmatched [";
        }
        if (high < low) {
            return "Invalid character class";
        }
        for (unsigned byte = low; byte <= high; byte++) {
            set_bit(set, byte);
        }
    }
    for (size_t i = 0; negated && i < sizeof compiler->step->set; i++) {
        set[i] = (uint8_t)~set[i];
    }
    compiler->next = (const char *)next + 1;
    return NULL;
}

static const char *compile_escape(Compiler *compiler)
{
    unsigned char byte = (unsigned char)*compiler->next++;
    switch (byte) {
    case '\0':
        return "Premature end of pattern";
    case '<':
        emit(compiler, STEP_WORD_START, 0);
        return NULL;
    case '>':
        emit(compiler, STEP_WORD_END, 0);
        return compiler->latest ? NULL : "\\> must follow pattern";
    case '(':
        if (compiler->pattern->groups == PATTERN_GROUPS) {
            return "Too many \\( \\) pairs";
        }
        compiler->open[compiler->depth++] = (uint8_t)++compiler->pattern->groups;
        emit(compiler, STEP_GROUP_START, compiler->pattern->groups);
        return NULL;
    case ')':
        if (compiler->depth == 0) {
            return "Unmatched \\)";
        }
        emit(compiler, STEP_GROUP_END, compiler->open[--compiler->depth]);
        return NULL;
    default:
        emit_literal(compiler, byte);
        return NULL;
    }
}

static const char *compile_star(Compiler *compiler)
{
    if (!compiler->latest) {
        return "* must follow pattern";
    }
    static const char *const faults[] = {
        [STEP_WORD_START] = "* follows \\<",
        [STEP_WORD_END] = "* follows \\>",
        [STEP_GROUP_START] = "* follows \\(",
        [STEP_GROUP_END] = "* follows \\)",
    };
    if (faults[compiler->step[-1].kind]) {
        return faults[compiler->step[-1].kind];
    }
    if (compiler->latest->kind == STEP_ONE) {
        compiler->latest->kind = STEP_STAR;
        compiler->latest->number = (uint8_t)compiler->pattern->stars++;
    }
    return NULL;
}

static const char *compile_step(Compiler *compiler)
{
    unsigned char byte = (unsigned char)*compiler->next++;
    const char *rest = compiler->next;
    if (byte == '\\') {
        return compile_escape(compiler);
    }
    if (byte == '[') {
        return compile_class(compiler);
    }
    if (byte == '*') {
        return compile_star(compiler);
    }
    if (byte == '^' && !compiler->latest) {
        emit(compiler, STEP_LINE_START, 0);
    } else if (byte == '$' && (rest[0] == '\0' || (rest[0] == '\\' && rest[1] == ')'))) {
        emit(compiler, STEP_LINE_END, 0);
    } else if (byte == '.') {
        memset(emit_set(compiler), 0xff, sizeof compiler->step->set);
    } else {
        emit_literal(compiler, byte);
    }
    return NULL;
}

/* A small letter comes to stand for its capital too, but not the other way round. */
static void fold_case(PatternStep *step)
{
    for (int letter = 'a'; letter <= 'z'; letter++) {
        if (has_bit(step->set, (size_t)letter)) {
            set_bit(step->set, (size_t)toupper(letter));
        }
    }
}

const char *pattern_compile(Pattern *pattern, const char *text, bool ignore_case)
{
    pattern->groups = pattern->stars = 0;
    Compiler compiler = {
        .pattern = pattern, .next = text, .step = pattern->steps, .ignore_case = ignore_case};
    while (*compiler.next != '\0') {
        const char *fault = compile_step(&compiler);
        if (fault) {
            return fault;
        }
    }
    for (PatternStep *step = pattern->steps; ignore_case && step < compiler.step; step++) {
        fold_case(step);
    }
    emit(&compiler, STEP_DONE, 0);
    return compiler.depth > 0 ? "Unmatched \\(" : NULL;
}

static bool in_word(char byte)
{
    return isalnum((unsigned char)byte) || byte == '_';
}

static bool takes(const Matcher *matcher, const PatternStep *step, size_t at)
{
    return at < matcher->line.length && has_bit(step->set, (unsigned char)matcher->line.text[at]);
}

static bool holds(Line line, StepKind kind, size_t at)
{
    bool after_word = at > 0 && in_word(line.text[at - 1]);
    switch (kind) {
    case STEP_LINE_START:
        return at == 0;
    case STEP_LINE_END:
        return at == line.length;
    case STEP_WORD_START:
        return !after_word && in_word(line.text[at]) && !isdigit((unsigned char)line.text[at]);
    default:
        return after_word && !in_word(line.text[at]);
    }
}

static bool match_from(Matcher *matcher, const PatternStep *step, size_t at);

/* Where the star is known to fail, it fails from the rest of that run of bytes as well. */
static bool match_star(Matcher *matcher, const PatternStep *star, size_t start)
{
    uint8_t *failed = matcher->failed[star->number];
    if (has_bit(failed, start)) {
        return false;
    }
    size_t end = start;
    while (takes(matcher, star, end) && !has_bit(failed, end + 1)) {
        end++;
    }
    matcher->work += end - start;
    for (size_t at = end + 1; at-- > start;) {
        if (match_from(matcher, star + 1, at)) {
            return true;
        }
        set_bit(failed, at);
    }
    return false;
}

static bool match_from(Matcher *matcher, const PatternStep *step, size_t at)
{
    for (;; step++) {
        matcher->work++;
        switch (step->kind) {
        case STEP_DONE:
            matcher->extents[0].end = at;
            return true;
        case STEP_STAR:
            return match_star(matcher, step, at);
        case STEP_ONE:
            if (!takes(matcher, step, at++)) {
                return false;
            }
            break;
        case STEP_GROUP_START:
            matcher->extents[step->number].start = at;
            break;
        case STEP_GROUP_END:
            matcher->extents[step->number].end = at;
            break;
        default:
            if (!holds(matcher->line, step->kind, at)) {
                return false;
            }
        }
    }
}

void matcher_start(Matcher *matcher, const Pattern *pattern, Line line)
{
    matcher->pattern = pattern;
    matcher->line = line;
    matcher->work = (size_t)pattern->stars;
    for (int star = 0; star < pattern->stars; star++) {
        memset(matcher->failed[star], 0, line.length / 8 + 1);
    }
}

bool matcher_find(Matcher *matcher, size_t from)
{
    for (size_t start = from; start <= matcher->line.length; start++) {
        if (match_from(matcher, matcher->pattern->steps, start)) {
            matcher->extents[0].start = start;
            return true;
        }
    }
    return false;
}
