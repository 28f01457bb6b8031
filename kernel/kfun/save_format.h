/* What save_object() and restore_object() must agree on. docs/files.md describes the format. */
#ifndef KERNEL_KFUN_SAVE_FORMAT_H
#define KERNEL_KFUN_SAVE_FORMAT_H

#include "vm/program.h"

enum {
    SAVE_SHORT_DIGITS = 12, /* the top 48 bits of a double */
    SAVE_LONG_DIGITS = 24,  /* the top 96 bits of an IEEE quadruple */
};

/* A byte of the first string is written as a backslash and the same byte of the second. */
#define SAVE_ESCAPED_BYTES "\0\a\b\t\n\v\f\r\"\\"
#define SAVE_ESCAPE_LETTERS "0abtnvfr\"\\"

enum {
    SAVE_ESCAPE_COUNT = sizeof SAVE_ESCAPE_LETTERS - 1
};

typedef struct SavedVariable {
    const Variable *declaration;
    uint32_t index; /* among the object's variables */
} SavedVariable;

/* The variables of the running object that belong in a save file, in its order, as scratch. */
SavedVariable *save_variables(Vm *vm, size_t *count);

/* Appends a float's bits in hexadecimal, in the short form if that loses nothing. */
void save_float_to_digits(Buffer *text, double real);

/* Reads either form. The caller has checked that there are that many hexadecimal digits. */
double save_float_from_digits(const char *digits, size_t count);

#endif
