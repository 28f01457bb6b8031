/*
 * The generator: a checked tree in, register bytecode out.
 *
 * Locals live in registers, and temporaries form a stack above them. An expression is generated
 * for one of four purposes: to be an operand, to fill a given register, to branch, or for its
 * effects. An operand that is a local is used where it lies, unless something that is evaluated
 * before the use assigns to it.
 */
#ifndef COMPILER_GENERATE_GENERATE_H
#define COMPILER_GENERATE_GENERATE_H

#include "compiler/tree.h"

/* statement.c */
void generate_function(Compilation *c, const Node *body);

/* expression.c */

/* A register that holds the value: a local, or a temporary that stays taken. */
Register generate_operand(Compilation *c, const Node *node);

/* The same, for a value that must outlast `later` writes to locals. */
Register generate_kept(Compilation *c, const Node *node, uint64_t later);

/* Into the next temporary. */
Register generate_pushed(Compilation *c, const Node *node);

/* A local is written only when all that the expression reads has been read. */
void generate_into(Compilation *c, const Node *node, Register to);
void generate_effect(Compilation *c, const Node *node);

/* Raises unless the register suits the type. */
void generate_check(Compilation *c, int line, Register value, Type type);

/* Whether it is an int constant that can be an operand k, also negated or plus one. */
bool node_is_small(const Node *node);

/* operator.c */
void generate_unary(Compilation *c, const Node *node, Register to);
void generate_binary(Compilation *c, const Node *node, Register to);
void generate_truth(Compilation *c, const Node *node, Register to);

/* Jumps if the truth of the value is `sense`. */
void generate_branch(Compilation *c, const Node *node, bool sense, Label target);

/* assignment.c */

/* A NODE_ASSIGN, NODE_POSTFIX or NODE_UNPACK. Returns its value as an operand, if that is wanted.
 */
Register generate_assignment(Compilation *c, const Node *node, bool wanted);
Register generate_sscanf(Compilation *c, const Node *node);

/* An expression that is a statement by itself. */
void generate_expression_statement(Compilation *c, const Node *node);

/* private.c */

/* Around a loop. The first returns what the second takes. */
uint64_t private_begin(Compilation *c, const Node *loop);
void private_end(Compilation *c, uint64_t added);

/* The local that the node changes, if it has the form s[i] = c; else NULL. */
const Node *private_string_store(const Node *node);

/* The same for m += n, a += b and a = a[i .. j]. */
const Node *private_replacement(const Node *node);

/* The first of its two registers if the local, which may be NULL, is private here; else 0. */
Register private_mark(const Compilation *c, const Node *local);

/* call.c */
void generate_call(Compilation *c, const Node *node, Register to);

/* Fetches one part of status() or call_trace() alone. False if the node is anything else. */
bool generate_field(Compilation *c, const Node *index, Register to);

#endif
