/*
 * Names. A compilation has one Name for each spelling, and it holds what that spelling currently
 * means in each of LPC's name spaces, so a token is looked up once and a use costs nothing more.
 */
#ifndef COMPILER_NAMES_H
#define COMPILER_NAMES_H

#include "compiler/token.h"
#include "vm/kfun.h"

typedef struct Name Name;

/* A function or prototype, of this program or an inherited one. */
typedef struct Declaration {
    Function *function;
    uint32_t part;
    uint32_t fixed_call;      /* 1 + the operand of a CALL that reaches exactly this; or 0 */
    SourcePosition position;  /* of one in this program */
    struct Declaration *next; /* of the same name, in an earlier part */
} Declaration;

/* Which of several inherited declarations holds. With a rival, the name is ambiguous. */
typedef struct Choice {
    Declaration *winner;
    Declaration *rival;
} Choice;

typedef struct Global {
    const Name *name;
    Type type;
    uint32_t part;
    uint32_t index;
    SourcePosition position; /* of one in this program */
} Global;

struct Name {
    const char *text; /* ends in a NUL */
    uint32_t length;
    uint32_t hash;
    const String *interned; /* once something lasting needs it */
    Name *next;             /* in order of first appearance */

    struct Local *local;
    Global *global;

    Declaration *own;
    Declaration *inherited; /* all that are not private functions */
    Choice visible;         /* among those, for this program */
    Choice exported;        /* and for its heirs and call_other() */
    uint32_t virtual_call;  /* 1 + the operand of a CALL that an heir can redirect; or 0 */

    uint16_t ancestor; /* 1 + the number of the inherited program of this name; or 0 */
    uint16_t labelled; /* likewise, of the inherit with this label */
    bool excused;      /* an error has been reported that explains why it may be undeclared */
    struct GotoLabel *label;
};

typedef struct NameTable {
    Name **slots;
    uint32_t mask;
    uint32_t count;
    Name *first, *last;
    Arena arena;
} NameTable;

/* The text must end in a NUL and outlive the table. */
Name *names_get(NameTable *table, const char *text, size_t length);
Name *names_get_interned(NameTable *table, const String *interned);
void names_free(NameTable *table);

const String *name_interned(Name *name);

#define NAME_OF(compilation, literal) \
    names_get(&(compilation)->names, "" literal, sizeof(literal) - 1)

#endif
