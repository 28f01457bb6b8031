/*
 * The preprocessor: source text in, the parser's tokens out.
 *
 *     Preprocessor *preprocessor = preprocessor_create(&host, &settings);
 *     if (preprocessor_open(preprocessor, "/obj/room.c", NULL)) {
 *         while ((token = preprocessor_next(preprocessor)).kind != TOKEN_END) ...
 *     }
 *     preprocessor_free(preprocessor);
 *
 * It has no global state, so a host callback may start another compilation. A malformed token or
 * directive is reported to the host and skipped; the parser sees only well-formed tokens.
 */
#ifndef COMPILER_PREPROCESSOR_H
#define COMPILER_PREPROCESSOR_H

#include "compiler/source.h"
#include "compiler/token.h"

typedef struct Preprocessor Preprocessor;

typedef enum {
    PRAGMA_UNCONSTRAINED_FLOAT = 1 << 0,
} Pragma;

/* Copies both structures and calls no callback. `settings` may be NULL for a replay. */
Preprocessor *preprocessor_create(const SourceHost *host, const SourceSettings *settings);

/* Releases everything, also after a callback has left by longjmp. Accepts NULL. */
void preprocessor_free(Preprocessor *preprocessor);

/*
 * Starts on the program in `file` ("/obj/room.c"), preceded by the standard include. The source is
 * `text`, which is copied, or the file's contents if `text` is NULL. Returns false, and reports
 * nothing, if that file cannot be read.
 */
bool preprocessor_open(Preprocessor *preprocessor, const char *file, const SourceText *text);

/*
 * Starts on text from preprocessor_recording instead. It yields the tokens, files, lines and
 * pragmas that were recorded, expands no macro and calls no callback but `report`.
 */
void preprocessor_open_recording(Preprocessor *preprocessor, const char *file, SourceText text);

/* The next token. After the last one, or a fatal error, it is TOKEN_END every time. */
Token preprocessor_next(Preprocessor *preprocessor);

/* Where the last token or directive stands. Its file is NULL if no input is open. */
SourcePosition preprocessor_position(const Preprocessor *preprocessor);

/* The Pragma bits that the source has set so far. */
unsigned preprocessor_pragmas(const Preprocessor *preprocessor);

/* How many errors the preprocessor has reported. */
int preprocessor_error_count(const Preprocessor *preprocessor);

/* Whether an error cut the input short, so that a syntax error at its end would be noise. */
bool preprocessor_aborted(const Preprocessor *preprocessor);

/* Asks that the tokens be recorded. Call it before the first preprocessor_next. */
void preprocessor_record(Preprocessor *preprocessor);

/*
 * The tokens delivered so far, as source text with #line and #pragma directives. It is valid until
 * the next call on this preprocessor.
 */
SourceText preprocessor_recording(Preprocessor *preprocessor);

/*
 * Reads all tokens and returns them as the kfun preprocess_file shows them: a recording without
 * pragmas. What was reported as an error is left out.
 */
SourceText preprocessor_text(Preprocessor *preprocessor);

#endif
