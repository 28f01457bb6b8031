/* Static types, and the rules by which they match. */
#ifndef COMPILER_TYPES_H
#define COMPILER_TYPES_H

#include "compiler/compilation.h"

/* The type of something whose error has been reported. It suits everything. */
enum {
    TYPE_ERROR = TYPE_VOID + 1
};

/* Modifiers that only the compiler knows. */
enum {
    MODIFIER_VARARGS = 1 << 16,
    MODIFIER_IMPLICIT = 1 << 17,  /* declared by being called from an unchecked function */
    MODIFIER_UNCHECKED = 1 << 18, /* its parameters are mixed, whatever they were declared as */
};

static inline Type type_of(int base)
{
    return (Type){.base = (uint8_t)base};
}

static inline bool type_is(Type type, int base)
{
    return type.base == base && type.stars == 0;
}

static inline bool type_is_number(Type type)
{
    return type_is(type, TYPE_INT) || type_is(type, TYPE_FLOAT);
}

static inline bool type_equal(Type a, Type b)
{
    return a.base == b.base && a.stars == b.stars && a.class_name == b.class_name;
}

/* Whether the types match. If so, and `common` is not NULL, it gets a type that covers both. */
bool type_match(Type a, Type b, Type *common);

Type type_array_of(Type element);

/* Of an array, or of mixed. */
Type type_element(Type array);

/* As it is written in LPC. */
const char *type_text(Compilation *c, Type type);

/* Whether one may be the prototype of the other. */
bool signature_agrees(const Function *a, const Function *b);

/* As "static int f(string, varargs int)". */
const char *signature_text(Compilation *c, const Function *function);

#endif
