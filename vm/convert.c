/* Numbers to and from text. Output is on the path of every message that a world builds. */
#include "vm/convert.h"

#include <math.h>
#include <stdio.h>

enum {
    FLOAT_DIGITS = 14,       /* significant digits that a float prints with */
    LOWEST_PLAIN_POWER = -3, /* from 0.001 up, leading zeros do not call for an exponent */
    SHORT_NUMBER_SIZE = 64,
};

#define FLOAT_DIGITS_LIMIT 1e14
#define INT_LIMIT 0x1p63

static uint64_t magnitude_of(int64_t number)
{
    return number < 0 ? -(uint64_t)number : (uint64_t)number;
}

size_t convert_int_length(int64_t number)
{
    size_t length = 1 + (number < 0);
    for (uint64_t bound = 10; magnitude_of(number) >= bound; bound *= 10) { /* 2^63 < 10^19 */
        length++;
    }
    return length;
}

void convert_write_int(int64_t number, char *text, size_t length)
{
    static const char pairs[] = "00010203040506070809101112131415161718192021222324"
                                "25262728293031323334353637383940414243444546474849"
                                "50515253545556575859606162636465666768697071727374"
                                "75767778798081828384858687888990919293949596979899";
    uint64_t rest = magnitude_of(number);
    char *digit = text + length;

    text[0] = '-';
    for (; rest >= 100; rest /= 100) {
        digit -= 2;
        memcpy(digit, &pairs[rest % 100 * 2], 2);
    }
    if (rest >= 10) {
        memcpy(digit - 2, &pairs[rest * 2], 2);
    } else {
        digit[-1] = (char)('0' + rest);
    }
}

size_t convert_int_to_text(int64_t number, char text[NUMBER_TEXT_SIZE])
{
    size_t length = convert_int_length(number);
    convert_write_int(number, text, length);
    return length;
}

/* The number d.ddd times ten to the `power`. Its last digit is not 0. */
typedef struct Decimal {
    char digits[NUMBER_TEXT_SIZE];
    int count;
    int power;
} Decimal;

/* Scales a positive number by a power of ten into [1, 10), give or take a rounding error. */
static double normalise(double magnitude, int *power)
{
    static const double tens[] = {1e1, 1e2, 1e4, 1e8, 1e16, 1e32, 1e64, 1e128, 1e256};
    static const double tenths[] = {1e-1, 1e-2, 1e-4, 1e-8, 1e-16, 1e-32, 1e-64, 1e-128, 1e-256};
    bool large = magnitude >= 1.0;

    *power = 0;
    for (int i = COUNT_OF(tens) - 1; i >= 0; i--) {
        if (large ? magnitude >= tens[i] : magnitude <= tenths[i]) {
            magnitude *= large ? tenths[i] : tens[i];
            *power += large ? 1 << i : -(1 << i);
        }
    }
    if (magnitude < 1.0) {
        magnitude *= tens[0];
        --*power;
    }
    return magnitude;
}

/*
 * printf() would round correctly, and so give another last digit than DGD for about one float in
 * 200. Rounding the scaled double gives the same text.
 */
static Decimal round_to_decimal(double magnitude)
{
    Decimal decimal;
    double scaled = normalise(magnitude, &decimal.power) * (FLOAT_DIGITS_LIMIT / 10);
    decimal.count = (int)convert_int_to_text(llround(scaled), decimal.digits);
    decimal.power += decimal.count - FLOAT_DIGITS;
    while (decimal.digits[decimal.count - 1] == '0') {
        decimal.count--;
    }
    return decimal;
}

/* Writes the digits with the point after the first `whole` of them, which may be none or fewer. */
static char *write_digits(char *out, const Decimal *decimal, int whole)
{
    for (int i = whole > 0 ? 0 : whole - 1; i < decimal->count || i < whole; i++) {
        if (i == whole) {
            *out++ = '.';
        }
        *out++ = (char)(i >= 0 && i < decimal->count ? decimal->digits[i] : '0');
    }
    return out;
}

size_t convert_float_to_text(double number, char text[NUMBER_TEXT_SIZE])
{
    if (!isfinite(number)) {
        const char *name = isnan(number) ? "nan" : number < 0 ? "-inf" : "inf";
        return (size_t)(stpcpy(text, name) - text);
    }
    if (fabs(number) < FLOAT_DIGITS_LIMIT && number == (double)(int64_t)number) {
        return convert_int_to_text((int64_t)number, text);
    }

    char *out = text;
    if (number < 0) {
        *out++ = '-';
    }
    Decimal decimal = round_to_decimal(fabs(number));
    if (decimal.power >= FLOAT_DIGITS ||
        (decimal.power < LOWEST_PLAIN_POWER && decimal.count - decimal.power > FLOAT_DIGITS)) {
        out = write_digits(out, &decimal, 1);
        out += snprintf(out, (size_t)(text + NUMBER_TEXT_SIZE - out), "e%+d", decimal.power);
    } else {
        out = write_digits(out, &decimal, decimal.power + 1);
    }
    return (size_t)(out - text);
}

size_t convert_scan_int(const char *text, size_t length, int64_t *number)
{
    bool negative = length != 0 && text[0] == '-';
    size_t end = negative;
    int64_t negated = 0; /* the negative range is the larger one */

    for (; end < length && convert_is_digit(text[end]); end++) {
        if (__builtin_mul_overflow(negated, 10, &negated) ||
            __builtin_sub_overflow(negated, text[end] - '0', &negated)) {
            return 0;
        }
    }
    if (end == (size_t)negative || (!negative && negated == INT64_MIN)) {
        return 0;
    }
    *number = negative ? negated : -negated;
    return end;
}

static size_t skip_digits(const char *text, size_t length, size_t at)
{
    while (at < length && convert_is_digit(text[at])) {
        at++;
    }
    return at;
}

/* The length of -?d*.?d*(e[+-]?d+)? with a digit before the exponent. strtod() would take more. */
static size_t measure_float(const char *text, size_t length)
{
    size_t start = length != 0 && text[0] == '-';
    size_t end = skip_digits(text, length, start);
    bool has_point = end < length && text[end] == '.';
    if (has_point) {
        end = skip_digits(text, length, end + 1);
    }
    if (end - start == (size_t)has_point) {
        return 0;
    }
    if (end + 1 < length && (text[end] == 'e' || text[end] == 'E')) {
        size_t exponent = end + 1 + (text[end + 1] == '+' || text[end + 1] == '-');
        size_t exponent_end = skip_digits(text, length, exponent);
        if (exponent_end != exponent) {
            return exponent_end;
        }
    }
    return end;
}

size_t convert_scan_float(const char *text, size_t length, double *number)
{
    size_t end = measure_float(text, length);
    if (end == 0) {
        return 0;
    }

    char short_copy[SHORT_NUMBER_SIZE];
    char *copy = end < sizeof short_copy ? short_copy : memory_alloc(end + 1);
    memcpy(copy, text, end);
    copy[end] = '\0';
    double real = strtod(copy, NULL);
    if (copy != short_copy) {
        free(copy);
    }

    if (isinf(real)) {
        return 0;
    }
    *number = real + 0.0; /* not -0 */
    return end;
}

bool convert_text_to_int(const char *text, size_t length, int64_t *number)
{
    *number = 0; /* of the empty string */
    return convert_scan_int(text, length, number) == length;
}

bool convert_text_to_float(const char *text, size_t length, double *number)
{
    return length != 0 && convert_scan_float(text, length, number) == length;
}

/* Like DGD, this adds a half and truncates, which differs from round() where that sum is inexact.
 */
bool convert_float_to_int(double real, int64_t *number)
{
    double shifted = real + copysign(0.5, real);
    if (shifted >= INT_LIMIT || shifted < -INT_LIMIT) {
        return false;
    }
    *number = isnan(shifted) ? INT64_MIN : (int64_t)shifted;
    return true;
}
