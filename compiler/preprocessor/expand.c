/*
 * Macro expansion, by the rules of C89.
 *
 * A macro's name is replaced by putting its body back in front of the input, where it is read
 * again. Only the expansion of an argument recurses: the argument is put back with a TOKEN_END
 * behind it, and read up to there. Every lexeme that is copied is counted, which bounds time and
 * memory whatever the macros are.
 */
#include <time.h>

#include "compiler/literal.h"
#include "compiler/preprocessor/state.h"

/* What a lexeme takes over from the name or parameter whose place it takes. */
enum {
    PLACE_FLAGS = LEXEME_SPACED | LEXEME_JOINED | LEXEME_PASTED
};

static void take_place(Lexeme *lexeme, unsigned flags)
{
    lexeme->flags = (lexeme->flags & ~PLACE_FLAGS) | (flags & PLACE_FLAGS);
}

static void keep(Preprocessor *preprocessor, Lexeme lexeme)
{
    *VECTOR_ADD(preprocessor->scratch) = lexeme;
    input_spend(preprocessor, 1, lexeme.length);
}

static void unread_span(Preprocessor *preprocessor, Span span)
{
    while (span.end > span.start) {
        input_unread(preprocessor, preprocessor->scratch.items[--span.end]);
    }
}

/* A lexeme spelt as the text buffer is. */
static Lexeme made_lexeme(Preprocessor *preprocessor, TokenKind kind)
{
    const Buffer *text = &preprocessor->text;
    return (Lexeme){.kind = kind,
                    .text = arena_text(&preprocessor->arena, text->items, text->count),
                    .length = text->count};
}

static Lexeme built_in_value(Preprocessor *preprocessor, MacroKind kind)
{
    Buffer *text = &preprocessor->text;
    SourcePosition position = input_position(preprocessor);

    text->count = 0;
    if (kind == MACRO_LINE) {
        buffer_printf(text, "%d", position.line);
        return made_lexeme(preprocessor, TOKEN_INT_LITERAL);
    }
    if (kind == MACRO_FILE) {
        literal_quote(text, position.file, strlen(position.file));
    } else {
        char written[sizeof "\"Jan 31 2000000000\""];
        struct tm parts;
        time_t now = time(NULL);
        localtime_r(&now, &parts);
        buffer_append(text, written,
                      strftime(written, sizeof written,
                               kind == MACRO_DATE ? "\"%b %e %Y\"" : "\"%T\"", &parts));
    }
    return made_lexeme(preprocessor, TOKEN_STRING_LITERAL);
}

static Lexeme stringize(Preprocessor *preprocessor, Span span)
{
    Buffer *text = &preprocessor->text;

    text->count = 0;
    *VECTOR_ADD(*text) = '"';
    for (size_t i = span.start; i < span.end; i++) {
        const Lexeme *lexeme = &preprocessor->scratch.items[i];
        if (i > span.start && (lexeme->flags & LEXEME_SPACED)) {
            *VECTOR_ADD(*text) = ' ';
        }
        for (size_t j = 0; j < lexeme->length; j++) {
            if (lexeme->text[j] == '"' || lexeme->text[j] == '\\') {
                *VECTOR_ADD(*text) = '\\';
            }
            *VECTOR_ADD(*text) = lexeme->text[j];
        }
    }
    *VECTOR_ADD(*text) = '"';
    return made_lexeme(preprocessor, TOKEN_STRING_LITERAL);
}

/* Scans the joined spellings of `run` again. They need not make a single token. */
static void paste_run(Preprocessor *preprocessor, Span run)
{
    Buffer *text = &preprocessor->text;
    size_t first = preprocessor->scratch.count;

    text->count = 0;
    for (size_t i = run.start; i < run.end; i++) {
        const Lexeme *part = &preprocessor->scratch.items[i];
        buffer_append(text, part->text, part->length);
    }
    char *joined = arena_alloc(&preprocessor->arena, text->count + SCANNER_PADDING);
    memcpy(joined, text->items, text->count);

    Scanner scanner;
    scanner_open(&scanner, joined, text->count);
    for (Lexeme lexeme; (lexeme = scanner_next(&scanner)).kind != TOKEN_END;) {
        if (lexeme.kind == TOKEN_NAME) {
            lexeme.identifier = identifier_intern(preprocessor, lexeme.text, lexeme.length);
        } else if (lexeme.kind == LEXEME_DIRECTIVE) {
            lexeme.kind = LEXEME_HASH;
        } else if (lexeme.kind == LEXEME_OPEN_COMMENT) {
            lexeme = (Lexeme){.kind = LEXEME_STRAY, .text = "/*", .length = 2};
        }
        *VECTOR_ADD(preprocessor->scratch) = lexeme;
    }
    scanner_close(&scanner);

    if (preprocessor->scratch.count > first) {
        take_place(&preprocessor->scratch.items[first],
                   preprocessor->scratch.items[run.start].flags & LEXEME_SPACED);
    }
    input_spend(preprocessor, preprocessor->scratch.count - first, text->count);
}

/* Carries out each ##. A word such as 0x, which is two lexemes, is pasted as a whole. */
static Span paste(Preprocessor *preprocessor, Span span)
{
    size_t result = preprocessor->scratch.count;

    for (size_t start = span.start, end; start < span.end && !preprocessor->aborted; start = end) {
        const Lexeme *lexemes = preprocessor->scratch.items;
        end = start + 1;
        while (end < span.end && (lexemes[end].flags & (LEXEME_PASTED | LEXEME_JOINED))) {
            end++;
        }
        if (end - start > 1) {
            paste_run(preprocessor, (Span){start, end});
        } else {
            keep(preprocessor, lexemes[start]);
        }
    }
    return (Span){result, preprocessor->scratch.count};
}

/* Reads up to the closing parenthesis, onto the stack of arguments. False after an error. */
static bool read_arguments(Preprocessor *preprocessor, const Identifier *name)
{
    size_t wanted = name->macro->parameter_count;
    size_t given = 0;
    size_t first = preprocessor->scratch.count;
    size_t start = first;
    SourcePosition opening = input_position(preprocessor);

    for (int depth = 0; depth >= 0;) {
        Lexeme lexeme = input_read(preprocessor);
        if (lexeme.kind == TOKEN_END) {
            input_unread(preprocessor, lexeme);
            source_report(preprocessor, opening, false, "the call of macro %s has no closing ')'",
                          name->text);
            return false;
        }
        depth += (lexeme.kind == TOKEN_LEFT_PAREN) - (lexeme.kind == TOKEN_RIGHT_PAREN);
        if (depth < 0 || (depth == 0 && lexeme.kind == TOKEN_COMMA)) {
            if (given++ < wanted) {
                *VECTOR_ADD(preprocessor->arguments) =
                    (Argument){.written = {start, preprocessor->scratch.count}};
            }
            start = preprocessor->scratch.count;
            input_spend(preprocessor, 1, 0);
        } else {
            lexeme.kind = lexeme.kind == LEXEME_DIRECTIVE ? LEXEME_HASH : lexeme.kind;
            keep(preprocessor, lexeme);
        }
    }
    if (given == wanted || (wanted == 0 && given == 1 && start == first)) {
        return true;
    }
    source_error(preprocessor, "macro %s takes %zu argument%s, not %zu", name->text, wanted,
                 wanted == 1 ? "" : "s", given);
    return false;
}

static bool mentions_macro(const Preprocessor *preprocessor, Span span)
{
    for (size_t i = span.start; i < span.end; i++) {
        const Lexeme *lexeme = &preprocessor->scratch.items[i];
        if (lexeme->kind == TOKEN_NAME && lexeme->identifier->macro != NULL) {
            return true;
        }
    }
    return false;
}

static Span expand_span(Preprocessor *preprocessor, Span span)
{
    if (!mentions_macro(preprocessor, span)) {
        return span;
    }
    if (++preprocessor->nesting > MAX_NESTING) {
        source_fatal(preprocessor, "macro calls are nested more than %d deep", MAX_NESTING);
    }
    size_t start = preprocessor->scratch.count;
    input_unread(preprocessor, (Lexeme){.kind = TOKEN_END});
    unread_span(preprocessor, span);
    for (Lexeme lexeme; (lexeme = expand_read(preprocessor)).kind != TOKEN_END;) {
        keep(preprocessor, lexeme);
    }
    preprocessor->nesting--;
    return (Span){start, preprocessor->scratch.count};
}

/* Whether the parameter at `index` of the body is an operand of # or ##. */
static bool is_taken_as_written(const Macro *macro, size_t index)
{
    return (macro->body[index].flags & (LEXEME_QUOTED | LEXEME_PASTED)) ||
           (index + 1 < macro->length && (macro->body[index + 1].flags & LEXEME_PASTED));
}

static void expand_arguments(Preprocessor *preprocessor, const Macro *macro, size_t first_argument)
{
    for (size_t i = 0; i < macro->length; i++) {
        size_t index = first_argument + macro->body[i].parameter;
        if (macro->body[i].kind == LEXEME_PARAMETER && !is_taken_as_written(macro, i) &&
            !preprocessor->arguments.items[index].is_expanded) {
            Span expanded = expand_span(preprocessor, preprocessor->arguments.items[index].written);
            preprocessor->arguments.items[index].expanded = expanded;
            preprocessor->arguments.items[index].is_expanded = true;
        }
    }
}

static void keep_argument(Preprocessor *preprocessor, const Macro *macro, size_t index,
                          Argument argument)
{
    if (macro->body[index].flags & LEXEME_QUOTED) {
        keep(preprocessor, stringize(preprocessor, argument.written));
        return;
    }
    Span span = is_taken_as_written(macro, index) ? argument.written : argument.expanded;
    for (size_t i = span.start; i < span.end; i++) {
        keep(preprocessor, preprocessor->scratch.items[i]);
    }
}

/* The body with the arguments in place of the parameters. */
static Span substitute(Preprocessor *preprocessor, const Macro *macro, size_t first_argument)
{
    size_t start = preprocessor->scratch.count;
    size_t operand = start; /* where the left operand of a ## would begin */

    input_spend(preprocessor, macro->length, 0);
    for (size_t i = 0; i < macro->length && !preprocessor->aborted; i++) {
        const Lexeme *lexeme = &macro->body[i];
        size_t place = preprocessor->scratch.count;
        unsigned flags = lexeme->flags;

        if (!(flags & LEXEME_PASTED) || operand == place) {
            operand = place;
            flags &= ~LEXEME_PASTED;
        }
        if (lexeme->kind == LEXEME_PARAMETER) {
            keep_argument(preprocessor, macro, i,
                          preprocessor->arguments.items[first_argument + lexeme->parameter]);
        } else {
            *VECTOR_ADD(preprocessor->scratch) = *lexeme;
            input_spend(preprocessor, 0, lexeme->length);
        }
        if (preprocessor->scratch.count > place) {
            take_place(&preprocessor->scratch.items[place], flags);
        }
    }
    return (Span){start, preprocessor->scratch.count};
}

/* Puts what the macro `name` stands for in front of the input. Its '(' has been read. */
static void replace(Preprocessor *preprocessor, const Lexeme *name)
{
    Identifier *identifier = name->identifier;
    const Macro *macro = identifier->macro;
    size_t scratch_count = preprocessor->scratch.count;
    size_t first_argument = preprocessor->arguments.count;

    if (macro->kind == MACRO_OBJECT || read_arguments(preprocessor, identifier)) {
        expand_arguments(preprocessor, macro, first_argument);
        Span result = substitute(preprocessor, macro, first_argument);
        if (macro->pastes) {
            result = paste(preprocessor, result);
        }
        if (result.end > result.start) {
            take_place(&preprocessor->scratch.items[result.start], name->flags & LEXEME_SPACED);
        }
        identifier->expanding = true;
        input_unread(preprocessor, (Lexeme){.kind = LEXEME_END_OF_MACRO, .identifier = identifier});
        unread_span(preprocessor, result);
    }
    preprocessor->scratch.count = scratch_count;
    preprocessor->arguments.count = first_argument;
}

static bool read_parenthesis(Preprocessor *preprocessor)
{
    Lexeme next = input_read(preprocessor);
    if (next.kind != TOKEN_LEFT_PAREN) {
        next.flags &= ~LEXEME_SPACED; /* as in DGD */
        input_unread(preprocessor, next);
    }
    return next.kind == TOKEN_LEFT_PAREN;
}

Lexeme expand_read(Preprocessor *preprocessor)
{
    for (unsigned space = 0;;) {
        Lexeme lexeme = input_read(preprocessor);
        lexeme.flags |= space;
        if (lexeme.kind != TOKEN_NAME || lexeme.identifier->macro == NULL ||
            (lexeme.flags & LEXEME_PAINTED)) {
            return lexeme;
        }

        MacroKind kind = lexeme.identifier->macro->kind;
        if (kind > MACRO_FUNCTION) {
            Lexeme value = built_in_value(preprocessor, kind);
            value.flags = lexeme.flags & LEXEME_SPACED;
            input_spend(preprocessor, 1, value.length);
            return value;
        }
        SourcePosition use = input_position(preprocessor);
        if (kind == MACRO_FUNCTION && !read_parenthesis(preprocessor)) {
            return lexeme;
        }
        replace(preprocessor, &lexeme);
        if (preprocessor->input->scanner.line == use.line) {
            preprocessor->column = use.column;
        }
        space = lexeme.flags & LEXEME_SPACED;
    }
}
