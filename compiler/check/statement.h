/*
 * The checker's side of statements. One that encloses others has a function for its start, which
 * opens a Scope, and one for its end, which closes it. NULL is the empty statement.
 */
#ifndef COMPILER_CHECK_STATEMENT_H
#define COMPILER_CHECK_STATEMENT_H

#include "compiler/tree.h"

/* statement.c */
Scope *check_scope_open(Compilation *c, SourcePosition at);
Scope *check_scope_close(Compilation *c);

/* After a syntax error: closes what is open inside `scope`, which may be NULL. */
void scope_abandon(Compilation *c, const Scope *scope);

void block_open(Compilation *c, SourcePosition at);
void block_add(Compilation *c, Node *statement);
void block_add_declaration(Compilation *c, SourcePosition at);
Node *block_close(Compilation *c, SourcePosition at);

Node *check_if(Compilation *c, SourcePosition at, Node *condition, Node *yes, Node *no);
Node *check_return(Compilation *c, SourcePosition at, Node *value);

void check_loop_open(Compilation *c, SourcePosition at);
Node *check_loop_close(Compilation *c, SourcePosition at, NodeKind kind, Node *condition,
                       Node *step, Node *body);
Node *check_for(Compilation *c, SourcePosition at, Node *start, Node *loop);
Node *check_break(Compilation *c, SourcePosition at);
Node *check_continue(Compilation *c, SourcePosition at);
Node *check_goto(Compilation *c, SourcePosition at, Name *name);
JumpTarget *check_label(Compilation *c, SourcePosition at, Name *name);
Node *check_labelled(Compilation *c, SourcePosition at, JumpTarget *target, Node *labelled);
JumpTarget *jump_target_new(Compilation *c);

/* Around the body of a catch, try or rlimits. */
void guard_open(Compilation *c, SourcePosition at);
Node *guard_close(Compilation *c, Node *body);

/* Opens the block of a try's handler. Returns the variable, if it has one. */
Local *handler_open(Compilation *c, SourcePosition at, Name *name);
Node *check_try(Compilation *c, SourcePosition at, Node *body, Local *error, Node *handler);
void check_limits(Compilation *c, Node *depth, Node *ticks);
Node *check_rlimits(Compilation *c, SourcePosition at, Node *depth, Node *ticks, Node *body);

/* switch.c */
Node *switch_open(Compilation *c, SourcePosition at, Node *subject);
Node *switch_close(Compilation *c, SourcePosition at, Node *subject, Node *body);

/* `high` is NULL unless the label is a range. */
JumpTarget *check_case(Compilation *c, SourcePosition at, Node *low, Node *high);
JumpTarget *check_default(Compilation *c, SourcePosition at);

#endif
