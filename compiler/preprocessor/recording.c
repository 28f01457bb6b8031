/*
 * Tokens as text again: one space between them, each on its own line of the source, in the layout
 * of DGD's preprocess_file. Scanning the text gives the same tokens, files and lines.
 */
#include <limits.h>

#include "compiler/literal.h"
#include "compiler/preprocessor/state.h"

/* A longer gap between two tokens is written as a #line. */
enum {
    MOST_NEWLINES = 10
};

static void move_to(Preprocessor *preprocessor, SourcePosition position)
{
    Recording *recording = &preprocessor->recording;
    int64_t gap = (int64_t)position.line - recording->line;

    if (position.file == recording->file && gap > 0 && gap <= MOST_NEWLINES) {
        buffer_append(&recording->text, "\n\n\n\n\n\n\n\n\n\n", gap);
    } else {
        size_t before = recording->text.count;
        buffer_printf(&recording->text, "\n#line %d", position.line);
        if (position.file != recording->file) {
            *VECTOR_ADD(recording->text) = ' ';
            literal_quote(&recording->text, position.file, strlen(position.file));
        }
        *VECTOR_ADD(recording->text) = '\n';
        input_spend(preprocessor, 0, recording->text.count - before);
    }
    recording->file = position.file;
    recording->line = position.line;
}

void recording_add(Preprocessor *preprocessor, const Token *token, const Lexeme *lexeme)
{
    Recording *recording = &preprocessor->recording;

    if (recording->pragmas != preprocessor->pragmas && !recording->omits_pragmas) {
        buffer_printf(&recording->text, "\n#pragma unconstrained_float");
        recording->pragmas = preprocessor->pragmas;
        recording->line = INT_MAX; /* so that a #line follows */
    }
    if (token->kind == TOKEN_END) {
        /* Wanted no longer: the end is delivered again and again, but written once. */
        *VECTOR_ADD(recording->text) = '\n';
        recording->wanted = false;
        return;
    }
    if (token->position.file == recording->file && token->position.line == recording->line) {
        *VECTOR_ADD(recording->text) = ' ';
    } else {
        move_to(preprocessor, token->position);
    }
    if (token->kind == TOKEN_STRING_LITERAL) {
        literal_quote(&recording->text, token->text, token->length);
    } else {
        buffer_append(&recording->text, lexeme->text, lexeme->length);
    }
}

void preprocessor_record(Preprocessor *preprocessor)
{
    preprocessor->recording.wanted = true;
}

SourceText preprocessor_recording(Preprocessor *preprocessor)
{
    Buffer *text = &preprocessor->recording.text;
    return (SourceText){buffer_text(text), text->count};
}

SourceText preprocessor_text(Preprocessor *preprocessor)
{
    preprocessor_record(preprocessor);
    preprocessor->recording.omits_pragmas = true;
    while (preprocessor_next(preprocessor).kind != TOKEN_END) {
    }
    return preprocessor_recording(preprocessor);
}
