/*
 * Compile errors. Checking goes on after one: the faulty construct gets a type that suits
 * everything, so that each mistake is reported once.
 */
#include "compiler/diagnostics.h"

#include <ctype.h>

enum {
    MESSAGE_SIZE = 512,
    LONGEST_SUGGESTION = 64,
};

static void report(Compilation *c, SourcePosition position, const char *format, va_list arguments)
    PRINTF_LIKE(3, 0);

static void report(Compilation *c, SourcePosition position, const char *format, va_list arguments)
{
    if (c->stopped) {
        return;
    }
    char message[MESSAGE_SIZE] = "too many errors: the rest of the program is not checked";
    if (++c->error_count > MAX_ERRORS) {
        c->stopped = true;
    } else {
        (void)vsnprintf(message, sizeof message, format, arguments);
    }
    /* A quoted path or string must not break the line that the message is logged on. */
    for (char *byte = message; *byte; byte++) {
        if (iscntrl((unsigned char)*byte)) {
            *byte = '?';
        }
    }
    c->unsettled = true;
    c->last_error = position;
    c->host.source.report(c->host.source.context, position, message);
}

void compile_error(Compilation *c, SourcePosition position, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    report(c, position, format, arguments);
    va_end(arguments);
}

void compile_fatal(Compilation *c, SourcePosition position, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    report(c, position, format, arguments);
    va_end(arguments);
    c->stopped = true;
}

const char *format_text(Compilation *c, const char *format, ...)
{
    char text[MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    return arena_text(&c->arena, text, strlen(text));
}

const char *position_text(Compilation *c, SourcePosition position, SourcePosition from)
{
    return strcmp(position.file, from.file) == 0
               ? format_text(c, "line %d", position.line)
               : format_text(c, "%s:%d", position.file, position.line);
}

static int least(int a, int b)
{
    return a < b ? a : b;
}

/* The insertions, deletions, changes and swaps that make one text the other, ignoring case. */
static int edit_distance(const char *a, size_t a_length, const char *b, size_t b_length)
{
    int cost[LONGEST_SUGGESTION + 1][LONGEST_SUGGESTION + 1];
    for (size_t i = 0; i <= a_length; i++) {
        for (size_t j = 0; j <= b_length; j++) {
            if (i == 0 || j == 0) {
                cost[i][j] = (int)(i + j);
                continue;
            }
            bool differ = tolower((unsigned char)a[i - 1]) != tolower((unsigned char)b[j - 1]);
            cost[i][j] =
                least(cost[i - 1][j - 1] + differ, 1 + least(cost[i - 1][j], cost[i][j - 1]));
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
                cost[i][j] = least(cost[i][j], cost[i - 2][j - 2] + 1);
            }
        }
    }
    return cost[a_length][b_length];
}

typedef struct Suggestion {
    const Name *typed;
    const char *best;
    int distance; /* what a candidate has to beat */
} Suggestion;

/* A third of the letters may be wrong. */
static Suggestion suggestion_for(const Name *typed)
{
    return (Suggestion){.typed = typed, .distance = (int)typed->length / 3 + 1};
}

static void consider(Suggestion *suggestion, const char *candidate)
{
    const Name *typed = suggestion->typed;
    size_t length = strlen(candidate);
    if (length > LONGEST_SUGGESTION || typed->length > LONGEST_SUGGESTION ||
        abs((int)length - (int)typed->length) >= suggestion->distance ||
        strcmp(candidate, typed->text) == 0) {
        return;
    }
    int distance = edit_distance(typed->text, typed->length, candidate, length);
    if (distance < suggestion->distance) {
        suggestion->best = candidate;
        suggestion->distance = distance;
    }
}

static const char *suggestion_text(Compilation *c, const Suggestion *suggestion, const char *suffix)
{
    return suggestion->best ? format_text(c, "; did you mean %s%s?", suggestion->best, suffix) : "";
}

static bool is_named(const String *string, const Name *name)
{
    return string->length == name->length && memcmp(string->text, name->text, name->length) == 0;
}

/* Whether this is the first complaint about the name. */
static bool excuse(Name *name)
{
    bool first = !name->excused;
    name->excused = true;
    return first;
}

static const char *why_hidden(uint32_t modifiers)
{
    return (modifiers & MODIFIER_PRIVATE) ? "is private"
                                          : "was inherited privately on the way here";
}

/* Whether the name that was just read begins a statement as a type or a keyword would. */
static bool looks_like_keyword(const Reader *reader)
{
    TokenKind before = reader->before_prior;
    TokenKind after = reader->token.kind;
    return (before == TOKEN_SEMICOLON || before == TOKEN_LEFT_BRACE ||
            before == TOKEN_RIGHT_BRACE) &&
           reader->literals == 0 && after >= TOKEN_NAME &&
           (after <= TOKEN_STRING_LITERAL || after == TOKEN_STAR);
}

void report_foreach(Compilation *c, SourcePosition position, Name *name)
{
    if (!name->own && !name->inherited && !c->body.unchecked &&
        strcmp(name->text, "foreach") == 0) {
        compile_error(c, position, "there is no foreach; use a for loop with an index");
        name->excused = c->reader.excusing = true;
    }
}

void report_unknown_variable(Compilation *c, SourcePosition position, Name *name)
{
    bool is_keyword = looks_like_keyword(&c->reader);
    c->reader.excusing |= is_keyword;
    c->body.damaged |= is_keyword;
    if (!excuse(name)) {
        return;
    }
    VECTOR_EACH (ancestor, c->ancestors) {
        const Program *program = ancestor->program;
        for (uint32_t i = 0; i < program->variable_count; i++) {
            if (is_named(program->variables[i].name, name)) {
                compile_error(c, position, "variable %s of %s %s", name->text, program->name->text,
                              why_hidden(program->variables[i].modifiers));
                return;
            }
        }
    }
    if (name->local) {
        compile_error(c, position, "::%s names a global variable, but %s is only a local one",
                      name->text, name->text);
        return;
    }
    if (name->own || name->visible.winner) {
        compile_error(c, position, "%s is a function, not a variable; did you mean %s()?",
                      name->text, name->text);
        return;
    }
    Suggestion suggestion = suggestion_for(name);
    for (const Name *other = c->names.first; other; other = other->next) {
        if (other->local || other->global) {
            consider(&suggestion, other->text);
        }
    }
#define X(kind, spelling) consider(&suggestion, spelling);
    TOKEN_KEYWORDS(X)
#undef X
    if (strcasecmp(name->text, "null") == 0) {
        suggestion.best = "nil";
    }
    compile_error(c, position,
                  is_keyword ? "%s is not a type or a keyword%s" : "variable %s is not declared%s",
                  name->text, suggestion_text(c, &suggestion, ""));
}

void report_unknown_function(Compilation *c, SourcePosition position, Name *name)
{
    if (!excuse(name)) {
        return;
    }
    VECTOR_EACH (ancestor, c->ancestors) {
        const Program *program = ancestor->program;
        for (uint32_t i = 0; i < program->function_count; i++) {
            if (is_named(program->functions[i].name, name)) {
                compile_error(c, position, "function %s() of %s %s", name->text,
                              program->name->text, why_hidden(program->functions[i].modifiers));
                return;
            }
        }
    }
    if (name->local || name->global) {
        compile_error(c, position, "%s is a variable, not a function", name->text);
        return;
    }
    Suggestion suggestion = suggestion_for(name);
    for (const Name *other = c->names.first; other; other = other->next) {
        if (other->own || other->visible.winner) {
            consider(&suggestion, other->text);
        }
    }
    for (const Kfun *kfun = kfun_declarations; kfun; kfun = kfun->next) {
        if (!kfun->hidden) {
            consider(&suggestion, kfun->name);
        }
    }
    compile_error(c, position, "function %s() is not declared above this call%s", name->text,
                  suggestion_text(c, &suggestion, "()"));
}

void report_unknown_inherit(Compilation *c, SourcePosition position, Name *name)
{
    if (!excuse(name)) {
        return;
    }
    Suggestion suggestion = suggestion_for(name);
    for (const Name *other = c->names.first; other; other = other->next) {
        if (other->labelled) {
            consider(&suggestion, other->text);
        }
    }
    if (strcmp(name->text, "efun") == 0) {
        compile_error(c, position, "there is no efun::; a kfun is called as ::name()");
        return;
    }
    compile_error(c, position, "no inherit has the label %s%s", name->text,
                  suggestion_text(c, &suggestion, "::"));
}
