/* Checks the expressions that are not operators, assignments or calls. */
#include "compiler/check/expression.h"
#include "compiler/check/declare.h"
#include "compiler/check/fold.h"
#include "compiler/diagnostics.h"

Node *check_value(Compilation *c, Node *node)
{
    if (node->type.base != TYPE_VOID) {
        return node;
    }
    if (node->kind == NODE_CALL || node->kind == NODE_KFUN) {
        const char *name =
            node->kind == NODE_KFUN ? node->kfun->name : c->callees.items[node->callee].name->text;
        compile_error(c, node->position, "%s() is void, so it has no value to use", name);
    } else {
        compile_error(c, node->position, "this expression is void, so it has no value to use");
    }
    return node_error(c, node->position);
}

void check_untyped_use(const Compilation *c, Node *node)
{
    if (node->kind == NODE_GLOBAL && node->checked && c->typechecking > 0) {
        node->checked = false;
        node->type = type_of(TYPE_MIXED);
    }
}

Node *check_condition(Compilation *c, Node *node)
{
    check_untyped_use(c, node);
    return check_value(c, node);
}

Node *check_nil(Compilation *c, SourcePosition at)
{
    return c->typechecking < 2 ? node_int(c, at, 0) : node_new(c, NODE_NIL, type_of(TYPE_NIL), at);
}

Node *check_string(Compilation *c, SourcePosition at, const char *bytes, size_t length)
{
    if (length > c->string_size) {
        compile_error(c, at, "this string is longer than %zu bytes", c->string_size);
        return node_error(c, at);
    }
    return node_string(c, at, bytes, length);
}

Node *check_variable(Compilation *c, SourcePosition at, Name *name, bool global_only)
{
    if (name->local && !global_only) {
        Node *node = node_new(c, NODE_LOCAL, name->local->type, at);
        node->local = name->local;
        return node;
    }
    if (name->global == NULL) {
        report_unknown_variable(c, at, name);
        return node_error(c, at);
    }
    Type type = c->body.unchecked ? type_of(TYPE_MIXED) : name->global->type;
    Node *node = node_new(c, NODE_GLOBAL, type, at);
    node->global = name->global;
    /* At level 0 an unchecked function may have stored anything. */
    node->checked = type_is_number(type) || (c->typechecking == 0 && !type_is(type, TYPE_MIXED));
    return node;
}

/* Whether none is void. */
static bool check_elements(Compilation *c, NodeList elements)
{
    bool valid = true;
    for (Node *element = elements.first; element; element = element->next) {
        valid &= check_value(c, element) == element;
        check_untyped_use(c, element);
    }
    return valid;
}

static Type common_type(NodeList elements)
{
    Type common = elements.first->type;
    for (const Node *element = elements.first->next; element; element = element->next) {
        if (!type_match(common, element->type, &common)) {
            return type_of(TYPE_MIXED);
        }
    }
    return common;
}

Node *check_array(Compilation *c, SourcePosition at, NodeList elements)
{
    bool is_typed = c->typechecking == 2 && elements.first;
    Type type = type_array_of(is_typed ? common_type(elements) : type_of(TYPE_MIXED));
    return check_elements(c, elements) ? node_of_list(c, NODE_ARRAY, type, at, elements)
                                       : node_error(c, at);
}

Node *check_mapping(Compilation *c, SourcePosition at, NodeList keys_and_values)
{
    check_elements(c, keys_and_values);
    return node_of_list(c, NODE_MAPPING, type_of(TYPE_MAPPING), at, keys_and_values);
}

static bool is_sequence(Type type)
{
    return type.stars > 0 || type.base == TYPE_STRING;
}

/* Reports what cannot be indexed, or not by this; `index` may be an open end. */
static bool check_subscript(Compilation *c, SourcePosition at, const Node *container, Node *index)
{
    Type type = container->type;
    if (node_is_error(container) || (index && node_is_error(check_value(c, index)))) {
        return false;
    }
    if (c->body.unchecked) {
        return true;
    }
    if (type_is_number(type) || type.base == TYPE_NIL) {
        compile_error(c, at, "%s cannot be indexed", type_text(c, type));
        return false;
    }
    if (index && is_sequence(type) && !type_match(index->type, type_of(TYPE_INT), NULL)) {
        compile_error(c, index->position, "the index of %s is %s, expected int",
                      type.stars ? "an array" : "a string", type_text(c, index->type));
        return false;
    }
    return true;
}

Node *check_index(Compilation *c, SourcePosition at, Node *container, Node *index)
{
    container = check_value(c, container);
    if (!check_subscript(c, at, container, index)) {
        return node_error(c, at);
    }
    Node *folded = fold_index(c, at, container, index);
    if (folded) {
        return folded;
    }
    Type type = type_of(TYPE_MIXED);
    bool is_trace =
        container->kind == NODE_KFUN && strcmp(container->kfun->name, "call_trace") == 0;
    if (is_sequence(container->type) && !c->body.unchecked && !is_trace) {
        type = container->type.stars ? type_element(container->type) : type_of(TYPE_INT);
    }
    check_untyped_use(c, index);
    Node *node = node_with(c, NODE_INDEX, type, at, container, index, NULL);
    node->checked = !type_is(type, TYPE_MIXED);
    return node;
}

Node *check_range(Compilation *c, SourcePosition at, Node *container, Node *from, Node *to)
{
    container = check_value(c, container);
    if (!check_subscript(c, at, container, from) || !check_subscript(c, at, container, to)) {
        return node_error(c, at);
    }
    Node *folded = fold_range(c, at, container, from, to);
    if (folded) {
        return folded;
    }
    Type type = c->body.unchecked ? type_of(TYPE_MIXED) : container->type;
    /* x[0 .. n] is x[.. n], which shows in the number that an error gives to the argument n. */
    if (is_sequence(type) && from && from->kind == NODE_INT && from->integer == 0) {
        from = NULL;
    }
    if (type_is(type, TYPE_OBJECT)) {
        type.class_name = NULL;
    }
    return node_with(c, NODE_RANGE, type, at, container, from, to);
}

static bool is_convertible(Type type)
{
    return type_is_number(type) || type_is(type, TYPE_STRING);
}

static bool narrows(Type from, Type to)
{
    if (from.base == TYPE_MIXED) {
        return from.stars <= to.stars && to.base != TYPE_VOID;
    }
    return from.base == TYPE_OBJECT && to.base == TYPE_OBJECT && from.stars == to.stars;
}

Node *check_cast(Compilation *c, SourcePosition at, Type type, Node *operand)
{
    if (type.base == TYPE_VOID) {
        compile_error(c, at, "nothing can be cast to void; an unused value needs no cast");
        return node_error(c, at);
    }
    operand = check_value(c, operand);
    Type from = operand->type;
    if (node_is_error(operand) || type.base == TYPE_ERROR) {
        return node_new(c, NODE_ERROR, type, at);
    }
    if (type_equal(from, type)) {
        return operand;
    }
    if (is_convertible(type) && (is_convertible(from) || type_is(from, TYPE_MIXED))) {
        Node *folded = fold_cast(c, at, type.base, operand);
        return folded ? folded : node_with(c, NODE_CAST, type, at, operand, NULL, NULL);
    }
    if (!narrows(from, type)) {
        compile_error(c, at, "cannot cast %s to %s%s", type_text(c, from), type_text(c, type),
                      type.base == TYPE_MIXED && type.stars <= from.stars && from.base != TYPE_NIL
                          ? "; it can be used as one without a cast"
                          : "");
        return node_error(c, at);
    }
    Node *node = node_with(c, NODE_NARROW, type, at, operand, NULL, NULL);
    node->checked = type_is(from, TYPE_MIXED) || (type.stars == 0 && type.class_name);
    return node;
}

Node *check_instance_of(Compilation *c, SourcePosition at, Node *object, const Node *path)
{
    Type type = declare_object_type(c, path);
    object = check_value(c, object);
    if (!c->body.unchecked && !node_is_error(object) && !type_is(object->type, TYPE_OBJECT) &&
        !type_is(object->type, TYPE_MIXED)) {
        compile_error(c, at, "the left side of <- is %s, expected object",
                      type_text(c, object->type));
    }
    Node *node = node_with(c, NODE_INSTANCE_OF, type_of(TYPE_INT), at, object, NULL, NULL);
    node->name = type.class_name;
    return node;
}

Node *check_catch(Compilation *c, SourcePosition at, Node *body)
{
    return node_with(c, NODE_CATCH, type_of(TYPE_STRING), at, body, NULL, NULL);
}
