/* Inheritance: which programs this one consists of, and what each name means among them. */
#ifndef COMPILER_INHERIT_H
#define COMPILER_INHERIT_H

#include "compiler/tree.h"

/* An inherit statement. `label` may be NULL. */
void inherit_path(Compilation *c, SourcePosition at, uint32_t modifiers, Name *label,
                  const Node *path);

void inherit_program(Compilation *c, SourcePosition at, Program *program, bool is_private);

/* Ends the list of inherits, if it is still open, and declares what they bring. */
void inherit_close(Compilation *c);

/* What label::name() means. */
Choice inherit_choose_under(const Compilation *c, const Name *label, const Name *name);

/* The number of the part that is being compiled. */
static inline uint32_t own_part(const Compilation *c)
{
    return (uint32_t)c->ancestors.count;
}

/* Whether it is a static function of the auto object. */
bool declaration_acts_as_kfun(const Compilation *c, const Declaration *declaration);

/* Whether an override takes over the plain calls that this program makes to it. */
bool declaration_is_virtual(const Compilation *c, const Declaration *declaration);

#endif
