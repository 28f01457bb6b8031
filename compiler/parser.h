/* What surrounds the grammar: its tokens, its syntax errors, and the way on after one. */
#ifndef COMPILER_PARSER_H
#define COMPILER_PARSER_H

#include "compiler/tree.h"

/* Reads the whole program. */
void parser_run(Compilation *c);

/* The rest is for grammar.y. */

/* Reads the next token into c->reader.token. */
const Token *parser_next(Compilation *c);

/* Reports that the latest token is not one of `expected`, as the grammar spells them. */
void parser_complain(Compilation *c, const char *const *expected, int count);

/* Skips what is left of a faulty statement in `block`. False at the end of the file. */
bool parser_skip_statement(Compilation *c, const Scope *block);

/* Skips what is left of a faulty declaration or function. */
bool parser_skip_definition(Compilation *c);

/* The name of the function that overloads an operator. */
Name *parser_operator_name(Compilation *c, const char *spelling);

#endif
