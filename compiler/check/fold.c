/* Constant folding. It gives what the interpreter would, so that no program can tell. */
#include "compiler/check/fold.h"

#include "compiler/diagnostics.h"
#include "vm/convert.h"

#include <inttypes.h>
#include <math.h>

enum {
    INT_BITS = 64,
    QUOTED_LENGTH = 40,
};

static Node *fail(Compilation *c, SourcePosition at, const char *message)
{
    compile_error(c, at, "%s", message);
    return node_error(c, at);
}

bool constant_truth(const Node *constant)
{
    switch (constant->kind) {
    case NODE_INT:
        return constant->integer != 0;
    case NODE_FLOAT:
        return constant->real != 0.0;
    default:
        return constant->kind == NODE_STRING;
    }
}

#define ORDER(a, b) (((a) > (b)) - ((a) < (b)))

static int text_compare(const Text *left, const Text *right)
{
    size_t shared = left->length < right->length ? left->length : right->length;
    int order = memcmp(left->bytes, right->bytes, shared);
    return order ? order : ORDER(left->length, right->length);
}

int constant_compare(const Node *left, const Node *right)
{
    if (left->kind != right->kind) {
        return ORDER(left->kind, right->kind);
    }
    switch (left->kind) {
    case NODE_INT:
        return ORDER(left->integer, right->integer);
    case NODE_FLOAT:
        return ORDER(left->real, right->real);
    case NODE_STRING:
        return text_compare(left->text, right->text);
    default:
        return 0;
    }
}

static Node *fold_ints(Compilation *c, SourcePosition at, Operator operation, int64_t left,
                       int64_t right)
{
    uint64_t a = (uint64_t)left;
    uint64_t b = (uint64_t)right;
    uint64_t result = 0;
    switch (operation) {
    case OPERATOR_ADD:
        result = a + b;
        break;
    case OPERATOR_SUBTRACT:
        result = a - b;
        break;
    case OPERATOR_MULTIPLY:
        result = a * b;
        break;
    case OPERATOR_DIVIDE:
        if (right == 0) {
            return fail(c, at, "division by zero");
        }
        result = right == -1 ? 0 - a : (uint64_t)(left / right);
        break;
    case OPERATOR_MODULO:
        if (right == 0) {
            return fail(c, at, "modulus by zero");
        }
        result = right == -1 ? 0 : (uint64_t)(left % right);
        break;
    case OPERATOR_AND:
        result = a & b;
        break;
    case OPERATOR_OR:
        result = a | b;
        break;
    case OPERATOR_XOR:
        result = a ^ b;
        break;
    case OPERATOR_SHIFT_LEFT:
        result = b < INT_BITS ? a << b : 0;
        break;
    default:
        result = b < INT_BITS ? a >> b : 0;
        break;
    }
    return node_int(c, at, (int64_t)result);
}

static Node *fold_floats(Compilation *c, SourcePosition at, Operator operation, double left,
                         double right)
{
    double result = 0.0;
    switch (operation) {
    case OPERATOR_ADD:
        result = left + right;
        break;
    case OPERATOR_SUBTRACT:
        result = left - right;
        break;
    case OPERATOR_MULTIPLY:
        result = left * right;
        break;
    case OPERATOR_DIVIDE:
        result = right == 0.0 ? NAN : left / right;
        break;
    default:
        return NULL;
    }
    if (isnormal(result) || result == 0.0) {
        return node_float(c, at, result);
    }
    if (isfinite(result) || (preprocessor_pragmas(c->preprocessor) & PRAGMA_UNCONSTRAINED_FLOAT)) {
        return NULL;
    }
    return fail(c, at, isnan(result) ? "division by zero" : "the result is too large for a float");
}

static Text constant_text(Compilation *c, const Node *constant)
{
    if (constant->kind == NODE_STRING) {
        return *constant->text;
    }
    char *bytes = arena_alloc(&c->tree, NUMBER_TEXT_SIZE);
    size_t length = constant->kind == NODE_INT ? convert_int_to_text(constant->integer, bytes)
                                               : convert_float_to_text(constant->real, bytes);
    return (Text){.bytes = bytes, .length = length};
}

/* The room doubles, so a long sum of strings takes linear time. */
static Node *concatenate(Compilation *c, SourcePosition at, Text left, Text right)
{
    size_t length = left.length + right.length;
    if (length > c->string_size) {
        return fail(c, at, format_text(c, "this string is longer than %zu bytes", c->string_size));
    }
    if (c->stopped) {
        return node_error(c, at); /* the parser still reduces what it holds */
    }
    if (left.room < right.length) {
        left.bytes = memcpy(arena_alloc(&c->tree, 2 * length), left.bytes, left.length);
        left.room = 2 * length - left.length;
    }
    if (right.length > 0) {
        memcpy(left.bytes + left.length, right.bytes, right.length);
    }
    Node *node = node_string(c, at, left.bytes, length);
    node->text->room = left.room - right.length;
    return node;
}

static bool order_satisfies(Operator operation, int order)
{
    switch (operation) {
    case OPERATOR_LESS:
        return order < 0;
    case OPERATOR_LESS_EQUAL:
        return order <= 0;
    case OPERATOR_GREATER:
        return order > 0;
    default:
        return order >= 0;
    }
}

Node *fold_binary(Compilation *c, SourcePosition at, Operator operation, Node *left, Node *right)
{
    if ((operation == OPERATOR_SHIFT_LEFT || operation == OPERATOR_SHIFT_RIGHT) &&
        right->kind == NODE_INT && right->integer < 0 && !type_is(left->type, TYPE_OBJECT)) {
        return fail(c, at, "the shift count is negative");
    }
    if (!node_is_constant(left) || !node_is_constant(right) || left->kind == NODE_NIL ||
        right->kind == NODE_NIL) {
        return NULL;
    }
    if (operation == OPERATOR_ADD && (left->kind == NODE_STRING || right->kind == NODE_STRING)) {
        return concatenate(c, left->position, constant_text(c, left), constant_text(c, right));
    }
    if (left->kind != right->kind) {
        return NULL;
    }
    if (operation >= OPERATOR_LESS) {
        return node_int(c, at, order_satisfies(operation, constant_compare(left, right)));
    }
    if (left->kind == NODE_INT) {
        return fold_ints(c, at, operation, left->integer, right->integer);
    }
    return left->kind == NODE_FLOAT ? fold_floats(c, at, operation, left->real, right->real) : NULL;
}

Node *fold_unary(Compilation *c, SourcePosition at, Operator operation, const Node *operand)
{
    if (operand->kind == NODE_INT) {
        uint64_t bits = (uint64_t)operand->integer;
        return node_int(c, at, (int64_t)(operation == OPERATOR_NEGATE ? 0 - bits : ~bits));
    }
    if (operand->kind == NODE_FLOAT && operation == OPERATOR_NEGATE) {
        return node_float(c, at, -operand->real);
    }
    return NULL;
}

Node *fold_equal(Compilation *c, SourcePosition at, const Node *left, const Node *right)
{
    if (!node_is_constant(left) || !node_is_constant(right)) {
        return NULL;
    }
    return node_int(c, at, constant_compare(left, right) == 0);
}

static Node *fold_text_cast(Compilation *c, SourcePosition at, int base, const Text *text)
{
    int64_t integer = 0;
    double real = 0.0;
    if (base == TYPE_INT && convert_text_to_int(text->bytes, text->length, &integer)) {
        return node_int(c, at, integer);
    }
    if (base == TYPE_FLOAT && convert_text_to_float(text->bytes, text->length, &real)) {
        return isfinite(real) ? node_float(c, at, real) : NULL;
    }
    bool is_long = text->length > QUOTED_LENGTH;
    return fail(c, at,
                format_text(c, "\"%.*s%s\" cannot be converted to %s",
                            is_long ? QUOTED_LENGTH : (int)text->length, text->bytes,
                            is_long ? "..." : "", type_text(c, type_of(base))));
}

Node *fold_cast(Compilation *c, SourcePosition at, int base, const Node *operand)
{
    if (!node_is_constant(operand)) {
        return NULL;
    }
    if (base == TYPE_STRING) {
        Text text = constant_text(c, operand);
        return node_string(c, at, text.bytes, text.length);
    }
    if (operand->kind == NODE_STRING) {
        return fold_text_cast(c, at, base, operand->text);
    }
    if (base == TYPE_FLOAT) {
        return node_float(c, at, (double)operand->integer);
    }
    int64_t integer = 0;
    return convert_float_to_int(operand->real, &integer)
               ? node_int(c, at, integer)
               : fail(c, at, "this float is too large for an int");
}

Node *fold_index(Compilation *c, SourcePosition at, const Node *string, const Node *index)
{
    if (string->kind != NODE_STRING || index->kind != NODE_INT) {
        return NULL;
    }
    if ((uint64_t)index->integer >= string->text->length) {
        return fail(c, at,
                    format_text(c, "index %" PRId64 " is outside this string of length %zu",
                                index->integer, string->text->length));
    }
    return node_int(c, at, (unsigned char)string->text->bytes[index->integer]);
}

Node *fold_range(Compilation *c, SourcePosition at, const Node *string, const Node *from,
                 const Node *to)
{
    if (string->kind != NODE_STRING || (from && from->kind != NODE_INT) ||
        (to && to->kind != NODE_INT)) {
        return NULL;
    }
    int64_t length = (int64_t)string->text->length;
    int64_t first = from ? from->integer : 0;
    int64_t last = to ? to->integer : length - 1;
    if (first < 0 || last >= length || first > last + 1) {
        return fail(c, at,
                    format_text(c,
                                "the range %" PRId64 " .. %" PRId64
                                " does not fit this string of length %" PRId64,
                                first, last, length));
    }
    return node_string(c, at, string->text->bytes + first, (size_t)(last + 1 - first));
}
