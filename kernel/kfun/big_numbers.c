/*
 * The asn_ kfuns: whole numbers of any size, as strings in two's complement with the most
 * significant byte first. libcrypto does the arithmetic on sign and magnitude, as DGD does.
 *
 * A call into libcrypto cannot be interrupted. So each is paid for first, by an estimate of its
 * steps on 64-bit words, and one that would take more than some seconds is refused.
 */
#include "vm/kfun.h"
#include "vm/vm.h"

#include <math.h>
#include <openssl/bn.h>
#include <openssl/err.h>

#define MAX_STEPS 0x1p32

enum {
    MAX_NUMBER_BYTES = 16 << 20,
    WORD_BYTES = 8,
    WORD_BITS = 64,
    INVERSE_STEPS_PER_TICK = 32,
    SIGN_BIT = 0x80,
};

/*
 * The numbers of one kfun call. They are freed together, also after an error. libcrypto wants all
 * taken from a context before it calculates with that.
 */
typedef struct Calculation {
    Vm *vm;
    BN_CTX *context;
    BIGNUM *left, *right, *modulus, *exponent;
    BIGNUM *spare; /* for a result that may not be written over an operand */
} Calculation;

static void require(const Calculation *calculation, bool succeeded)
{
    if (!succeeded) {
        ERR_clear_error();
        vm_error(calculation->vm, "Out of memory for a big number");
    }
}

static void free_context(void *context)
{
    BN_CTX_end(context);
    BN_CTX_free(context);
}

static Calculation begin(Vm *vm)
{
    BN_CTX *context = BN_CTX_new();
    Calculation calculation = {.vm = vm, .context = context};
    require(&calculation, context != NULL);
    BN_CTX_start(context);
    vm_defer(vm, free_context, context);
    calculation.left = BN_CTX_get(context);
    calculation.right = BN_CTX_get(context);
    calculation.modulus = BN_CTX_get(context);
    calculation.exponent = BN_CTX_get(context);
    calculation.spare = BN_CTX_get(context);
    require(&calculation, calculation.spare != NULL); /* once one has failed, all do */
    return calculation;
}

static void pay(Vm *vm, double steps, int steps_per_tick)
{
    if (steps > MAX_STEPS) {
        vm_error(vm, "Numbers too large for one calculation");
    }
    vm_charge(vm, (int64_t)steps / steps_per_tick);
    vm_check_ticks(vm);
}

static double words(const BIGNUM *number)
{
    return (double)BN_num_bits(number) / WORD_BITS;
}

static bool is_negative(const String *string)
{
    return string->length > 0 && (string->text[0] & SIGN_BIT) != 0;
}

/* Changes the sign of a number in two's complement. */
static void negate(unsigned char *bytes, size_t length)
{
    bool carry = true;
    for (size_t i = length; i-- > 0;) {
        bytes[i] = (unsigned char)(~bytes[i] + carry);
        carry = carry && bytes[i] == 0;
    }
}

static BIGNUM *decode(const Calculation *calculation, Value value, BIGNUM *number)
{
    const String *string = value.string;
    if (string->length > MAX_NUMBER_BYTES) {
        vm_error(calculation->vm, "Number longer than %d MiB", MAX_NUMBER_BYTES >> 20);
    }
    vm_charge(calculation->vm, 1 + string->length / WORD_BYTES);
    const unsigned char *magnitude = (const unsigned char *)string->text;
    if (is_negative(string)) {
        unsigned char *copy = vm_scratch(calculation->vm, string->length);
        negate(memcpy(copy, magnitude, string->length), string->length);
        magnitude = copy;
    }
    require(calculation, BN_bin2bn(magnitude, (int)string->length, number) != NULL);
    BN_set_negative(number, is_negative(string));
    return number;
}

/* The compiler lets a last modulus be left out, as DGD's does. */
static BIGNUM *decode_modulus(const Calculation *calculation, const char *kfun, const Value *args,
                              int count, int index)
{
    if (count <= index) {
        vm_error(calculation->vm, "Too few arguments for kfun %s", kfun);
    }
    BIGNUM *modulus = decode(calculation, args[index], calculation->modulus);
    if (BN_is_zero(modulus) || BN_is_negative(modulus)) {
        vm_error(calculation->vm, "Invalid modulus");
    }
    return modulus;
}

/* Ends the calculation, with the shortest string for `number`. */
static Value finish(const Calculation *calculation, const BIGNUM *number)
{
    size_t length = (size_t)BN_num_bits(number) / 8 + 1;
    unsigned char *bytes = vm_scratch(calculation->vm, length);
    require(calculation, BN_bn2binpad(number, bytes, (int)length) >= 0);
    if (BN_is_negative(number)) {
        negate(bytes, length);
    }
    bool redundant = length > 1 && bytes[0] == UINT8_MAX && (bytes[1] & SIGN_BIT) != 0;
    vm_finish_deferred(calculation->vm);
    return value_string(string_new(calculation->vm, (char *)bytes + redundant, length - redundant));
}

static void pay_for_division(Vm *vm, const BIGNUM *dividend, const BIGNUM *divisor)
{
    double quotient_words = words(dividend) - words(divisor);
    pay(vm, quotient_words > 0 ? quotient_words * fmax(words(divisor), 1) : 0, 1);
}

/* Reduces the magnitude in place, and keeps the sign. */
static BIGNUM *reduce(const Calculation *calculation, BIGNUM *number, const BIGNUM *modulus)
{
    if (BN_ucmp(number, modulus) >= 0) {
        pay_for_division(calculation->vm, number, modulus);
        require(calculation, BN_mod(calculation->spare, number, modulus, calculation->context));
        BN_swap(number, calculation->spare);
    }
    return number;
}

/* The operations below put their result in place of `left`. */
typedef void Operation(const Calculation *calculation, BIGNUM *left, BIGNUM *right,
                       const BIGNUM *modulus);

static void add(const Calculation *calculation, BIGNUM *left, BIGNUM *right, const BIGNUM *modulus)
{
    require(calculation, BN_add(left, left, right));
    reduce(calculation, left, modulus);
}

static void subtract(const Calculation *calculation, BIGNUM *left, BIGNUM *right,
                     const BIGNUM *modulus)
{
    require(calculation, BN_sub(left, left, right));
    reduce(calculation, left, modulus);
}

static void multiply(const Calculation *calculation, BIGNUM *left, BIGNUM *right,
                     const BIGNUM *modulus)
{
    pay(calculation->vm, words(left) * words(right), 1);
    require(calculation, BN_mul(left, left, right, calculation->context));
    reduce(calculation, left, modulus);
}

static void divide(const Calculation *calculation, BIGNUM *left, BIGNUM *right,
                   const BIGNUM *modulus)
{
    if (BN_is_zero(right)) {
        vm_error(calculation->vm, "Division by zero");
    }
    pay_for_division(calculation->vm, left, right);
    require(calculation, BN_div(calculation->spare, NULL, left, right, calculation->context));
    BN_swap(left, calculation->spare);
    reduce(calculation, left, modulus);
}

/* Inverts the magnitude in place, and keeps the sign. */
static BIGNUM *invert(const Calculation *calculation, BIGNUM *number, const BIGNUM *modulus)
{
    bool negative = BN_is_negative(number);
    BN_set_negative(reduce(calculation, number, modulus), false);
    pay(calculation->vm, words(number) * words(modulus) * INVERSE_STEPS_PER_TICK * 3,
        INVERSE_STEPS_PER_TICK);
    if (BN_is_one(modulus)) {
        require(calculation, BN_one(number));
    } else if (BN_mod_inverse(number, number, modulus, calculation->context) == NULL) {
        require(calculation, ERR_GET_REASON(ERR_peek_last_error()) == BN_R_NO_INVERSE);
        ERR_clear_error();
        vm_error(calculation->vm, "No inverse");
    }
    BN_set_negative(number, negative);
    return number;
}

static void raise_to(const Calculation *calculation, BIGNUM *left, BIGNUM *right,
                     const BIGNUM *modulus)
{
    if (BN_is_zero(right)) {
        require(calculation, BN_one(left));
        return;
    }
    bool negative = BN_is_negative(left);
    BN_set_negative((BN_is_negative(right) ? invert : reduce)(calculation, left, modulus), false);
    BN_set_negative(right, false);
    pay(calculation->vm, BN_num_bits(right) * (words(modulus) * words(modulus) + 0.5), 1);
    require(calculation,
            BN_mod_exp(calculation->spare, left, right, modulus, calculation->context));
    BN_swap(left, calculation->spare);
    BN_set_negative(left, negative);
}

static Value calculate(Vm *vm, const char *kfun, Operation *operation, const Value *args, int count)
{
    Calculation calculation = begin(vm);
    const BIGNUM *modulus = decode_modulus(&calculation, kfun, args, count, 2);
    BIGNUM *left = decode(&calculation, args[0], calculation.left);
    operation(&calculation, left, decode(&calculation, args[1], calculation.right), modulus);
    return finish(&calculation, left);
}

KFUN(asn_add, "string asn_add(string left, string right, varargs string modulus)",
     "The sum of two big numbers. A big number is a string in two's complement, most significant "
     "byte first; results are as short as can be. The modulus of this and the other `asn_` kfuns "
     "must be given, and be positive. It reduces the magnitude and leaves the sign, as `%` "
     "does.\n\n"
     "    asn_add(\"\\x7f\", \"\\x01\", \"\\x01\\x00\") => \"\\x00\\x80\"\n"
     "    asn_add(\"\\x05\", \"\\x06\", \"\\x07\") => \"\\x04\"\n"
     "    asn_add(\"\\x05\", \"\\x06\", \"\\x00\") => error \"Invalid modulus\"\n",
     .version = 1)
{
    return calculate(vm, "asn_add", add, args, count);
}

KFUN(asn_sub, "string asn_sub(string left, string right, varargs string modulus)",
     "The difference, reduced as in [asn_add](#asn_add).\n\n"
     "    asn_sub(\"\\x02\", \"\\x03\", \"\\x07\") => \"\\xff\"\n",
     .version = 1)
{
    return calculate(vm, "asn_sub", subtract, args, count);
}

KFUN(asn_mult, "string asn_mult(string left, string right, varargs string modulus)",
     "The product, reduced as in [asn_add](#asn_add).\n\n"
     "    asn_mult(\"\\x03\", \"\\x04\", \"\\x07\") => \"\\x05\"\n",
     .version = 1)
{
    return calculate(vm, "asn_mult", multiply, args, count);
}

KFUN(asn_div, "string asn_div(string left, string right, varargs string modulus)",
     "The plain quotient, rounded towards zero, then reduced as in [asn_add](#asn_add).\n\n"
     "    asn_div(\"\\x11\", \"\\x05\", \"\\x7f\") => \"\\x03\"\n",
     .version = 1)
{
    return calculate(vm, "asn_div", divide, args, count);
}

KFUN(asn_pow, "string asn_pow(string base, string exponent, varargs string modulus)",
     "A modular power. A negative exponent needs a base that has an inverse. As in DGD, the result "
     "has the sign of the base for every exponent but 0, even ones too.\n\n"
     "    asn_pow(\"\\x03\", \"\\x05\", \"\\x07\") => \"\\x05\"\n",
     .version = 1)
{
    return calculate(vm, "asn_pow", raise_to, args, count);
}

KFUN(asn_mod, "string asn_mod(string number, string modulus)",
     "The remainder, with the sign of the number.\n\n"
     "    asn_mod(\"\\x11\", \"\\x05\") => \"\\x02\"\n")
{
    Calculation calculation = begin(vm);
    const BIGNUM *modulus = decode_modulus(&calculation, "asn_mod", args, count, 1);
    return finish(&calculation,
                  reduce(&calculation, decode(&calculation, args[0], calculation.left), modulus));
}

KFUN(asn_modinv, "string asn_modinv(string number, string modulus)",
     "The modular inverse, with the sign of the number.\n\n"
     "    asn_modinv(\"\\x03\", \"\\x07\") => \"\\x05\"\n"
     "    asn_modinv(\"\\x06\", \"\\x09\") => error \"No inverse\"\n")
{
    Calculation calculation = begin(vm);
    const BIGNUM *modulus = decode_modulus(&calculation, "asn_modinv", args, count, 1);
    return finish(&calculation,
                  invert(&calculation, decode(&calculation, args[0], calculation.left), modulus));
}

KFUN(asn_lshift, "string asn_lshift(string number, int bits, varargs string modulus)",
     "Multiplies by a power of two, then reduces as in [asn_add](#asn_add).\n\n"
     "    asn_lshift(\"\\x01\", 10, \"\\x64\") => \"\\x18\"\n",
     .version = 1)
{
    int64_t bits = args[1].integer;
    if (bits < 0) {
        vm_error(vm, "Negative left shift");
    }
    Calculation calculation = begin(vm);
    const BIGNUM *modulus = decode_modulus(&calculation, "asn_lshift", args, count, 2);
    BIGNUM *number = decode(&calculation, args[0], calculation.left);

    /* From here on a modular power of two takes fewer steps than dividing the shifted number. */
    if (bits / WORD_BITS > BN_num_bits(modulus) || bits > (int64_t)MAX_NUMBER_BYTES * 8) {
        BIGNUM *power = calculation.right;
        BIGNUM *exponent = calculation.exponent;
        require(&calculation, BN_set_word(power, 2) && BN_set_word(exponent, (BN_ULONG)bits));
        raise_to(&calculation, power, exponent, modulus);
        multiply(&calculation, number, power, modulus);
    } else {
        vm_charge(vm, bits / WORD_BITS);
        require(&calculation, BN_lshift(number, number, (int)bits));
        reduce(&calculation, number, modulus);
    }
    return finish(&calculation, number);
}

KFUN(asn_rshift, "string asn_rshift(string number, int bits)",
     "Divides by a power of two, rounding towards zero.\n\n"
     "    asn_rshift(\"\\x01\\x00\", 4) => \"\\x10\"\n")
{
    int64_t bits = args[1].integer;
    if (bits < 0) {
        vm_error(vm, "Negative right shift");
    }
    Calculation calculation = begin(vm);
    BIGNUM *number = decode(&calculation, args[0], calculation.left);
    int length = BN_num_bits(number);
    require(&calculation, BN_rshift(number, number, bits < length ? (int)bits : length));
    return finish(&calculation, number);
}

KFUN(asn_cmp, "int asn_cmp(string left, string right)",
     "-1, 0 or 1 as the left number is less than the right, equal to it or greater.\n\n"
     "    asn_cmp(\"\\xff\", \"\\x00\\x01\") => -1\n")
{
    Calculation calculation = begin(vm);
    const BIGNUM *left = decode(&calculation, args[0], calculation.left);
    int order = BN_cmp(left, decode(&calculation, args[1], calculation.right));
    vm_finish_deferred(vm);
    return value_int(order);
}

typedef enum BitOperator {
    BIT_AND,
    BIT_OR,
    BIT_XOR,
} BitOperator;

ALWAYS_INLINE Value combine_bits(Vm *vm, BitOperator which, const Value *args)
{
    bool left_is_longer = args[0].string->length >= args[1].string->length;
    const String *longer = args[left_is_longer ? 0 : 1].string;
    const String *shorter = args[left_is_longer ? 1 : 0].string;
    vm_charge(vm, 1 + longer->length / 16);

    String *result = string_alloc(vm, longer->length);
    unsigned char *bytes = (unsigned char *)result->text;
    size_t extension = longer->length - shorter->length;
    memset(bytes, is_negative(shorter) ? UINT8_MAX : 0, extension);
    memcpy(bytes + extension, shorter->text, shorter->length);
    const unsigned char *others = (const unsigned char *)longer->text;
    for (size_t i = 0, length = longer->length; i < length; i++) {
        bytes[i] = which == BIT_AND  ? bytes[i] & others[i]
                   : which == BIT_OR ? bytes[i] | others[i]
                                     : bytes[i] ^ others[i];
    }
    return value_string(result);
}

KFUN(asn_and, "string asn_and(string left, string right)",
     "Bitwise and. The sign of the shorter number is extended, and the result is as long as the "
     "longer.\n\n"
     "    asn_and(\"\\x12\\x34\", \"\\x0f\") => \"\\x00\\x04\"\n")
{
    return combine_bits(vm, BIT_AND, args);
}

KFUN(asn_or, "string asn_or(string left, string right)",
     "Bitwise or, on the terms of [asn_and](#asn_and).\n\n"
     "    asn_or(\"\\x12\\x34\", \"\\xf0\") => \"\\xff\\xf4\"\n")
{
    return combine_bits(vm, BIT_OR, args);
}

KFUN(asn_xor, "string asn_xor(string left, string right)",
     "Bitwise exclusive or, on the terms of [asn_and](#asn_and).\n\n"
     "    asn_xor(\"abc\", \"   \") => \"ABC\"\n")
{
    return combine_bits(vm, BIT_XOR, args);
}
