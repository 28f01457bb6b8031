/*
 * Feeds the grammar, and recovers from syntax errors.
 *
 * After one, the rest of the statement is skipped, and its names are excused from being declared.
 * No further syntax error is reported on that line, or until something has parsed again.
 */
#include "compiler/parser.h"

#include "compiler/check/declare.h"
#include "compiler/check/statement.h"
#include "compiler/diagnostics.h"
#include "compiler/grammar.tab.h"

#include <ctype.h>

void parser_run(Compilation *c)
{
    if (grammar_parse(c) != 0) {
        c->stopped = true;
    }
}

static void excuse(Compilation *c, const Token *token)
{
    if (token->kind == TOKEN_NAME) {
        names_get(&c->names, token->text, token->length)->excused = true;
    }
}

/* Keeps what recovery needs to know about where the reader stands. */
static void note_token(Compilation *c)
{
    Reader *reader = &c->reader;
    reader->has_resumed = false;
    if (reader->excusing) {
        excuse(c, &reader->token);
    }
    switch (reader->token.kind) {
    case TOKEN_LEFT_PAREN:
        if (reader->blocks == 0) {
            reader->function_name = reader->prior;
        }
        break;
    case TOKEN_LEFT_BRACE:
        ++*(reader->prior.kind == TOKEN_LEFT_PAREN ? &reader->literals : &reader->blocks);
        break;
    case TOKEN_RIGHT_BRACE:
        if (reader->literals > 0) {
            reader->literals--;
            reader->ends_block = false;
        } else {
            reader->blocks -= reader->blocks > 0;
            reader->ends_block = true;
        }
        break;
    case TOKEN_SEMICOLON:
        reader->literals = 0;
        reader->excusing = false;
        break;
    default:
        break;
    }
}

const Token *parser_next(Compilation *c)
{
    Reader *reader = &c->reader;
    if (reader->again) {
        reader->again = false;
    } else if (!c->stopped) {
        reader->before_prior = reader->prior.kind;
        reader->prior = reader->token;
        reader->token = preprocessor_next(c->preprocessor);
        note_token(c);
        int errors = preprocessor_error_count(c->preprocessor);
        if (errors > reader->preprocessor_errors) {
            c->error_count += errors - reader->preprocessor_errors;
            reader->preprocessor_errors = errors;
            c->unsettled = true;
            c->stopped = preprocessor_aborted(c->preprocessor) || c->error_count > MAX_ERRORS;
        }
    }
    if (c->stopped) {
        reader->token.kind = TOKEN_END;
    }
    return &reader->token;
}

static bool is_keyword(TokenKind kind)
{
    return kind >= TOKEN_ATOMIC && kind <= TOKEN_WHILE;
}

static const char *token_text(Compilation *c, const Token *token)
{
    if (token->kind == TOKEN_NAME || token->kind >= TOKEN_ATOMIC) {
        return format_text(c, "%s'%s'", is_keyword(token->kind) ? "the keyword " : "",
                           token->kind == TOKEN_NAME ? token->text : token_kind_text(token->kind));
    }
    if (token->kind == TOKEN_END) {
        return "the end of the file";
    }
    return token->kind == TOKEN_STRING_LITERAL ? "a string" : "a number";
}

/* Explains a habit from C or from another LPC, if the last two tokens show one. */
static const char *known_mistake(const Reader *reader)
{
    static const struct {
        TokenKind prior, token;
        const char *message;
    } mistakes[] = {
        {TOKEN_STRING_LITERAL, TOKEN_STRING_LITERAL, "adjacent strings are not joined; use +"},
        {TOKEN_INSTANCE_OF, TOKEN_INT_LITERAL, "<- is one token; to compare, write < -"},
        {TOKEN_INSTANCE_OF, TOKEN_FLOAT_LITERAL, "<- is one token; to compare, write < -"},
        {TOKEN_LEFT_PAREN, TOKEN_COLON, "there are no closures; pass the name of a function"},
        {TOKEN_LEFT_BRACKET, TOKEN_LESS, "there is no [<n]; subtract from sizeof() or strlen()"},
        {TOKEN_RANGE, TOKEN_LESS, "there is no [.. <n]; subtract from sizeof() or strlen()"},
        {TOKEN_ARROW, TOKEN_STRING_LITERAL, "-> needs a name; use call_other() with a string"},
        {TOKEN_ASSIGN, TOKEN_LEFT_BRACE, "an array is written ({ ... })"},
        {TOKEN_ASSIGN, TOKEN_LEFT_BRACKET, "a mapping is written ([ ... ]), an array ({ ... })"},
        {TOKEN_COLON, TOKEN_RIGHT_BRACE, "a label needs a statement after it, if only ';'"},
        {TOKEN_COMMA, TOKEN_RIGHT_PAREN, "a list in parentheses cannot end in a comma"},
        {TOKEN_ELLIPSIS, TOKEN_COMMA, "only the last parameter or argument can have ..."},
        {TOKEN_LEFT_BRACE, TOKEN_ELSE, "this else has no if"},
        {TOKEN_SEMICOLON, TOKEN_ELSE, "this else has no if"},
        {TOKEN_RIGHT_BRACE, TOKEN_ELSE, "this else has no if"},
    };
    for (size_t i = 0; i < COUNT_OF(mistakes); i++) {
        if (mistakes[i].prior == reader->prior.kind && mistakes[i].token == reader->token.kind) {
            return mistakes[i].message;
        }
    }
    return NULL;
}

static bool expects(const char *const *expected, int count, const char *token)
{
    for (int i = 0; i < count; i++) {
        if (strcmp(expected[i], token) == 0) {
            return true;
        }
    }
    return false;
}

/* Whether the grammar accepts it here only to explain a mistake, or it is too rare to suggest. */
static bool is_distraction(const char *token)
{
    return strcmp(token, "'operator'") == 0 || strcmp(token, "*") == 0 || strcmp(token, "+") == 0 ||
           strcmp(token, ",") == 0;
}

/* Sums up the tokens that could have come. */
static const char *expectation(Compilation *c, const char *const *expected, int count)
{
    if (expects(expected, count, "'while'") && count > 1) {
        return "a statement";
    }
    if (expects(expected, count, "a number")) {
        return "an expression";
    }
    if (expects(expected, count, "'inherit'")) {
        return "a declaration";
    }
    if (expects(expected, count, "'int'")) {
        return "a type";
    }
    if (expects(expected, count, "<<")) {
        return "an operator that can be overloaded";
    }
    TokenKind found = c->reader.token.kind;
    if (found >= TOKEN_NAME && found <= TOKEN_STRING_LITERAL && count <= 2 &&
        (expects(expected, count, ")") || expects(expected, count, "}"))) {
        return expects(expected, count, ")") ? "',' or ')'" : "',' or '}'";
    }
    const char *list = "";
    const char *last = NULL;
    for (int i = 0; i < count; i++) {
        if (!is_distraction(expected[i])) {
            list = last ? format_text(c, "%s%s%s", list, *list ? ", " : "", last) : "";
            last = ispunct((unsigned char)*expected[i]) && *expected[i] != '\''
                       ? format_text(c, "'%s'", expected[i])
                       : expected[i];
        }
    }
    return format_text(c, "%s%s%s", list, *list ? " or " : "", last ? last : "something else");
}

static bool is_noise(const Compilation *c, SourcePosition at)
{
    return c->unsettled || (c->last_error.file == at.file && c->last_error.line == at.line);
}

void parser_complain(Compilation *c, const char *const *expected, int count)
{
    Reader *reader = &c->reader;
    SourcePosition at = reader->token.position;
    const char *mistake = known_mistake(reader);
    bool lacks_semicolon = !mistake && expects(expected, count, ";") &&
                           !expects(expected, count, "a name") && !reader->has_resumed &&
                           reader->token.kind != TOKEN_END && at.line > reader->prior.position.line;
    reader->resumes = lacks_semicolon;
    c->body.damaged = true;
    if (is_noise(c, at)) {
        return;
    }
    if (reader->token.kind == TOKEN_END && c->body.scope) {
        compile_error(c, at, "the file ends inside %s(); is a '}' missing?",
                      c->body.function->name->text);
    } else if (mistake) {
        compile_error(c, at, "%s", mistake);
    } else if (lacks_semicolon) {
        compile_error(c, at, "expected ';' at the end of %s",
                      position_text(c, reader->prior.position, at));
    } else if (!c->body.scope && reader->prior.kind == TOKEN_NAME && count == 1 &&
               expects(expected, count, "(")) {
        bool declares = reader->token.kind == TOKEN_NAME || reader->token.kind == TOKEN_STAR ||
                        is_keyword(reader->token.kind);
        compile_error(c, at, "%s is not a type%s", reader->prior.text,
                      declares ? " or a modifier" : ", and a statement belongs inside a function");
    } else {
        compile_error(c, at, "expected %s before %s", expectation(c, expected, count),
                      token_text(c, &reader->token));
    }
}

static bool continues_statement(TokenKind kind)
{
    return kind == TOKEN_ELSE || kind == TOKEN_COLON;
}

/* From the faulty token, through a ';' or '}' at that depth, or up to the '}' that leaves it. */
static bool skip(Compilation *c, int blocks)
{
    Reader *reader = &c->reader;
    if (reader->resumes) {
        reader->resumes = false;
        reader->again = reader->has_resumed = true;
        return true;
    }
    excuse(c, &reader->prior);
    for (const Token *token = &reader->token; token->kind != TOKEN_END;) {
        if (reader->blocks < blocks) {
            reader->again = true;
            return true;
        }
        excuse(c, token);
        bool ends =
            reader->blocks == blocks && (token->kind == TOKEN_SEMICOLON ||
                                         (token->kind == TOKEN_RIGHT_BRACE && reader->ends_block));
        token = parser_next(c);
        if (ends && !continues_statement(token->kind)) {
            reader->again = true;
            return true;
        }
    }
    return false;
}

bool parser_skip_statement(Compilation *c, const Scope *block)
{
    scope_abandon(c, block);
    return skip(c, block->braces);
}

bool parser_skip_definition(Compilation *c)
{
    scope_abandon(c, NULL);
    declare_function_end(c, NULL);
    excuse(c, &c->reader.function_name);
    return skip(c, 0);
}

Name *parser_operator_name(Compilation *c, const char *spelling)
{
    return names_get(&c->names, spelling, strlen(spelling));
}
