/* The preprocessor as the parser sees it: expanded lexemes become tokens, with values. */
#include "compiler/literal.h"
#include "compiler/preprocessor/state.h"

Preprocessor *preprocessor_create(const SourceHost *host, const SourceSettings *settings)
{
    Preprocessor *preprocessor = memory_zeroed(1, sizeof *preprocessor);

    preprocessor->host = *host;
    if (settings != NULL) {
        preprocessor->settings = *settings;
    }
    identifiers_init(preprocessor);
    return preprocessor;
}

void preprocessor_free(Preprocessor *preprocessor)
{
    if (preprocessor == NULL) {
        return;
    }
    while (preprocessor->input != NULL) {
        input_pop(preprocessor);
    }
    VECTOR_FREE(preprocessor->conditionals);
    VECTOR_FREE(preprocessor->pending);
    VECTOR_FREE(preprocessor->scratch);
    VECTOR_FREE(preprocessor->arguments);
    VECTOR_FREE(preprocessor->text);
    VECTOR_FREE(preprocessor->message);
    VECTOR_FREE(preprocessor->recording.text);
    arena_free(&preprocessor->arena);
    free(preprocessor->buckets);
    free(preprocessor);
}

bool preprocessor_open(Preprocessor *preprocessor, const char *file, const SourceText *text)
{
    const SourceHost *host = &preprocessor->host;
    SourceText contents;

    if (text != NULL) {
        contents = *text;
    } else if (!host->read_file(host->context, &preprocessor->arena, file, &contents)) {
        return false;
    }
    input_push(preprocessor, file, contents);
    macros_init(preprocessor);
    if (preprocessor->settings.standard_include != NULL) {
        include_standard(preprocessor);
    }
    return true;
}

void preprocessor_open_recording(Preprocessor *preprocessor, const char *file, SourceText text)
{
    preprocessor->replaying = true;
    input_push(preprocessor, file, text);
}

/* Fills in the kind and the value. False if the lexeme makes no token. */
static bool evaluate(Preprocessor *preprocessor, const Lexeme *lexeme, Token *token)
{
    const char *fault = NULL;

    token->kind = lexeme->kind;
    switch (lexeme->kind) {
    case TOKEN_NAME:
        token->kind = lexeme->identifier->kind;
        token->text = lexeme->identifier->text;
        token->length = lexeme->length;
        return true;
    case TOKEN_INT_LITERAL:
    case LEXEME_CHARACTER:
        token->kind = TOKEN_INT_LITERAL;
        fault = literal_integer(lexeme, &token->integer);
        break;
    case TOKEN_FLOAT_LITERAL:
        fault = literal_float(lexeme, &token->real);
        break;
    case TOKEN_STRING_LITERAL:
        token->text = literal_string(&preprocessor->arena, lexeme, &token->length);
        return true;

    /* These two still make a token, which spares the parser an error of its own. */
    case LEXEME_BAD_CHARACTER:
        token->kind = TOKEN_INT_LITERAL;
        source_malformed(preprocessor, lexeme);
        return true;
    case LEXEME_OPEN_STRING:
        token->kind = TOKEN_STRING_LITERAL;
        token->text = "";
        source_malformed(preprocessor, lexeme);
        return true;

    default:
        if (lexeme->kind < TOKEN_KIND_COUNT) {
            return true;
        }
        source_malformed(preprocessor, lexeme);
        return false;
    }
    if (fault != NULL) {
        source_error(preprocessor, "%s %s", source_describe(preprocessor, lexeme), fault);
    }
    return true;
}

/* Whether there is more to read after the end of the current file. */
static bool leave_file(Preprocessor *preprocessor)
{
    directive_end_file(preprocessor);
    if (preprocessor->aborted || preprocessor->input->includer == NULL) {
        return false;
    }
    input_pop(preprocessor);
    return true;
}

Token preprocessor_next(Preprocessor *preprocessor)
{
    for (;;) {
        Lexeme lexeme = expand_read(preprocessor);
        if (lexeme.kind == LEXEME_DIRECTIVE) {
            directive_run(preprocessor);
            continue;
        }
        if (lexeme.kind == TOKEN_END && leave_file(preprocessor)) {
            continue;
        }
        Token token = {.position = input_position(preprocessor)};
        if (evaluate(preprocessor, &lexeme, &token)) {
            if (preprocessor->recording.wanted) {
                recording_add(preprocessor, &token, &lexeme);
            }
            return token;
        }
    }
}

unsigned preprocessor_pragmas(const Preprocessor *preprocessor)
{
    return preprocessor->pragmas;
}

int preprocessor_error_count(const Preprocessor *preprocessor)
{
    return preprocessor->error_count;
}

bool preprocessor_aborted(const Preprocessor *preprocessor)
{
    return preprocessor->aborted;
}
