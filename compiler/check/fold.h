/*
 * Constant folding. Each function returns the constant that an operation yields, an error node if
 * it is bound to fail, or NULL if it has to wait until run time. The operands are used up.
 */
#ifndef COMPILER_CHECK_FOLD_H
#define COMPILER_CHECK_FOLD_H

#include "compiler/tree.h"

Node *fold_binary(Compilation *c, SourcePosition at, Operator operation, Node *left, Node *right);
Node *fold_unary(Compilation *c, SourcePosition at, Operator operation, const Node *operand);
Node *fold_equal(Compilation *c, SourcePosition at, const Node *left, const Node *right);
Node *fold_cast(Compilation *c, SourcePosition at, int base, const Node *operand);
Node *fold_index(Compilation *c, SourcePosition at, const Node *string, const Node *index);
Node *fold_range(Compilation *c, SourcePosition at, const Node *string, const Node *from,
                 const Node *to);

bool constant_truth(const Node *constant);

/* Negative, zero or positive. Constants of different kinds are ordered by kind. */
int constant_compare(const Node *left, const Node *right);

#endif
