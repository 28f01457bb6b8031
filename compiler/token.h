/*
 * The tokens of LPC, as the preprocessor delivers them to the parser.
 *
 * A token is a plain value. Everything it points at lives until its preprocessor is freed.
 * Names and file names are interned: within one preprocessor, equal text is an equal pointer.
 */
#ifndef COMPILER_TOKEN_H
#define COMPILER_TOKEN_H

#include <stdint.h>

#define TOKEN_KEYWORDS(X)   \
    X(ATOMIC, "atomic")     \
    X(BREAK, "break")       \
    X(CASE, "case")         \
    X(CATCH, "catch")       \
    X(CONTINUE, "continue") \
    X(DEFAULT, "default")   \
    X(DO, "do")             \
    X(ELSE, "else")         \
    X(FLOAT, "float")       \
    X(FOR, "for")           \
    X(GOTO, "goto")         \
    X(IF, "if")             \
    X(INHERIT, "inherit")   \
    X(INT, "int")           \
    X(MAPPING, "mapping")   \
    X(MIXED, "mixed")       \
    X(NEW, "new")           \
    X(NIL, "nil")           \
    X(NOMASK, "nomask")     \
    X(OBJECT, "object")     \
    X(OPERATOR, "operator") \
    X(PRIVATE, "private")   \
    X(RETURN, "return")     \
    X(RLIMITS, "rlimits")   \
    X(STATIC, "static")     \
    X(STRING, "string")     \
    X(SWITCH, "switch")     \
    X(TRY, "try")           \
    X(VARARGS, "varargs")   \
    X(VOID, "void")         \
    X(WHILE, "while")

#define TOKEN_PUNCTUATORS(X)    \
    X(LEFT_PAREN, "(")          \
    X(RIGHT_PAREN, ")")         \
    X(LEFT_BRACKET, "[")        \
    X(RIGHT_BRACKET, "]")       \
    X(LEFT_BRACE, "{")          \
    X(RIGHT_BRACE, "}")         \
    X(COMMA, ",")               \
    X(SEMICOLON, ";")           \
    X(COLON, ":")               \
    X(QUESTION, "?")            \
    X(SCOPE, "::")              \
    X(RANGE, "..")              \
    X(ELLIPSIS, "...")          \
    X(ARROW, "->")              \
    X(INSTANCE_OF, "<-")        \
    X(PLUS, "+")                \
    X(MINUS, "-")               \
    X(STAR, "*")                \
    X(SLASH, "/")               \
    X(PERCENT, "%")             \
    X(AMPERSAND, "&")           \
    X(CARET, "^")               \
    X(BAR, "|")                 \
    X(TILDE, "~")               \
    X(NOT, "!")                 \
    X(SHIFT_LEFT, "<<")         \
    X(SHIFT_RIGHT, ">>")        \
    X(LESS, "<")                \
    X(GREATER, ">")             \
    X(LESS_EQUAL, "<=")         \
    X(GREATER_EQUAL, ">=")      \
    X(EQUAL, "==")              \
    X(NOT_EQUAL, "!=")          \
    X(AND, "&&")                \
    X(OR, "||")                 \
    X(INCREMENT, "++")          \
    X(DECREMENT, "--")          \
    X(ASSIGN, "=")              \
    X(PLUS_ASSIGN, "+=")        \
    X(MINUS_ASSIGN, "-=")       \
    X(STAR_ASSIGN, "*=")        \
    X(SLASH_ASSIGN, "/=")       \
    X(PERCENT_ASSIGN, "%=")     \
    X(AMPERSAND_ASSIGN, "&=")   \
    X(CARET_ASSIGN, "^=")       \
    X(BAR_ASSIGN, "|=")         \
    X(SHIFT_LEFT_ASSIGN, "<<=") \
    X(SHIFT_RIGHT_ASSIGN, ">>=")

typedef enum {
    TOKEN_END,
    TOKEN_NAME,
    TOKEN_INT_LITERAL, /* character constants too */
    TOKEN_FLOAT_LITERAL,
    TOKEN_STRING_LITERAL,
#define X(name, spelling) TOKEN_##name,
    TOKEN_KEYWORDS(X)
    TOKEN_PUNCTUATORS(X)
#undef X
        TOKEN_KIND_COUNT
} TokenKind;

/* A place in the source. Lines and columns count from 1; a column counts bytes. */
typedef struct {
    const char *file; /* "/dir/name.c" */
    int line;
    int column;
} SourcePosition;

typedef struct {
    TokenKind kind;
    uint32_t length;  /* of text */
    const char *text; /* a name, or a string literal's bytes, which may hold NUL; ends in a NUL */
    union {
        int64_t integer;
        double real;
    };
    SourcePosition position; /* a token that a macro made stands where the macro was used */
} Token;

/* The spelling of a keyword or punctuator; for the other kinds, words such as "end of file". */
const char *token_kind_text(TokenKind kind);

#endif
