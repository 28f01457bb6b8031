/*
 * The state of one compilation, shared by its stages. In order, they are:
 *
 *   parser.c, grammar.y   read tokens, and call the checker as each construct ends
 *   inherit.c             gathers the parts of the program, and what each name means in them
 *   check/                resolves names and types, and builds a typed tree (tree.h) for a function
 *   generate/             turns that tree into bytecode, after which it is freed
 *   link.c                lays out the parts, and binds calls and symbols
 *
 * LPC declares everything before its use, so one pass does, and errors come in source order.
 * Everything that a compilation holds hangs from this structure, because a hook may longjmp.
 */
#ifndef COMPILER_COMPILATION_H
#define COMPILER_COMPILATION_H

#include "compiler/compiler.h"
#include "compiler/generate/emit.h"
#include "compiler/names.h"
#include "compiler/preprocessor.h"
#include "compiler/recipe.h"

/* Each of these is a row in docs/limits.md. */
enum {
    MAX_ERRORS = 20,
    MAX_NESTING = 1000,
    MAX_PARTS = 512,
    MAX_FUNCTIONS = 20000,
    MAX_VARIABLES = 65535,
    MAX_INSTRUCTIONS = 2000000,
    MAX_TREE_MIB = 128,
    MAX_PARSER_DEPTH = 500000,
    MAX_STARS = 255,
    MAX_SPREAD_LVALUES = 255,
};

/* What the heirs of a program need to know beyond its Program. */
typedef struct Interface {
    bool is_auto;
    uint32_t call_count; /* of Targets in a Part that runs this program */
    bool *is_virtual;    /* for each of them, whether an heir's override replaces it */
} Interface;

/* How much of an inherited program the one being compiled can see. More is greater. */
typedef enum Visibility {
    VISIBILITY_HIDDEN,  /* another program inherits it privately */
    VISIBILITY_PRIVATE, /* this one does */
    VISIBILITY_PUBLIC,
} Visibility;

typedef enum Kinship {
    KINSHIP_NONE,
    KINSHIP_PRIVATE, /* the one inherits the other, but only privately */
    KINSHIP_PUBLIC,
} Kinship;

/* An inherited program, which becomes a Part. */
typedef struct Ancestor {
    Program *program;
    Visibility visibility;
    SourcePosition position; /* of the inherit that made it this visible */
    uint16_t *places;        /* for each of program->parts, its number among the ancestors */
    uint8_t *kinships;       /* for each ancestor up to this one, its Kinship */
    size_t arrival;          /* the number of the inherit that first made it visible */
} Ancestor;

/* What the operand of a CALL stands for: one declaration, or else whatever `name` ends up as. */
typedef struct Callee {
    Name *name;
    const Declaration *fixed;
} Callee;

typedef struct Reader {
    Token token; /* the latest */
    Token prior;
    TokenKind before_prior;
    Token function_name; /* the latest name before a '(' outside all functions */
    bool again;          /* the parser gets `token` once more */
    bool resumes;        /* after the latest syntax error, as if a ';' had come before `token` */
    bool has_resumed;    /* at `token` already */
    bool excusing;       /* every name up to the next ';' */
    bool ends_block;     /* the latest '}' did */
    int blocks;          /* braces that are open, apart from those of array literals */
    int literals;
    int preprocessor_errors;
} Reader;

/* The function whose body is being read. */
typedef struct Body {
    Function *function;
    bool unchecked; /* it has no result type, at typechecking level 0 */
    bool irregular; /* a label lets control enter a loop elsewhere than at its top */
    bool damaged;   /* some of it was skipped after a syntax error */
    struct Scope *scope;
    int next_register;
    int local_registers; /* the most that were in use at once */
} Body;

struct Compilation {
    CompileHost host;
    int typechecking;
    size_t string_size;
    Preprocessor *preprocessor;
    Program *program;
    Arena arena; /* lasts as long as the compilation */
    Arena tree;  /* lasts as long as one function */
    NameTable names;
    Recipe recipe;
    Reader reader;
    Body body;
    Emitter emitter;

    VECTOR(Program *) inherits;
    VECTOR(Ancestor) ancestors;
    bool inherits_closed;
    size_t inherited_variables;
    VECTOR(Declaration *) functions;
    VECTOR(Variable) variables;
    VECTOR(Callee) callees;
    size_t instruction_count;

    int error_count;
    SourcePosition last_error;
    bool unsettled; /* nothing has parsed since the last error, so a syntax error would be noise */
    bool stopped;   /* the rest of the source is ignored */
};

#endif
