/*
 * The expression of an #if: C's operators on 64-bit integers that wrap, by precedence climbing.
 * As in DGD, both sides of every operator are computed, so `0 && 1 / 0` is an error; and one
 * token too many at the end, as in `#if DEBUG;`, is ignored.
 */
#include "compiler/literal.h"
#include "compiler/preprocessor/state.h"

enum {
    SHIFT_MASK = 63
};

typedef struct {
    Preprocessor *preprocessor;
    Lexeme next;
    int depth;
    bool failed; /* `next` then stays TOKEN_END */
} Condition;

static const uint8_t PRECEDENCE[UINT8_MAX + 1] = {
    [TOKEN_OR] = 1,          [TOKEN_AND] = 2,           [TOKEN_BAR] = 3,
    [TOKEN_CARET] = 4,       [TOKEN_AMPERSAND] = 5,     [TOKEN_EQUAL] = 6,
    [TOKEN_NOT_EQUAL] = 6,   [TOKEN_LESS] = 7,          [TOKEN_GREATER] = 7,
    [TOKEN_LESS_EQUAL] = 7,  [TOKEN_GREATER_EQUAL] = 7, [TOKEN_SHIFT_LEFT] = 8,
    [TOKEN_SHIFT_RIGHT] = 8, [TOKEN_PLUS] = 9,          [TOKEN_MINUS] = 9,
    [TOKEN_STAR] = 10,       [TOKEN_SLASH] = 10,        [TOKEN_PERCENT] = 10,
};

/* Gives up on the expression. True the first time, when the caller reports why. */
static bool fail(Condition *condition)
{
    bool first = !condition->failed;
    condition->failed = true;
    condition->next.kind = TOKEN_END;
    return first;
}

static int64_t unexpected(Condition *condition, const char *expected)
{
    Lexeme found = condition->next;
    if (fail(condition)) {
        source_error(condition->preprocessor, "expected %s in #if, found %s", expected,
                     source_describe(condition->preprocessor, &found));
    }
    return 0;
}

static void advance(Condition *condition)
{
    if (!condition->failed) {
        condition->next = expand_read(condition->preprocessor);
    }
}

static void expect(Condition *condition, TokenKind kind, const char *expected)
{
    if (condition->next.kind != kind) {
        unexpected(condition, expected);
    }
    advance(condition);
}

static bool descend(Condition *condition)
{
    if (++condition->depth > MAX_NESTING && fail(condition)) {
        source_error(condition->preprocessor, "#if expression is nested more than %d deep",
                     MAX_NESTING);
    }
    return !condition->failed;
}

static int64_t read_defined(Condition *condition)
{
    condition->next = input_read(condition->preprocessor);
    bool parenthesised = condition->next.kind == TOKEN_LEFT_PAREN;
    if (parenthesised) {
        condition->next = input_read(condition->preprocessor);
    }
    if (condition->next.kind != TOKEN_NAME) {
        return unexpected(condition, "a name after 'defined'");
    }
    bool defined = condition->next.identifier->macro != NULL;
    advance(condition);
    if (parenthesised) {
        expect(condition, TOKEN_RIGHT_PAREN, "')'");
    }
    return defined;
}

static int64_t read_choice(Condition *condition);

static int64_t read_operand(Condition *condition)
{
    Lexeme first = condition->next;
    int64_t value = 0;

    switch (first.kind) {
    case TOKEN_NAME:
        if (lexeme_is(&first, "defined")) {
            return read_defined(condition);
        }
        advance(condition);
        return 0;
    case TOKEN_INT_LITERAL:
    case LEXEME_CHARACTER: {
        const char *fault = literal_integer(&first, &value);
        if (fault != NULL && fail(condition)) {
            source_error(condition->preprocessor, "%s %s",
                         source_describe(condition->preprocessor, &first), fault);
        }
        advance(condition);
        return value;
    }
    case TOKEN_LEFT_PAREN:
        advance(condition);
        value = read_choice(condition);
        expect(condition, TOKEN_RIGHT_PAREN, "')'");
        return value;
    case TOKEN_PLUS:
    case TOKEN_MINUS:
    case TOKEN_TILDE:
    case TOKEN_NOT:
        advance(condition);
        value = descend(condition) ? read_operand(condition) : 0;
        condition->depth--;
        return first.kind == TOKEN_MINUS   ? (int64_t)(0 - (uint64_t)value)
               : first.kind == TOKEN_TILDE ? ~value
               : first.kind == TOKEN_NOT   ? !value
                                           : value;
    case TOKEN_END:
        return unexpected(condition, "an integer");
    default:
        return 0; /* and the token is left over */
    }
}

static int64_t divide(Condition *condition, TokenKind kind, int64_t left, int64_t right)
{
    if (right == 0) {
        if (fail(condition)) {
            source_error(condition->preprocessor, "division by zero in #if");
        }
        return 0;
    }
    if (right == -1) {
        return kind == TOKEN_SLASH ? (int64_t)(0 - (uint64_t)left) : 0;
    }
    return kind == TOKEN_SLASH ? left / right : left % right;
}

static int64_t apply(Condition *condition, TokenKind kind, int64_t left, int64_t right)
{
    switch (kind) {
    case TOKEN_OR:
        return left || right;
    case TOKEN_AND:
        return left && right;
    case TOKEN_BAR:
        return left | right;
    case TOKEN_CARET:
        return left ^ right;
    case TOKEN_AMPERSAND:
        return left & right;
    case TOKEN_EQUAL:
        return left == right;
    case TOKEN_NOT_EQUAL:
        return left != right;
    case TOKEN_LESS:
        return left < right;
    case TOKEN_GREATER:
        return left > right;
    case TOKEN_LESS_EQUAL:
        return left <= right;
    case TOKEN_GREATER_EQUAL:
        return left >= right;
    case TOKEN_SHIFT_LEFT:
        return (int64_t)((uint64_t)left << (right & SHIFT_MASK));
    case TOKEN_SHIFT_RIGHT:
        return left >> (right & SHIFT_MASK);
    case TOKEN_PLUS:
        return (int64_t)((uint64_t)left + (uint64_t)right);
    case TOKEN_MINUS:
        return (int64_t)((uint64_t)left - (uint64_t)right);
    case TOKEN_STAR:
        return (int64_t)((uint64_t)left * (uint64_t)right);
    default:
        return divide(condition, kind, left, right);
    }
}

/* Reads operators that bind more tightly than `floor`. */
static int64_t read_binary(Condition *condition, int floor)
{
    int64_t left = read_operand(condition);

    while (PRECEDENCE[condition->next.kind] > floor) {
        TokenKind kind = condition->next.kind;
        advance(condition);
        left = apply(condition, kind, left, read_binary(condition, PRECEDENCE[kind]));
    }
    return left;
}

static int64_t read_choice(Condition *condition)
{
    int64_t value = descend(condition) ? read_binary(condition, 0) : 0;

    if (condition->next.kind == TOKEN_QUESTION) {
        advance(condition);
        int64_t if_true = read_choice(condition);
        expect(condition, TOKEN_COLON, "':'");
        int64_t if_false = read_choice(condition);
        value = value ? if_true : if_false;
    }
    condition->depth--;
    return value;
}

bool condition_evaluate(Preprocessor *preprocessor)
{
    Condition condition = {.preprocessor = preprocessor};

    advance(&condition);
    int64_t value = read_choice(&condition);
    if (condition.next.kind != TOKEN_END && input_read(preprocessor).kind != TOKEN_END) {
        unexpected(&condition, "an operator");
    }
    return value != 0 && !condition.failed;
}
