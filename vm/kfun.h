/*
 * Kernel functions. A kfun is declared once, beside its body:
 *
 *     KFUN(explode, "string *explode(string text, string separator)", "Splits ...")
 *     {
 *         return value_handle(split(vm, args[0].string, args[1].string));
 *     }
 *
 * The prototype is LPC, with `varargs` and `...`. The compiler checks calls against it, and the
 * interpreter checks the count and the outer type of the arguments before the body runs: only a
 * mixed parameter can be nil, none is a destructed object, and an `object` may be light-weight.
 * `args` lies on the VM stack, so it stays valid, and follows the collector, across calls into LPC.
 * A void kfun returns value_nil(). The doc text is Markdown, and goes into docs/kfuns.md.
 *
 * Some have a convention of their own:
 *
 *   sscanf       gets (text, format, number of lvalues), with 2 + that number of registers from
 *                `args` reserved. It returns its result, with the number of values to be assigned
 *                in args[1] and those values from args[2]. The compiler emits the assignments.
 *   call_other   is compiled to CALL_OTHER or CALL_NAMED.
 *   status_field, call_trace_frame, call_trace_field, call_trace_size
 *                are hidden, and stand for status(args...)[i] (arguments: args..., i),
 *                call_trace()[i], call_trace()[i][j] and sizeof(call_trace()).
 */
#ifndef VM_KFUN_H
#define VM_KFUN_H

#include "vm/program.h"

enum {
    MAX_KFUN_PARAMETERS = 8
};

typedef Value KfunBody(Vm *vm, Value *args, int count);

typedef struct Kfun {
    KfunBody *body;

    /* Parsed from the prototype at start-up; they mean what they do in a Function. */
    uint16_t parameter_count;
    uint16_t required;
    bool ellipsis;
    uint8_t accepts[MAX_KFUN_PARAMETERS];       /* type_tags(), less TAG_NIL unless mixed */
    uint16_t quick_count;                       /* up to so many arguments need no other check... */
    uint8_t quick_accepts[MAX_KFUN_PARAMETERS]; /* ...if they have these tags, none an object's */
    uint8_t quick_objects; /* a bit for each of those that may be an object too */
    Type parameters[MAX_KFUN_PARAMETERS];
    Type result;

    const char *name;
    const char *prototype;
    const char *doc;
    const char *file;   /* its family */
    int version;        /* the value of its KF_ macro */
    bool hidden;        /* LPC code cannot name it, and no header or manual lists it */
    bool checks_itself; /* `accepts` has every tag, since the body words its own errors */
    struct Kfun *next;
} Kfun;

/* Every declared kfun, linked by `next` before main() runs. */
extern Kfun *kfun_declarations;

#define KFUN_UNUSED __attribute__((unused))

/* After the doc text may come `.version = 1`, `.hidden = true` or `.checks_itself = true`. */
#define KFUN(identifier, prototype_text, ...)                                        \
    static KfunBody kfun_body_##identifier;                                          \
    __attribute__((constructor)) static void kfun_declare_##identifier(void)         \
    {                                                                                \
        static Kfun kfun = {.body = kfun_body_##identifier,                          \
                            .name = #identifier,                                     \
                            .file = __FILE__,                                        \
                            .prototype = prototype_text,                             \
                            .doc = __VA_ARGS__};                                     \
        kfun.next = kfun_declarations;                                               \
        kfun_declarations = &kfun;                                                   \
    }                                                                                \
    static Value kfun_body_##identifier(Vm *vm KFUN_UNUSED, Value *args KFUN_UNUSED, \
                                        int count KFUN_UNUSED)

/* Raises "Bad argument 2 for kfun NAME". Arguments are numbered from 1. */
_Noreturn void kfun_bad_argument(Vm *vm, const char *name, int number);

#endif
