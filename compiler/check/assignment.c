/*
 * Checks assignments. `x op= y` and `x++` become `x = x op y`, where for an element the second x
 * is a NODE_OLD_VALUE, so that its container and index are evaluated once.
 */
#include "compiler/check/expression.h"
#include "compiler/diagnostics.h"

bool value_suits(const Compilation *c, const Node *value, Type type)
{
    if ((node_is_nil(c, value) || value->type.base == TYPE_NIL) && !type_is_number(type)) {
        return type.base != TYPE_VOID;
    }
    return type_match(value->type, type, NULL);
}

Node *value_as(Compilation *c, Node *value, Type type)
{
    bool narrows_mixed = type_is(value->type, TYPE_MIXED) && !type_is(type, TYPE_MIXED);
    bool narrows_class = type.stars == 0 && type.class_name &&
                         type.class_name != value->type.class_name && !node_is_nil(c, value);
    if (!narrows_mixed && !narrows_class) {
        return value;
    }
    Node *node = node_with(c, NODE_NARROW, type, value->position, value, NULL, NULL);
    node->checked = true;
    return node;
}

const char *mismatch_hint(const Node *value, Type type)
{
    if (value->kind == NODE_INT && value->integer == 0 && !type_is_number(type)) {
        return "; did you mean nil?";
    }
    if (type_is(type, TYPE_FLOAT) && type_is(value->type, TYPE_INT)) {
        return value->kind == NODE_INT ? "; write the number with a decimal point"
                                       : "; convert it with (float)";
    }
    if (type_is(type, TYPE_INT) && type_is(value->type, TYPE_FLOAT)) {
        return "; convert it with (int)";
    }
    if (type_is(type, TYPE_STRING) && value->kind == NODE_INDEX &&
        type_is(value->left->type, TYPE_STRING)) {
        return "; s[i] is a character code, and s[i .. i] a string";
    }
    return "";
}

bool check_lvalue(Compilation *c, Node *user, const Node *target, const char *action)
{
    if (node_is_error(target)) {
        return false;
    }
    if (target->kind == NODE_LOCAL && target->local->is_read_only) {
        compile_error(c, target->position, "%s cannot change %s: a caught error is read-only",
                      action, target->local->name->text);
        return false;
    }
    if (target->kind == NODE_LOCAL) {
        user->writes |= register_bit(target->local->slot);
    } else if (target->kind == NODE_INDEX) {
        if (target->left->kind == NODE_LOCAL && node_may_be_string(target->left)) {
            user->writes |= register_bit(target->left->local->slot);
        }
    } else if (target->kind != NODE_GLOBAL) {
        compile_error(c, target->position, "%s needs a variable or an element%s", action,
                      target->kind == NODE_RANGE ? ", not a range" : "");
        return false;
    }
    return true;
}

static void report_mismatch(Compilation *c, SourcePosition at, const Node *target, Type value,
                            const char *hint)
{
    const char *place = "this element";
    if (target->kind == NODE_LOCAL) {
        place = target->local->name->text;
    } else if (target->kind == NODE_GLOBAL) {
        place = target->global->name->text;
    }
    compile_error(c, at, "cannot assign %s to %s, which is %s%s", type_text(c, value), place,
                  type_text(c, target->type), hint);
}

static Node *store(Compilation *c, SourcePosition at, NodeKind kind, Node *target, Node *value,
                   uint64_t writes)
{
    if (!value_suits(c, value, target->type)) {
        report_mismatch(c, at, target, value->type, mismatch_hint(value, target->type));
        return node_error(c, at);
    }
    Node *node =
        node_with(c, kind, target->type, at, target, value_as(c, value, target->type), NULL);
    node->writes |= writes;
    return node;
}

static Node *check_unpack(Compilation *c, SourcePosition at, const Node *targets, Node *value)
{
    if (targets->list.count == 0) {
        compile_error(c, at, "there is nothing to assign to in ({ })");
        return node_error(c, at);
    }
    if (value->type.stars == 0 && value->type.base != TYPE_MIXED && !node_is_error(value) &&
        !c->body.unchecked) {
        compile_error(c, at, "cannot assign %s to a list of variables, which needs an array",
                      type_text(c, value->type));
        return node_error(c, at);
    }
    Type element = c->body.unchecked ? type_of(TYPE_MIXED) : type_element(value->type);
    Node *node = node_with(c, NODE_UNPACK, value->type, at, (Node *)targets, value, NULL);
    node->list = targets->list;
    for (Node *target = node->list.first; target; target = target->next) {
        if (target->kind == NODE_GLOBAL && !c->body.unchecked) {
            target->type = target->global->type; /* as an element it may have lost its type */
        }
        if (check_lvalue(c, node, target, "assignment") &&
            !type_match(element, target->type, NULL)) {
            report_mismatch(c, target->position, target, element, "");
        }
    }
    return node;
}

Node *check_assign(Compilation *c, SourcePosition at, Node *target, Node *value)
{
    value = check_value(c, value);
    if (target->kind == NODE_ARRAY) {
        return check_unpack(c, at, target, value);
    }
    Node effects = {0};
    if (!check_lvalue(c, &effects, target, "assignment")) {
        return node_error(c, at);
    }
    return store(c, at, NODE_ASSIGN, target, value, effects.writes);
}

/* What stands for the target on the right side. */
static Node *old_value(Compilation *c, const Node *target)
{
    if (target->kind == NODE_INDEX) {
        return node_new(c, NODE_OLD_VALUE, target->type, target->position);
    }
    return arena_copy(&c->tree, target, sizeof *target);
}

static Node *update(Compilation *c, SourcePosition at, NodeKind kind, Operator operation,
                    Node *target, Node *value)
{
    const char *action = operation < OPERATOR_INCREMENT ? "assignment" : operator_text(operation);
    Node effects = {0};
    if (!check_lvalue(c, &effects, target, action)) {
        return node_error(c, at);
    }
    Node *old = old_value(c, target);
    Node *result =
        value ? check_binary(c, at, operation, old, value) : check_unary(c, at, operation, old);
    Node *node = store(c, at, kind, target, result, effects.writes);
    node->third = old->kind == NODE_OLD_VALUE ? old : NULL;
    return node;
}

Node *check_update(Compilation *c, SourcePosition at, Operator operation, Node *target, Node *value)
{
    if (operation == OPERATOR_ADD && type_is_number(target->type)) {
        value = value_as(c, value, target->type);
    }
    return update(c, at, NODE_ASSIGN, operation, target, value);
}

Node *check_step(Compilation *c, SourcePosition at, NodeKind kind, Operator operation, Node *target)
{
    return update(c, at, kind, operation, target, NULL);
}
