/* Declarations of variables and functions, and the scopes of a function's body. */
#ifndef COMPILER_CHECK_DECLARE_H
#define COMPILER_CHECK_DECLARE_H

#include "compiler/tree.h"

/* What the declarators of one declaration share. Without a type, `type` is that of nil. */
typedef struct Specifier {
    uint32_t modifiers;
    Type type;
} Specifier;

/* A name with its stars. A parameter also has its own specifier. */
typedef struct Declarator {
    Name *name;
    SourcePosition position;
    int stars;
    Specifier specifier;
    struct Declarator *next;
    struct Declarator *parameters; /* of a function, last first */
    bool collects;                 /* they end in ... */
} Declarator;

Declarator *declarator_new(Compilation *c, SourcePosition at, int stars, Name *name);

/* The type `object path`, as the driver resolves it. */
Type declare_object_type(Compilation *c, const Node *path);
Type declare_stars(Compilation *c, SourcePosition at, Type type, int stars);

/* A local variable inside a function, else a global one. */
void declare_variable(Compilation *c, Specifier specifier, const Declarator *declarator);
void declare_prototype(Compilation *c, Specifier specifier, const Declarator *declarator);

/* A function that is called before it is declared. */
Declaration *declare_implicit(Compilation *c, SourcePosition at, Name *name);

/* Opens the function's outer block. */
void declare_function_start(Compilation *c, Specifier specifier, const Declarator *declarator);

/* Generates the code unless `body` is NULL, and frees the tree. */
void declare_function_end(Compilation *c, const Node *body);

/* Adds a variable to the innermost block. */
Local *declare_local(Compilation *c, SourcePosition at, Name *name, Type type);

#endif
