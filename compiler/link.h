/* The last stage: makes a sealed Program of what has been declared and generated. */
#ifndef COMPILER_LINK_H
#define COMPILER_LINK_H

#include "compiler/compilation.h"

/* Reports what can be known only at the end: missing definitions and unresolved clashes. */
void link_check(Compilation *c);

void link_program(Compilation *c);

#endif
