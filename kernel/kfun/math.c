/*
 * Floating-point functions, which are libm's, and random numbers.
 *
 * An argument outside a function's domain raises "Math argument", and a result that is not finite
 * raises "Result too large", unless the calling program has `#pragma unconstrained_float`.
 * No result is -0.
 */
#include "vm/array.h"
#include "vm/kfun.h"
#include "vm/operator.h"
#include "vm/vm.h"

#include <math.h>

enum {
    TICKS_PER_SERIES = 20 /* for a function that libm has to approximate */
};

static void require(Vm *vm, bool in_domain)
{
    if (!in_domain && !operator_floats_unconstrained(vm)) {
        vm_error(vm, "Math argument");
    }
}

/* The result of a function that cannot overflow. It passes on another program's infinity or NaN. */
static Value bounded(double result)
{
    return value_float(result + 0.0);
}

static Value checked(Vm *vm, double result)
{
    return value_float(operator_float_result(vm, result));
}

static double charged(Vm *vm, double result)
{
    vm_charge(vm, TICKS_PER_SERIES);
    return result;
}

static Value two(Vm *vm, Value first, Value second)
{
    return value_handle(array_from(vm, (Value[]){first, second}, 2));
}

KFUN(fabs, "float fabs(float x)",
     "The absolute value of `x`.\n\n"
     "    fabs(-1.5) => 1.5\n")
{
    return bounded(fabs(args[0].real));
}

KFUN(floor, "float floor(float x)",
     "The largest whole number that is not above `x`.\n\n"
     "    floor(-2.5) => -3.0\n")
{
    return bounded(floor(args[0].real));
}

KFUN(ceil, "float ceil(float x)",
     "The smallest whole number that is not below `x`.\n\n"
     "    ceil(-2.5) => -2.0\n")
{
    return bounded(ceil(args[0].real));
}

KFUN(fmod, "float fmod(float x, float y)",
     "The remainder of `x / y`, with the sign of `x`.\n\n"
     "    fmod(-7.5, 2.0) => -1.5\n"
     "    fmod(1.0, 0.0) => error \"Math argument\"\n")
{
    require(vm, args[1].real != 0.0);
    return checked(vm, fmod(args[0].real, args[1].real));
}

KFUN(modf, "float *modf(float x)",
     "The fraction and the whole part of `x`, both with its sign.\n\n"
     "    modf(-3.25) => ({ -0.25, -3.0 })\n")
{
    double whole;
    double fraction = modf(args[0].real, &whole);
    return two(vm, bounded(fraction), bounded(whole));
}

KFUN(frexp, "mixed *frexp(float x)",
     "Splits `x` into a fraction, from 0.5 up to 1 in size, and a power of two.\n\n"
     "    frexp(12.0) => ({ 0.75, 4 })\n")
{
    int exponent;
    double fraction = frexp(args[0].real, &exponent);
    return two(vm, bounded(fraction), value_int(exponent));
}

KFUN(ldexp, "float ldexp(float x, int exponent)",
     "`x` times two to the power of `exponent`, of which the low 32 bits count.\n\n"
     "    ldexp(0.75, 4) => 12.0\n"
     "    ldexp(1.0, 1024) => error \"Result too large\"\n")
{
    return checked(vm, ldexp(args[0].real, (int32_t)args[1].integer));
}

KFUN(sqrt, "float sqrt(float x)",
     "The square root of `x`, which must not be negative.\n\n"
     "    sqrt(144.0) => 12.0\n")
{
    require(vm, !(args[0].real < 0.0));
    return checked(vm, sqrt(args[0].real));
}

KFUN(pow, "float pow(float x, float y)",
     "`x` to the power of `y`. A negative `x` needs a whole `y`, and zero one that is not "
     "negative.\n\n"
     "    pow(-2.0, 3.0) => -8.0\n"
     "    pow(-8.0, 0.5) => error \"Math argument\"\n")
{
    double x = args[0].real;
    double y = args[1].real;
    require(vm, !(x < 0.0 && y != floor(y)) && !(x == 0.0 && y < 0.0));
    return checked(vm, charged(vm, pow(x, y)));
}

KFUN(exp, "float exp(float x)",
     "e to the power of `x`.\n\n"
     "    exp(0.0) => 1.0\n"
     "    exp(710.0) => error \"Result too large\"\n")
{
    return checked(vm, charged(vm, exp(args[0].real)));
}

KFUN(log, "float log(float x)",
     "The natural logarithm of `x`, which must be positive.\n\n"
     "    log(1.0) => 0.0\n"
     "    log(0.0) => error \"Math argument\"\n")
{
    require(vm, !(args[0].real <= 0.0));
    return checked(vm, charged(vm, log(args[0].real)));
}

KFUN(log10, "float log10(float x)",
     "The logarithm to base 10 of `x`, which must be positive.\n\n"
     "    log10(100.0) => 2.0\n")
{
    require(vm, !(args[0].real <= 0.0));
    return checked(vm, charged(vm, log10(args[0].real)));
}

KFUN(sin, "float sin(float x)",
     "The sine of `x` radians.\n\n"
     "    sin(0.0) => 0.0\n")
{
    return bounded(charged(vm, sin(args[0].real)));
}

KFUN(cos, "float cos(float x)",
     "The cosine of `x` radians.\n\n"
     "    cos(0.0) => 1.0\n")
{
    return bounded(charged(vm, cos(args[0].real)));
}

KFUN(tan, "float tan(float x)",
     "The tangent of `x` radians.\n\n"
     "    tan(0.0) => 0.0\n")
{
    return checked(vm, charged(vm, tan(args[0].real)));
}

KFUN(asin, "float asin(float x)",
     "The angle whose sine is `x`, which must be from -1 to 1.\n\n"
     "    (string) asin(1.0) => \"1.5707963267949\"\n")
{
    require(vm, !(fabs(args[0].real) > 1.0));
    return checked(vm, charged(vm, asin(args[0].real)));
}

KFUN(acos, "float acos(float x)",
     "The angle whose cosine is `x`, which must be from -1 to 1.\n\n"
     "    (string) acos(-1.0) => \"3.1415926535898\"\n")
{
    require(vm, !(fabs(args[0].real) > 1.0));
    return checked(vm, charged(vm, acos(args[0].real)));
}

KFUN(atan, "float atan(float x)",
     "The angle whose tangent is `x`.\n\n"
     "    (string) atan(1.0) => \"0.78539816339745\"\n")
{
    return bounded(charged(vm, atan(args[0].real)));
}

KFUN(atan2, "float atan2(float y, float x)",
     "The angle of the point (`x`, `y`), from -pi to pi.\n\n"
     "    (string) atan2(0.0, -1.0) => \"3.1415926535898\"\n")
{
    return bounded(charged(vm, atan2(args[0].real, args[1].real)));
}

KFUN(sinh, "float sinh(float x)",
     "The hyperbolic sine of `x`.\n\n"
     "    sinh(0.0) => 0.0\n")
{
    return checked(vm, charged(vm, sinh(args[0].real)));
}

KFUN(cosh, "float cosh(float x)",
     "The hyperbolic cosine of `x`.\n\n"
     "    cosh(0.0) => 1.0\n")
{
    return checked(vm, charged(vm, cosh(args[0].real)));
}

KFUN(tanh, "float tanh(float x)",
     "The hyperbolic tangent of `x`.\n\n"
     "    tanh(1000.0) => 1.0\n")
{
    return bounded(charged(vm, tanh(args[0].real)));
}

KFUN(isfinite, "int isfinite(float x)",
     "Whether `x` is neither an infinity nor NaN. Only a program with "
     "`#pragma unconstrained_float` can make those.\n\n"
     "    isfinite(1.5) => 1\n")
{
    return value_int(isfinite(args[0].real) != 0);
}

KFUN(isinf, "int isinf(float x)",
     "Whether `x` is an infinity of either sign.\n\n"
     "    isinf(1.5) => 0\n")
{
    return value_int(isinf(args[0].real) != 0);
}

KFUN(isnan, "int isnan(float x)",
     "Whether `x` is NaN.\n\n"
     "    isnan(1.5) => 0\n")
{
    return value_int(isnan(args[0].real) != 0);
}

/* SplitMix64. Each thread has its own sequence, so that drawing a number shares nothing. */
static uint64_t random_bits(void)
{
    static _Thread_local uint64_t state;
    if (UNLIKELY(state == 0)) {
        arc4random_buf(&state, sizeof state);
    }
    state += 0x9e3779b97f4a7c15;
    uint64_t bits = (state ^ (state >> 30)) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
    return bits ^ (bits >> 31);
}

/* Lemire's method: the high half of a product, drawn again where its low half would bias it. */
static uint64_t random_below(uint64_t bound)
{
    unsigned __int128 product;
    do {
        product = (unsigned __int128)random_bits() * bound;
    } while (UNLIKELY((uint64_t)product < bound) && (uint64_t)product < -bound % bound);
    return (uint64_t)(product >> 64);
}

KFUN(random, "int random(int bound)",
     "A random number from 0 to `bound` - 1, or for 0 any int that is not negative. "
     "It can be predicted from earlier ones, so it is no source of secrets.\n\n"
     "    random(1) => 0\n"
     "    random(-1) => error \"Bad argument 1 for kfun random\"\n")
{
    if (args[0].integer < 0) {
        kfun_bad_argument(vm, "random", 1);
    }
    return value_int(
        (int64_t)(args[0].bits == 0 ? random_bits() >> 1 : random_below(args[0].bits)));
}
