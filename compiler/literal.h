/*
 * The values of literals, from their spelling.
 *
 * The scanner has matched the spelling already; what can still be wrong is a number's range.
 */
#ifndef COMPILER_LITERAL_H
#define COMPILER_LITERAL_H

#include "compiler/scanner.h"

/* Reads an integer or a character constant. Returns NULL, or what is wrong with it. */
const char *literal_integer(const Lexeme *lexeme, int64_t *value);

/* Returns NULL, or what is wrong with the number. */
const char *literal_float(const Lexeme *lexeme, double *value);

/* The bytes that a string literal stands for, followed by a NUL. */
const char *literal_string(Arena *arena, const Lexeme *lexeme, uint32_t *length);

/* Appends the string literal that stands for these bytes. */
void literal_quote(Buffer *output, const char *bytes, size_t length);

#endif
