/*
 * Compiled programs. The compiler fills one in and seals it; from then on it is immutable, and
 * all executors run it at once.
 *
 * An object's program consists of parts: each program that it inherits, once, and itself last.
 * Inherited code is shared between its heirs, so it cannot know where its variables lie or which
 * override its calls reach. It names them by number, and the Part that it runs in translates.
 */
#ifndef VM_PROGRAM_H
#define VM_PROGRAM_H

#include "vm/opcodes.h"
#include "vm/string.h"

typedef struct Program Program;
typedef struct Part Part;

/* These numbers are stored in snapshots. */
typedef enum BaseType {
    TYPE_NIL = 0, /* of the literal */
    TYPE_INT = 1,
    TYPE_FLOAT = 2,
    TYPE_STRING = 3,
    TYPE_OBJECT = 4,
    TYPE_MAPPING = 5,
    TYPE_MIXED = 6,
    TYPE_VOID = 7,
} BaseType;

/* A declared type. */
typedef struct Type {
    uint8_t base;
    uint8_t stars;
    const String *class_name; /* of `object "/path"`: that program's interned name; else NULL */
} Type;

typedef enum Modifier {
    MODIFIER_PRIVATE = 1 << 0,
    MODIFIER_STATIC = 1 << 1,
    MODIFIER_NOMASK = 1 << 2,
    MODIFIER_ATOMIC = 1 << 3,
    MODIFIER_ELLIPSIS = 1 << 4,  /* the last parameter collects the remaining arguments */
    MODIFIER_UNDEFINED = 1 << 5, /* a prototype, whose code is one UNDEFINED */
} Modifier;

enum {
    MAX_PARAMETERS = 255,
    TARGET_CHECKS = 4,
};

/*
 * A call checks the arguments against `parameters`, gives missing ones their defaults and collects
 * the rest. So the code finds every parameter in place, and can trust those of type int and float.
 * It sets its own locals.
 */
typedef struct Function {
    Instruction *code;
    uint16_t register_count; /* at least 1 */
    uint16_t parameter_count;
    uint16_t required; /* parameters before the first optional or collecting one */
    uint8_t *accepts;  /* set by sealing: for each parameter, a bit for each tag that suits it */
    Type *parameters;  /* a collecting one has its elements' type; an unchecked one is mixed */
    Type result;
    uint32_t modifiers;
    uint32_t code_size;
    uint32_t *lines;     /* for each instruction, the line that call_trace() reports */
    const String *name;  /* interned */
    const String *label; /* set by sealing, and interned: as "/obj/thing:name", for reports */
    Program *program;
} Function;

typedef struct Variable {
    const String *name; /* interned */
    Type type;
    uint32_t modifiers;
} Variable;

/*
 * A function, and the part of the object's program that it runs in. What a call needs of the
 * function is repeated here, which saves it two dependent loads.
 */
typedef struct Target {
    const Function *function;
    const Part *part;
    const Instruction *code;
    uint16_t frame_size;            /* of the registers, in bytes */
    uint16_t plain_count;           /* the argument count that needs no more than `accepts` */
    uint8_t accepts[TARGET_CHECKS]; /* of the first parameters */
} Target;

struct Part {
    Program *program;
    uint32_t *offsets; /* for each of program->parts, the `offset` that it has in this object */
    Target *targets;   /* for each operand k of a CALL in that program, what it reaches here */
    uint32_t offset;   /* where its own variables begin among the object's, from 0 */
    bool is_private;   /* inherited privately along every path */
};

/* A function that can be called by name. Private, undefined and auto's static ones have none. */
typedef struct Symbol {
    const String *name; /* interned */
    Target target;
    bool is_static;
} Symbol;

struct Program {
    Symbol *symbols; /* a hash table, made by program_seal() */
    uint32_t symbol_mask;
    uint32_t part_count;
    Part *parts;        /* the auto object first, a program before its heirs, this one last */
    const String *name; /* interned, as "/obj/thing" */

    Function *functions; /* its own, prototypes included */
    uint32_t function_count;
    Variable *variables; /* its own */
    uint32_t variable_count;
    uint32_t total_variables; /* of all parts */
    Value *defaults;          /* set by sealing: the first value of each of those */

    Program **inherits; /* what the inherit hook answered, in order, after the auto object */
    uint32_t inherit_count;
    const Function **undefined; /* the prototypes of all parts that nothing defines */
    uint32_t undefined_count;
    bool unconstrained_float;

    const char *recipe; /* from which the compiler can make this program again */
    size_t recipe_size;
    struct Interface *interface; /* the compiler's own: what it needs to inherit this program */
    struct Master *master;       /* the kernel's own */
    uint32_t layout;             /* how often recompiling has changed the variables (vm/object.h) */
    Arena arena;                 /* holds all of the above */
};

Program *program_new(const char *name, size_t length);
void program_free(Program *program);

/* A string constant that lasts as long as the program. Short ones are interned. */
const String *program_string(Program *program, const char *text, size_t length);

/* The function must have its code. */
Target program_target(const Function *function, const Part *part);

/* Indexes the symbols, and rewrites the code of the program's own functions for the interpreter. */
void program_seal(Program *program, const Symbol *symbols, size_t symbol_count);

/* NULL if no function of that name can be called. */
const Symbol *program_find(const Program *program, const String *name);

/* The same for an interned name. */
ALWAYS_INLINE const Symbol *program_find_name(const Program *program, const String *name)
{
    for (uint32_t index = atomic_load_explicit(&name->hash, memory_order_relaxed);; index++) {
        const Symbol *symbol = &program->symbols[index & program->symbol_mask];
        if (LIKELY(symbol->name == name)) {
            return symbol;
        }
        if (symbol->name == NULL) {
            return NULL;
        }
    }
}

/* 1 if the program is or inherits the one of that interned name, -1 if privately, else 0. */
int program_inherits(const Program *program, const String *name);

/* A bit for each tag that a place of this type can hold. TAG_NIL stands for nil at any level. */
uint8_t type_tags(Type type);

/* 0, 0.0 or nil. */
Value type_default(Type type);

#endif
