/* The preprocessor's errors: how they reach the host, and how source text appears in them. */
#include "compiler/preprocessor/state.h"

enum {
    LONGEST_QUOTATION = 60
};

void source_report(Preprocessor *preprocessor, SourcePosition position, bool fatal,
                   const char *format, ...)
{
    if (preprocessor->aborted) {
        return;
    }
    va_list arguments;
    va_start(arguments, format);
    preprocessor->message.count = 0;
    buffer_vprintf(&preprocessor->message, format, arguments);
    va_end(arguments);

    if (++preprocessor->error_count == MAX_ERRORS && !fatal) {
        buffer_printf(&preprocessor->message, " (giving up after %d errors)", MAX_ERRORS);
        fatal = true;
    }
    preprocessor->aborted = fatal;
    preprocessor->host.report(preprocessor->host.context, position,
                              buffer_text(&preprocessor->message));
}

SourcePosition preprocessor_position(const Preprocessor *preprocessor)
{
    return preprocessor->input != NULL ? input_position(preprocessor) : (SourcePosition){0};
}

const char *source_describe(Preprocessor *preprocessor, const Lexeme *lexeme)
{
    if (lexeme->kind == TOKEN_END) {
        return "the end of the line";
    }
    Buffer *text = &preprocessor->text;
    const char *quote = lexeme->text[0] == '"' || lexeme->text[0] == '\'' ? "" : "'";

    text->count = 0;
    buffer_printf(text, "%s", quote);
    for (size_t i = 0; i < lexeme->length && i < LONGEST_QUOTATION; i++) {
        unsigned char byte = lexeme->text[i];
        buffer_printf(text, byte >= ' ' && byte <= '~' ? "%c" : "\\x%02x", byte);
    }
    buffer_printf(text, "%s%s", lexeme->length > LONGEST_QUOTATION ? "..." : "", quote);
    return arena_text(&preprocessor->arena, text->items, text->count);
}

/* Why a character that people do type is no token. */
static const char *stray_hint(const Lexeme *lexeme)
{
    static const struct {
        const char *text;
        const char *hint;
    } HINTS[] = {
        {"'", ": a character constant is one byte between two of them"},
        {"\\", ": it continues a line only if nothing follows it, not even a space"},
        {"#", ": a directive must start its line, outside the arguments of a macro"},
        {"\u00a0", ": a no-break space; use a plain one"},
        {"\u2018", ": a typographic quote; use '"},
        {"\u2019", ": a typographic quote; use '"},
        {"\u201c", ": a typographic quote; use \""},
        {"\u201d", ": a typographic quote; use \""},
        {"\ufeff", ": a byte order mark may only start a file"},
    };

    for (size_t i = 0; i < COUNT_OF(HINTS); i++) {
        if (strlen(HINTS[i].text) == lexeme->length &&
            memcmp(HINTS[i].text, lexeme->text, lexeme->length) == 0) {
            return HINTS[i].hint;
        }
    }
    return (unsigned char)lexeme->text[0] > '\x7f'
               ? ": only strings and comments may hold characters outside ASCII"
               : "";
}

void source_malformed(Preprocessor *preprocessor, const Lexeme *lexeme)
{
    const char *text = source_describe(preprocessor, lexeme);

    switch (lexeme->kind) {
    case LEXEME_OPEN_STRING:
        source_error(preprocessor, "string is not closed on its line: %s", text);
        break;
    case LEXEME_BAD_CHARACTER:
        source_error(preprocessor, "character constant %s must hold exactly one byte", text);
        break;
    default:
        source_error(preprocessor, "stray %s%s", text, stray_hint(lexeme));
    }
}
