/*
 * Arithmetic, comparisons and casts on values of any type. The left operand's type picks a
 * function, which knows the operators and right operands that go with it. An error names argument 1
 * if the operator never takes such a left operand, and argument 2 otherwise.
 */
#include "vm/operator.h"

#include "vm/array.h"
#include "vm/convert.h"
#include "vm/cost.h"
#include "vm/mapping.h"
#include "vm/operator_overload.h"
#include "vm/operator_set.h"

#include <math.h>

enum {
    INT_BITS = 64
};

static const String *name_of(Operator operation)
{
    static const char *const texts[] = {
        [OPERATOR_ADD] = "+",         [OPERATOR_SUBTRACT] = "-",
        [OPERATOR_MULTIPLY] = "*",    [OPERATOR_DIVIDE] = "/",
        [OPERATOR_MODULO] = "%",      [OPERATOR_AND] = "&",
        [OPERATOR_OR] = "|",          [OPERATOR_XOR] = "^",
        [OPERATOR_SHIFT_LEFT] = "<<", [OPERATOR_SHIFT_RIGHT] = ">>",
        [OPERATOR_LESS] = "<",        [OPERATOR_LESS_EQUAL] = "<=",
        [OPERATOR_GREATER] = ">",     [OPERATOR_GREATER_EQUAL] = ">=",
        [OPERATOR_NEGATE] = "-",      [OPERATOR_COMPLEMENT] = "~",
        [OPERATOR_INCREMENT] = "++",  [OPERATOR_DECREMENT] = "--",
    };
    static _Thread_local const String *names[COUNT_OF(texts)];
    if (names[operation] == NULL) {
        names[operation] = string_intern(texts[operation], strlen(texts[operation]));
    }
    return names[operation];
}

static COLD _Noreturn void refuse(Vm *vm, Operator operation, int number)
{
    operator_bad_operand(vm, name_of(operation), number);
}

static void expect_right(Vm *vm, Operator operation, Value right, Tag tag)
{
    if (right.tag != tag) {
        refuse(vm, operation, 2);
    }
}

static bool is_comparison(Operator operation)
{
    return operation >= OPERATOR_LESS && operation <= OPERATOR_GREATER_EQUAL;
}

/* The result of a comparison, from a negative, zero or positive `order`. */
static Value compared(Operator operation, int order)
{
    switch (operation) {
    case OPERATOR_LESS:
        return value_int(order < 0);
    case OPERATOR_LESS_EQUAL:
        return value_int(order <= 0);
    case OPERATOR_GREATER:
        return value_int(order > 0);
    default:
        return value_int(order >= 0);
    }
}

static size_t number_to_text(Value number, char text[NUMBER_TEXT_SIZE])
{
    return number.tag == TAG_INT ? convert_int_to_text(number.integer, text)
                                 : convert_float_to_text(number.real, text);
}

static String *number_to_string(Vm *vm, Value number)
{
    char text[NUMBER_TEXT_SIZE];
    return string_new(vm, text, number_to_text(number, text));
}

static Value append(Vm *vm, String *left, const char *text, size_t length)
{
    return value_string(string_append(vm, left, text, length));
}

static Value number_plus_string(Vm *vm, Value number, const String *string)
{
    return append(vm, number_to_string(vm, number), string->text, string->length);
}

/* Unsigned arithmetic wraps, as LPC's does. */
static Value int_binary(Vm *vm, Operator operation, Value left, Value right)
{
    if (operation == OPERATOR_ADD && right.tag == TAG_STRING) {
        return number_plus_string(vm, left, right.string);
    }
    expect_right(vm, operation, right, TAG_INT);
    switch (operation) {
    case OPERATOR_ADD:
        return value_int((int64_t)(left.bits + right.bits));
    case OPERATOR_SUBTRACT:
        return value_int((int64_t)(left.bits - right.bits));
    case OPERATOR_MULTIPLY:
        return value_int((int64_t)(left.bits * right.bits));
    case OPERATOR_DIVIDE:
        if (right.integer == 0) {
            vm_error(vm, "Division by zero");
        }
        return value_int(right.integer == -1 ? (int64_t)-left.bits : left.integer / right.integer);
    case OPERATOR_MODULO:
        if (right.integer == 0) {
            vm_error(vm, "Modulus by zero");
        }
        return value_int(right.integer == -1 ? 0 : left.integer % right.integer);
    case OPERATOR_AND:
        return value_int(left.integer & right.integer);
    case OPERATOR_OR:
        return value_int(left.integer | right.integer);
    case OPERATOR_XOR:
        return value_int(left.integer ^ right.integer);
    case OPERATOR_SHIFT_LEFT:
        if (right.integer < 0) {
            vm_error(vm, "Negative left shift");
        }
        return value_int(right.bits < INT_BITS ? (int64_t)(left.bits << right.bits) : 0);
    case OPERATOR_SHIFT_RIGHT:
        if (right.integer < 0) {
            vm_error(vm, "Negative right shift");
        }
        return value_int(right.bits < INT_BITS ? (int64_t)(left.bits >> right.bits) : 0);
    default:
        return compared(operation, (left.integer > right.integer) - (left.integer < right.integer));
    }
}

bool operator_floats_unconstrained(const Vm *vm)
{
    return vm->frame->function->program->unconstrained_float;
}

double operator_float_result(Vm *vm, double result)
{
    if (UNLIKELY(!isfinite(result))) {
        if (!operator_floats_unconstrained(vm)) {
            vm_error(vm, "Result too large");
        }
        return isnan(result) ? NAN : result; /* its sign would depend on the processor */
    }
    return result + 0.0; /* -0 + 0 is 0 */
}

static Value float_binary(Vm *vm, Operator operation, Value left, Value right)
{
    if (operation > OPERATOR_DIVIDE && !is_comparison(operation)) {
        refuse(vm, operation, 1);
    }
    if (operation == OPERATOR_ADD && right.tag == TAG_STRING) {
        return number_plus_string(vm, left, right.string);
    }
    expect_right(vm, operation, right, TAG_FLOAT);
    switch (operation) {
    case OPERATOR_ADD:
        return value_float(operator_float_result(vm, left.real + right.real));
    case OPERATOR_SUBTRACT:
        return value_float(operator_float_result(vm, left.real - right.real));
    case OPERATOR_MULTIPLY:
        return value_float(operator_float_result(vm, left.real * right.real));
    case OPERATOR_DIVIDE:
        if (right.real == 0.0 && !operator_floats_unconstrained(vm)) {
            vm_error(vm, "Division by zero");
        }
        return value_float(operator_float_result(vm, left.real / right.real));
    default:
        return compared(operation, value_order(left, right));
    }
}

static Value string_binary(Vm *vm, Operator operation, String *left, Value right)
{
    if (is_comparison(operation)) {
        expect_right(vm, operation, right, TAG_STRING);
        cost_bytes(vm, left->length < right.string->length ? left->length : right.string->length);
        return compared(operation, string_compare(left, right.string));
    }
    if (operation != OPERATOR_ADD) {
        refuse(vm, operation, 1);
    }
    if (right.tag == TAG_INT || right.tag == TAG_FLOAT) {
        char text[NUMBER_TEXT_SIZE];
        return append(vm, left, text, number_to_text(right, text));
    }
    expect_right(vm, operation, right, TAG_STRING);
    return append(vm, left, right.string->text, right.string->length);
}

static Handle *array_binary(Vm *vm, Operator operation, Handle *left, Value right)
{
    switch (operation) {
    case OPERATOR_ADD: {
        expect_right(vm, operation, right, TAG_ARRAY);
        Handle *sum = array_concat(vm, left, right.handle);
        cost_elements(vm, sum->items == left->items ? right.handle->size : sum->size);
        return sum;
    }
    case OPERATOR_SUBTRACT:
    case OPERATOR_AND:
    case OPERATOR_OR:
    case OPERATOR_XOR:
        expect_right(vm, operation, right, TAG_ARRAY);
        return operator_array_set(vm, operation, left, right.handle);
    default:
        refuse(vm, operation, 1);
    }
}

static Handle *mapping_binary(Vm *vm, Operator operation, Handle *left, Value right)
{
    switch (operation) {
    case OPERATOR_ADD: {
        expect_right(vm, operation, right, TAG_MAPPING);
        Handle *sum = mapping_merge(vm, left, right.handle);
        cost_pairs(vm, sum->pairs);
        return sum;
    }
    case OPERATOR_SUBTRACT:
        expect_right(vm, operation, right, TAG_ARRAY);
        return operator_mapping_without(vm, left, right.handle);
    case OPERATOR_AND:
        expect_right(vm, operation, right, TAG_ARRAY);
        return operator_mapping_within(vm, left, right.handle);
    default:
        refuse(vm, operation, 1);
    }
}

static Value light_binary(Vm *vm, Operator operation, Value left, Value right)
{
    if (value_is_nil(right)) {
        refuse(vm, operation, 2);
    }
    return is_comparison(operation)
               ? operator_call_for_truth(vm, left, name_of(operation), right)
               : operator_call_for_object(vm, left, name_of(operation), &right, 1);
}

Value operator_binary(Vm *vm, Operator operation, Value left, Value right)
{
    left = value_live(vm, left);
    right = value_live(vm, right);
    switch (left.tag) {
    case TAG_INT:
        return int_binary(vm, operation, left, right);
    case TAG_FLOAT:
        return float_binary(vm, operation, left, right);
    case TAG_STRING:
        return string_binary(vm, operation, left.string, right);
    case TAG_ARRAY:
        return value_handle(array_binary(vm, operation, left.handle, right));
    case TAG_MAPPING:
        return value_handle(mapping_binary(vm, operation, left.handle, right));
    case TAG_LIGHT:
        return light_binary(vm, operation, left, right);
    default:
        refuse(vm, operation, 1);
    }
}

Value operator_unary(Vm *vm, Operator operation, Value operand)
{
    operand = value_live(vm, operand);
    int64_t step = operation == OPERATOR_INCREMENT ? 1 : -1;
    switch (operand.tag) {
    case TAG_INT:
        if (operation == OPERATOR_COMPLEMENT) {
            return value_int(~operand.integer);
        }
        return value_int((int64_t)(operation == OPERATOR_NEGATE ? -operand.bits
                                                                : operand.bits + (uint64_t)step));
    case TAG_FLOAT:
        if (operation == OPERATOR_COMPLEMENT) {
            refuse(vm, operation, 1);
        }
        return value_float(operation == OPERATOR_NEGATE
                               ? (operand.real == 0.0 ? 0.0 : -operand.real)
                               : operator_float_result(vm, operand.real + (double)step));
    case TAG_LIGHT:
        return operator_call_for_object(vm, operand, name_of(operation), NULL, 0);
    default:
        refuse(vm, operation, 1);
    }
}

static int64_t cast_to_int(Vm *vm, Value operand)
{
    int64_t number;
    switch (operand.tag) {
    case TAG_FLOAT:
        if (!convert_float_to_int(operand.real, &number)) {
            vm_error(vm, "Result too large");
        }
        return number;
    case TAG_STRING:
        cost_bytes(vm, operand.string->length);
        if (!convert_text_to_int(operand.string->text, operand.string->length, &number)) {
            vm_error(vm, "String cannot be converted to int");
        }
        return number;
    default:
        vm_error(vm, "Value is not an int");
    }
}

static double cast_to_float(Vm *vm, Value operand)
{
    double number;
    switch (operand.tag) {
    case TAG_INT:
        return (double)operand.integer;
    case TAG_STRING:
        cost_bytes(vm, operand.string->length);
        if (!convert_text_to_float(operand.string->text, operand.string->length, &number)) {
            vm_error(vm, "String cannot be converted to float");
        }
        return number;
    default:
        vm_error(vm, "Value is not a float");
    }
}

Value operator_cast(Vm *vm, Tag to, Value operand)
{
    operand = value_live(vm, operand);
    if (operand.tag == to) {
        return operand;
    }
    if (to == TAG_INT) {
        return value_int(cast_to_int(vm, operand));
    }
    if (to == TAG_FLOAT) {
        return value_float(cast_to_float(vm, operand));
    }
    if (operand.tag != TAG_INT && operand.tag != TAG_FLOAT) {
        vm_error(vm, "Value is not a string");
    }
    return value_string(number_to_string(vm, operand));
}
