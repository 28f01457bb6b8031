/* Which variables go into a save file, and the exact form that floats take there. */
#include "kernel/kfun/save_format.h"

#include "vm/vm.h"

#include <inttypes.h>
#include <math.h>

enum {
    FRACTION_BITS = 52,
    SHORT_DROPPED_BITS = 16, /* of a double, in the short form */
    SHORT_ZERO_BITS = 24,    /* that many low bits must be 0 for the short form to be chosen */
    QUAD_BIAS = 0x3fff,
    QUAD_EXPONENT = 0x7fff,
    QUAD_SIGN = 0x8000,
    QUAD_HEAD_DIGITS = 4,  /* the sign and the exponent */
    QUAD_KEPT_DIGITS = 15, /* of the fraction; the rest only decide the rounding */
};

SavedVariable *save_variables(Vm *vm, size_t *count)
{
    const Program *program = vm_program_of(vm, vm_self(vm));
    SavedVariable *saved = vm_scratch(vm, (program->total_variables + 1) * sizeof *saved);
    *count = 0;
    for (const Part *part = program->parts; part < program->parts + program->part_count; part++) {
        for (uint32_t i = 0; !part->is_private && i < part->program->variable_count; i++) {
            const Variable *variable = &part->program->variables[i];
            if (!(variable->modifiers & (MODIFIER_PRIVATE | MODIFIER_STATIC))) {
                saved[(*count)++] = (SavedVariable){variable, part->offset + i};
            }
        }
    }
    return saved;
}

static uint64_t low_bits(uint64_t bits, int count)
{
    return bits & ((UINT64_C(1) << count) - 1);
}

void save_float_to_digits(Buffer *text, double real)
{
    uint64_t bits = real == 0.0 ? 0 : value_float(real).bits;
    if (!isfinite(real) || (low_bits(bits, SHORT_ZERO_BITS) == 0 && !issubnormal(real))) {
        buffer_printf(text, "%012" PRIx64, bits >> SHORT_DROPPED_BITS);
        return;
    }
    int exponent;
    uint64_t significand = (uint64_t)ldexp(frexp(fabs(real), &exponent), FRACTION_BITS + 1);
    buffer_printf(text, "%04x%013" PRIx64 "0000000",
                  (real < 0.0 ? QUAD_SIGN : 0) | (exponent - 1 + QUAD_BIAS),
                  low_bits(significand, FRACTION_BITS));
}

static uint64_t hexadecimal(const char *digits, size_t count)
{
    char text[SAVE_LONG_DIGITS + 1] = {0};
    memcpy(text, digits, count);
    return strtoull(text, NULL, 16);
}

static double from_quadruple(const char *digits)
{
    const char *rest = digits + QUAD_HEAD_DIGITS + QUAD_KEPT_DIGITS;
    int head = (int)hexadecimal(digits, QUAD_HEAD_DIGITS);
    uint64_t fraction = hexadecimal(digits + QUAD_HEAD_DIGITS, QUAD_KEPT_DIGITS);
    fraction |= hexadecimal(rest, (size_t)(digits + SAVE_LONG_DIGITS - rest)) != 0;

    int exponent = head & QUAD_EXPONENT;
    int bits = 4 * QUAD_KEPT_DIGITS;
    double real =
        exponent == QUAD_EXPONENT && fraction != 0
            ? NAN
            : ldexp((double)(UINT64_C(1) << bits | fraction), exponent - QUAD_BIAS - bits);
    return (head & QUAD_SIGN) && real != 0.0 ? -real : real;
}

double save_float_from_digits(const char *digits, size_t count)
{
    if (count == SAVE_LONG_DIGITS) {
        return from_quadruple(digits);
    }
    double real = (Value){.bits = hexadecimal(digits, count) << SHORT_DROPPED_BITS}.real;
    return real == 0.0 || issubnormal(real) ? 0.0 : real;
}
