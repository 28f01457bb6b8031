/*
 * Where lexemes come from: first those that are pending, then the innermost file.
 *
 * An expansion is pending with a marker behind it. Its macro is `expanding` until that marker is
 * read, and the macro's name, if met meanwhile, is painted so that it is never replaced.
 */
#include "compiler/preprocessor/state.h"

bool input_spend(Preprocessor *preprocessor, size_t lexemes, size_t bytes)
{
    preprocessor->lexemes_spent += lexemes;
    preprocessor->bytes_spent += bytes;
    if (preprocessor->lexemes_spent > MAX_EXPANDED_LEXEMES) {
        source_fatal(preprocessor, "macros expand to more than %d tokens", MAX_EXPANDED_LEXEMES);
    } else if (preprocessor->bytes_spent > (size_t)MAX_TEXT_MIB << 20) {
        source_fatal(preprocessor, "source with its includes and macros is larger than %d MiB",
                     MAX_TEXT_MIB);
    }
    return !preprocessor->aborted;
}

static bool starts_with(SourceText text, const char *prefix)
{
    return text.length >= strlen(prefix) && memcmp(text.bytes, prefix, strlen(prefix)) == 0;
}

/* Such a file is one line, of which a comment or a directive would swallow the rest. */
static bool has_bare_returns(SourceText text)
{
    return text.length > 1 && text.bytes[text.length - 1] == '\r' &&
           memchr(text.bytes, '\n', text.length) == NULL &&
           memchr(text.bytes, '\r', text.length - 1) != NULL;
}

void input_push(Preprocessor *preprocessor, const char *file, SourceText text)
{
    static const char BYTE_ORDER_MARK[] = "\ufeff";

    if (starts_with(text, BYTE_ORDER_MARK)) {
        text.bytes += strlen(BYTE_ORDER_MARK);
        text.length -= strlen(BYTE_ORDER_MARK);
    }
    size_t kept =
        preprocessor->replaying || text.length <= (size_t)MAX_TEXT_MIB << 20 ? text.length : 0;
    char *copy = arena_alloc(&preprocessor->arena, kept + SCANNER_PADDING);
    if (kept != 0) {
        memcpy(copy, text.bytes, kept);
    }

    Input *input = arena_alloc(&preprocessor->arena, sizeof *input);
    input->includer = preprocessor->input;
    input->file = identifier_intern(preprocessor, file, strlen(file))->text;
    input->outer_conditionals = preprocessor->conditionals.count;
    scanner_open(&input->scanner, copy, kept);
    preprocessor->input = input;
    preprocessor->include_depth++;
    preprocessor->column = 1;

    if (starts_with(text, "\xff\xfe") || starts_with(text, "\xfe\xff")) {
        source_fatal(preprocessor, "file is in UTF-16; save it as UTF-8");
    } else if (has_bare_returns(text)) {
        source_fatal(preprocessor, "lines end in CR alone; save the file with LF or CR LF");
    } else if (!preprocessor->replaying) {
        input_spend(preprocessor, 0, text.length);
    }
}

void input_pop(Preprocessor *preprocessor)
{
    scanner_close(&preprocessor->input->scanner);
    preprocessor->input = preprocessor->input->includer;
    preprocessor->include_depth--;
}

Lexeme input_read(Preprocessor *preprocessor)
{
    if (UNLIKELY(preprocessor->aborted)) {
        return (Lexeme){.kind = TOKEN_END};
    }
    while (preprocessor->pending.count != 0) {
        Lexeme lexeme = preprocessor->pending.items[--preprocessor->pending.count];
        if (lexeme.kind == LEXEME_END_OF_MACRO) {
            lexeme.identifier->expanding = false;
            continue;
        }
        if (lexeme.kind == TOKEN_NAME && lexeme.identifier->expanding) {
            lexeme.flags |= LEXEME_PAINTED;
        }
        return lexeme;
    }

    Scanner *scanner = &preprocessor->input->scanner;
    Lexeme lexeme = scanner_next(scanner);
    preprocessor->column = scanner->column;
    if (lexeme.kind == TOKEN_NAME) {
        lexeme.identifier = identifier_intern(preprocessor, lexeme.text, lexeme.length);
    } else if (UNLIKELY(lexeme.kind == LEXEME_OPEN_COMMENT)) {
        SourcePosition last_line = input_position(preprocessor);
        last_line.line -= scanner->end[-1] == '\n';
        source_report(preprocessor, last_line, true,
                      "the comment that starts on line %d is not closed", scanner->comment_line);
        lexeme.kind = TOKEN_END;
    }
    return lexeme;
}
