/* Literals; see literal.h. literal_quote and literal_string are each other's inverse. */
#include "compiler/literal.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    OCTAL = 8,
    DECIMAL = 10,
    HEXADECIMAL = 16
};

/* HEXADECIMAL for a character that is no digit. */
static unsigned digit_value(char character)
{
    switch (character) {
    case '0' ... '9':
        return character - '0';
    case 'a' ... 'f':
        return character - 'a' + DECIMAL;
    case 'A' ... 'F':
        return character - 'A' + DECIMAL;
    default:
        return HEXADECIMAL;
    }
}

static char read_code(const char **cursor, const char *end, unsigned base, int digits)
{
    unsigned code = 0;
    while (digits-- > 0 && *cursor < end && digit_value(**cursor) < base) {
        code = code * base + digit_value(*(*cursor)++);
    }
    return (char)code;
}

/* Reads one character, which may be an escape sequence. */
static char read_character(const char **cursor, const char *end)
{
    static const char LETTERS[] = "abtnvfr";

    char character = *(*cursor)++;
    if (character != '\\' || *cursor == end) {
        return character;
    }
    if (digit_value(**cursor) < OCTAL) {
        return read_code(cursor, end, OCTAL, 3);
    }
    character = *(*cursor)++;
    if (character == 'x' && *cursor < end && digit_value(**cursor) < HEXADECIMAL) {
        return read_code(cursor, end, HEXADECIMAL, 2);
    }
    const char *letter = memchr(LETTERS, character, sizeof LETTERS - 1);
    return (char)(letter ? '\a' + (letter - LETTERS) : character);
}

const char *literal_integer(const Lexeme *lexeme, int64_t *value)
{
    const char *cursor = lexeme->text;
    const char *end = cursor + lexeme->length;

    if (lexeme->kind == LEXEME_CHARACTER) {
        cursor++;
        *value = (unsigned char)read_character(&cursor, end - 1);
        return NULL;
    }

    unsigned base = cursor[0] == '0' ? OCTAL : DECIMAL;
    if (lexeme->length > 2 && (cursor[1] == 'x' || cursor[1] == 'X')) {
        base = HEXADECIMAL;
        cursor += 2;
    }
    uint64_t number = 0;
    *value = 0;
    for (; cursor < end; cursor++) {
        unsigned digit = digit_value(*cursor);
        if (digit >= base) {
            return "starts with 0, so it is octal and cannot hold an 8 or a 9";
        }
        if (__builtin_mul_overflow(number, base, &number) ||
            __builtin_add_overflow(number, digit, &number) ||
            (base == DECIMAL && number > INT64_MAX)) {
            return "is too large for an int";
        }
    }
    *value = (int64_t)number;
    return NULL;
}

const char *literal_float(const Lexeme *lexeme, double *value)
{
    char *text = memory_text(lexeme->text, lexeme->length);
    double number = strtod(text, NULL);
    free(text);

    *value = isinf(number) ? 0.0 : number;
    return isinf(number) ? "is too large for a float" : NULL;
}

const char *literal_string(Arena *arena, const Lexeme *lexeme, uint32_t *length)
{
    const char *cursor = lexeme->text + 1;
    const char *end = lexeme->text + lexeme->length - 1;
    char *bytes = arena_alloc(arena, lexeme->length);
    uint32_t count = 0;

    while (cursor < end) {
        bytes[count++] = read_character(&cursor, end);
    }
    bytes[count] = '\0';
    *length = count;
    return bytes;
}

void literal_quote(Buffer *output, const char *bytes, size_t length)
{
    *VECTOR_ADD(*output) = '"';
    for (size_t i = 0; i < length; i++) {
        if (bytes[i] == '\n') {
            buffer_append(output, "\\n", 2);
        } else if (bytes[i] == '\0') {
            bool digit_follows = i + 1 < length && digit_value(bytes[i + 1]) < OCTAL;
            buffer_append(output, "\\000", digit_follows ? 4 : 2);
        } else {
            if (bytes[i] == '"' || bytes[i] == '\\') {
                *VECTOR_ADD(*output) = '\\';
            }
            *VECTOR_ADD(*output) = bytes[i];
        }
    }
    *VECTOR_ADD(*output) = '"';
}
