/*
 * Checks operators. Where an operand is mixed, the result has the type that the operator yields
 * if it does not raise: 2 * x is an int, but 2 + x may be a string.
 */
#include "compiler/check/expression.h"
#include "compiler/check/fold.h"
#include "compiler/diagnostics.h"

const char *operator_text(Operator operation)
{
    static const char *const texts[] = {"+",  "-", "*",  "/", "%",  "&", "|", "^",  "<<",
                                        ">>", "<", "<=", ">", ">=", "-", "~", "++", "--"};
    return texts[operation];
}

static bool is_or_may_be(Type type, int base)
{
    return type_is(type, base) || type_is(type, TYPE_MIXED);
}

/* Whether the operator takes two values of this plain type. */
static bool takes_pair(Operator operation, Type type)
{
    if (type.stars > 0) {
        return operation == OPERATOR_ADD || operation == OPERATOR_SUBTRACT ||
               (operation >= OPERATOR_AND && operation <= OPERATOR_XOR);
    }
    switch (type.base) {
    case TYPE_INT:
        return true;
    case TYPE_FLOAT:
        return operation <= OPERATOR_DIVIDE || operation >= OPERATOR_LESS;
    case TYPE_STRING:
        return operation == OPERATOR_ADD || operation >= OPERATOR_LESS;
    default:
        return type.base == TYPE_MAPPING && operation == OPERATOR_ADD;
    }
}

static bool is_concatenation(Type left, Type right)
{
    if (type_is(left, TYPE_STRING)) {
        return type_is_number(right) || is_or_may_be(right, TYPE_STRING);
    }
    return type_is_number(left) && type_is(right, TYPE_STRING);
}

/* The type of the result, where comparisons are taken for arithmetic; or else void. */
static Type binary_type(Operator operation, Type left, Type right)
{
    Type mixed = type_of(TYPE_MIXED);
    Type none = type_of(TYPE_VOID);
    bool adds = operation == OPERATOR_ADD;
    if (type_is(left, TYPE_OBJECT)) {
        return type_of(TYPE_OBJECT);
    }
    if (type_is(left, TYPE_MIXED)) {
        if (right.base == TYPE_NIL && operation <= OPERATOR_SUBTRACT) {
            return none;
        }
        return adds && right.stars > 0 ? type_array_of(mixed) : mixed;
    }
    if (adds && is_concatenation(left, right)) {
        return type_of(TYPE_STRING);
    }
    if (type_is(left, TYPE_MAPPING) &&
        (operation == OPERATOR_SUBTRACT || operation == OPERATOR_AND)) {
        return right.stars > 0 || right.base == TYPE_MIXED ? left : none;
    }
    if (type_is(left, TYPE_STRING) && operation == OPERATOR_SUBTRACT) {
        return type_is(right, TYPE_MIXED) ? left : none; /* it compiles, though it always raises */
    }
    Type common;
    if (!takes_pair(operation, left) || right.base == TYPE_NIL ||
        !type_match(left, right, &common)) {
        return none;
    }
    if (left.stars > 0) {
        return common.stars > 0 ? common : type_array_of(mixed);
    }
    return adds ? common : left;
}

static const char *binary_hint(Operator operation, Type left, Type right)
{
    if (type_is_number(left) && type_is_number(right)) {
        if (left.base != right.base) {
            return "; cast one side, since int and float never mix";
        }
        return operation == OPERATOR_MODULO ? "; use fmod()" : "";
    }
    if (left.stars == right.stars + 1 && takes_pair(operation, left)) {
        return "; write ({ x }) for a single element";
    }
    if (type_is(left, TYPE_MAPPING) && operation == OPERATOR_SUBTRACT) {
        return "; the right side must be an array of keys";
    }
    if (operation == OPERATOR_ADD && type_is(left, TYPE_STRING) && type_is(right, TYPE_OBJECT)) {
        return "; use object_name()";
    }
    return "";
}

/*
 * An operand of a sum of strings. A number can be left to the operator, except where the other
 * operand may be nil and nil is the number 0.
 */
static Node *as_text(Compilation *c, Node *operand)
{
    if (type_is_number(operand->type) && !node_is_constant(operand) && c->typechecking == 2) {
        return operand;
    }
    return check_cast(c, operand->position, type_of(TYPE_STRING), operand);
}

/* Makes one constant of the two in s + "a" + "b". */
static bool join_suffixes(Compilation *c, Node *sum, Node *suffix)
{
    if (sum->kind != NODE_BINARY || sum->operation != OPERATOR_ADD ||
        !type_is(sum->type, TYPE_STRING) || sum->right->kind != NODE_STRING ||
        suffix->kind != NODE_STRING || c->stopped ||
        sum->right->text->length + suffix->text->length > c->string_size) {
        return false;
    }
    sum->right = fold_binary(c, suffix->position, OPERATOR_ADD, sum->right, suffix);
    return true;
}

/* Makes an operand of + that allocates an array of a size known to be an int as cheap as on DGD. */
static void cheapen_summand(Compilation *c, Node *operand)
{
    static const char twin_name[] = "allocate_summand";
    if (operand->kind != NODE_KFUN || operand->spreads || operand->list.count != 1 ||
        strncmp(operand->kfun->name, "allocate", strlen("allocate")) != 0 ||
        !type_is(operand->list.first->type, TYPE_INT) || c->typechecking < 2) {
        return;
    }
    const Kfun *twin = c->host.find_kfun(twin_name, strlen(twin_name));
    if (twin != NULL) {
        SourcePosition at = operand->position;
        BaseType base = operand->kfun->result.base;
        node_append(c, operand,
                    base == TYPE_INT     ? node_int(c, at, 0)
                    : base == TYPE_FLOAT ? node_float(c, at, 0.0)
                                         : node_new(c, NODE_NIL, type_of(TYPE_NIL), at));
        operand->kfun = twin;
    }
}

Node *check_binary(Compilation *c, SourcePosition at, Operator operation, Node *left, Node *right)
{
    left = check_value(c, left);
    right = check_value(c, right);
    if (node_is_error(left) || node_is_error(right)) {
        return node_error(c, at);
    }
    Type type = binary_type(operation, left->type, right->type);
    if (type.base == TYPE_VOID) {
        if (!c->body.unchecked) {
            compile_error(c, at, "operator %s cannot take %s and %s%s", operator_text(operation),
                          type_text(c, left->type), type_text(c, right->type),
                          binary_hint(operation, left->type, right->type));
            return node_error(c, at);
        }
        type = type_of(TYPE_MIXED);
    }
    Node *folded = fold_binary(c, at, operation, left, right);
    if (folded) {
        return folded;
    }
    if (operation == OPERATOR_ADD && type_is(type, TYPE_STRING) && !c->body.unchecked) {
        left = as_text(c, left);
        right = as_text(c, right);
        if (join_suffixes(c, left, right)) {
            return left;
        }
    }
    if (operation == OPERATOR_ADD) {
        cheapen_summand(c, left);
        cheapen_summand(c, right);
    }
    Node *node = operation >= OPERATOR_LESS
                     ? node_with(c, NODE_COMPARE, type_of(TYPE_INT), at, left, right, NULL)
                     : node_with(c, NODE_BINARY, type, at, left, right, NULL);
    node->operation = operation;
    return node;
}

Node *check_unary(Compilation *c, SourcePosition at, Operator operation, Node *operand)
{
    operand = check_value(c, operand);
    Type type = operand->type;
    if (node_is_error(operand)) {
        return operand;
    }
    if (!is_or_may_be(type, TYPE_INT) && !type_is(type, TYPE_OBJECT) &&
        (operation == OPERATOR_COMPLEMENT || !type_is(type, TYPE_FLOAT))) {
        if (!c->body.unchecked) {
            compile_error(c, at, "operator %s cannot take %s", operator_text(operation),
                          type_text(c, type));
            return node_error(c, at);
        }
        type = type_of(TYPE_MIXED);
    }
    Node *node = fold_unary(c, at, operation, operand);
    if (node == NULL) {
        node = node_with(c, NODE_UNARY, type_of(type.base), at, operand, NULL, NULL);
        node->operation = operation;
    }
    return node;
}

Node *check_equal(Compilation *c, SourcePosition at, Node *left, Node *right)
{
    left = check_value(c, left);
    right = check_value(c, right);
    if (!value_suits(c, left, right->type) && !value_suits(c, right, left->type) &&
        !c->body.unchecked) {
        compile_error(c, at, "cannot compare %s with %s%s", type_text(c, left->type),
                      type_text(c, right->type), mismatch_hint(right, left->type));
        return node_error(c, at);
    }
    Node *folded = fold_equal(c, at, left, right);
    return folded ? folded : node_with(c, NODE_EQUAL, type_of(TYPE_INT), at, left, right, NULL);
}

Node *check_not(Compilation *c, SourcePosition at, Node *operand)
{
    operand = check_condition(c, operand);
    if (node_is_error(operand)) {
        return operand;
    }
    if (node_is_constant(operand)) {
        return node_int(c, at, !constant_truth(operand));
    }
    return node_with(c, NODE_NOT, type_of(TYPE_INT), at, operand, NULL, NULL);
}

/* A run of one operator becomes one node, however long it is. */
static Node *extend_run(Compilation *c, SourcePosition at, NodeKind kind, Type type, Node *left,
                        Node *right)
{
    Node *run = left;
    if (left->kind != kind) {
        run = node_new(c, kind, type, at);
        node_append(c, run, left);
    }
    node_append(c, run, right);
    run->type = type;
    return run;
}

Node *check_logical(Compilation *c, SourcePosition at, NodeKind kind, Node *left, Node *right)
{
    left = check_condition(c, left);
    right = check_condition(c, right);
    if (node_is_constant(left) && node_is_constant(right)) {
        bool first = constant_truth(left);
        return node_int(c, at, first == (kind == NODE_OR) ? first : constant_truth(right));
    }
    return extend_run(c, at, kind, type_of(TYPE_INT), left, right);
}

Node *check_comma(Compilation *c, SourcePosition at, Node *left, Node *right)
{
    return extend_run(c, at, NODE_COMMA, right->type, left, right);
}

static Type choice_type(const Compilation *c, const Node *yes, const Node *no)
{
    Type common;
    if (yes->type.base == TYPE_VOID || no->type.base == TYPE_VOID) {
        return type_of(TYPE_VOID);
    }
    if (type_match(yes->type, no->type, &common)) {
        return common.base == TYPE_NIL ? type_of(TYPE_MIXED) : common;
    }
    if (c->typechecking < 2 && node_is_nil(c, yes) && !type_is_number(no->type)) {
        return no->type;
    }
    if (c->typechecking < 2 && node_is_nil(c, no) && !type_is_number(yes->type)) {
        return yes->type;
    }
    return type_of(TYPE_MIXED);
}

Node *check_choice(Compilation *c, SourcePosition at, Node *condition, Node *yes, Node *no)
{
    condition = check_condition(c, condition);
    Type type = choice_type(c, yes, no);
    if (node_is_constant(condition)) {
        Node *taken = constant_truth(condition) ? yes : no;
        if (node_is_constant(taken) && type_equal(taken->type, type)) {
            return taken;
        }
    }
    return node_with(c, NODE_CHOICE, type, at, condition, yes, no);
}
