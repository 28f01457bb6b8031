/*
 * The scanner cuts one text into lexemes: tokens as they are spelt, before any has a value.
 *
 * It never fails. What is not a token comes back as a lexeme of a malformed kind, because such text
 * is legal where it is skipped or turned into a string.
 */
#ifndef COMPILER_SCANNER_H
#define COMPILER_SCANNER_H

#include <stdbool.h>
#include <stddef.h>

#include "compiler/token.h"
#include "vm/memory.h"

/* A lexeme's kind is a TokenKind or one of these. Keywords are still TOKEN_NAME. */
enum {
    LEXEME_CHARACTER = TOKEN_KIND_COUNT,
    LEXEME_HASH,
    LEXEME_PASTE,
    LEXEME_DIRECTIVE,     /* a # that starts a line */
    LEXEME_HEADER_NAME,   /* <name>, where the scanner is told to expect one */
    LEXEME_BAD_CHARACTER, /* single quotes around no byte, or around several */
    LEXEME_STRAY,         /* a character that starts no token */
    LEXEME_OPEN_STRING,   /* a string that its line does not close */
    LEXEME_OPEN_COMMENT,  /* a comment that its file does not close */
    LEXEME_PARAMETER,     /* in a macro's body */
    LEXEME_END_OF_MACRO,  /* among pending lexemes: the macro may be expanded again from here */
};

enum {
    LEXEME_SPACED = 1 << 0,  /* white space precedes it */
    LEXEME_JOINED = 1 << 1,  /* it continues a word, as the x does in 0x */
    LEXEME_PAINTED = 1 << 2, /* a name met inside its own macro, never to be expanded */
    LEXEME_PASTED = 1 << 3,  /* in a macro: ## precedes it */
    LEXEME_QUOTED = 1 << 4,  /* in a macro: # precedes this parameter */
};

typedef struct {
    const char *text; /* the spelling; no NUL follows it */
    uint32_t length;
    uint8_t kind;
    uint8_t flags;
    uint16_t parameter;            /* the index of a LEXEME_PARAMETER */
    struct Identifier *identifier; /* of a name, once the preprocessor has looked it up */
} Lexeme;

/* The scanner works in place, and needs this much room after the text. */
enum {
    SCANNER_PADDING = 2
};

typedef struct {
    /* The user of the scanner may change these three. */
    int line;                 /* of the last lexeme's end */
    bool in_directive;        /* the end of the line reads as TOKEN_END, until this is cleared */
    bool expects_header_name; /* holds for one lexeme */

    int column;       /* of the last lexeme's start */
    int comment_line; /* where the last block comment started */
    void *flex;
    const char *text;
    const char *end;
    const char *line_start;
    const char *token_start;
    const char *word_end;
    bool at_line_start;
    bool spaced;
    VECTOR(uint32_t) splices; /* the offsets at which a backslash and newline were removed */
    size_t splices_passed;
} Scanner;

/* Starts on `text`, which it rewrites, and which the lexemes point into. `scanner` must not move.
 */
void scanner_open(Scanner *scanner, char *text, size_t length);

/* The next lexeme; TOKEN_END at the end of the text. */
Lexeme scanner_next(Scanner *scanner);

void scanner_close(Scanner *scanner);

#endif
