/*
 * The checker's side of expressions. The grammar calls one of these as each construct ends, with
 * operands that are already checked. None returns NULL: a mistake gives a node of TYPE_ERROR.
 *
 * The generator relies on one promise: an expression of type int or float has that tag when it has
 * been evaluated. Where the source cannot vouch for that, the node is marked `checked`.
 */
#ifndef COMPILER_CHECK_EXPRESSION_H
#define COMPILER_CHECK_EXPRESSION_H

#include "compiler/tree.h"

/* The name in a call, with what stands before it. */
typedef struct CallName {
    Name *name;
    Name *label;
    bool inherited; /* :: is written */
} CallName;

typedef struct Arguments {
    NodeList list;
    bool spreads;
    int line; /* of the opening parenthesis */
} Arguments;

/* expression.c */
Node *check_nil(Compilation *c, SourcePosition at);
Node *check_string(Compilation *c, SourcePosition at, const char *bytes, size_t length);
Node *check_variable(Compilation *c, SourcePosition at, Name *name, bool global_only);
Node *check_array(Compilation *c, SourcePosition at, NodeList elements);
Node *check_mapping(Compilation *c, SourcePosition at, NodeList keys_and_values);
Node *check_index(Compilation *c, SourcePosition at, Node *container, Node *index);
Node *check_range(Compilation *c, SourcePosition at, Node *container, Node *from, Node *to);
Node *check_cast(Compilation *c, SourcePosition at, Type type, Node *operand);
Node *check_instance_of(Compilation *c, SourcePosition at, Node *object, const Node *path);
Node *check_catch(Compilation *c, SourcePosition at, Node *body);

/* Refuses the result of a void function. */
Node *check_value(Compilation *c, Node *node);

/* The same, for a value whose truth alone matters. */
Node *check_condition(Compilation *c, Node *node);

/* Drops a check that only typed instructions need, from a value that goes to none. */
void check_untyped_use(const Compilation *c, Node *node);

/* operator.c */
Node *check_unary(Compilation *c, SourcePosition at, Operator operation, Node *operand);
Node *check_binary(Compilation *c, SourcePosition at, Operator operation, Node *left, Node *right);
Node *check_equal(Compilation *c, SourcePosition at, Node *left, Node *right);
Node *check_not(Compilation *c, SourcePosition at, Node *operand);
Node *check_logical(Compilation *c, SourcePosition at, NodeKind kind, Node *left, Node *right);
Node *check_comma(Compilation *c, SourcePosition at, Node *left, Node *right);
Node *check_choice(Compilation *c, SourcePosition at, Node *condition, Node *yes, Node *no);
const char *operator_text(Operator operation);

/* assignment.c */
Node *check_assign(Compilation *c, SourcePosition at, Node *target, Node *value);
Node *check_update(Compilation *c, SourcePosition at, Operator operation, Node *target,
                   Node *value);
Node *check_step(Compilation *c, SourcePosition at, NodeKind kind, Operator operation,
                 Node *target);

/* Whether `target` can be stored in, by what `action` names. If so, `user` notes the write. */
bool check_lvalue(Compilation *c, Node *user, const Node *target, const char *action);

/* Whether the value may be given to a place of that type. */
bool value_suits(const Compilation *c, const Node *value, Type type);

/* A value that suits the type, with the run-time check that it needs, if any. */
Node *value_as(Compilation *c, Node *value, Type type);

/* A way to mend a value that does not suit, starting with "; ", or else "". */
const char *mismatch_hint(const Node *value, Type type);

/* call.c */
Node *check_call(Compilation *c, SourcePosition at, CallName callee, Arguments arguments);
Node *check_send(Compilation *c, SourcePosition at, Node *object, Name *name, Arguments arguments);
Node *check_new(Compilation *c, SourcePosition at, Node *path, Arguments arguments);

#endif
