/* Tests and jumps. Each branch is a condition, from which a forward and a looping form are made. */
#ifndef VM_INSTRUCTIONS_BRANCH_H
#define VM_INSTRUCTIONS_BRANCH_H

#include "vm/instructions/cursor.h"
#include "vm/sealed.h"
#include "vm/slow_path.h"

#include <math.h>

#define CONDITION(name) ALWAYS_INLINE bool holds_##name(const Cursor *at __attribute__((unused)))

ALWAYS_INLINE bool lives(const Cursor *at, const Value *object)
{
    ObjectId id = object->tag == TAG_OBJECT ? object->object : object->handle->master;
    return object_meet(at->vm, id) != NULL;
}

ALWAYS_INLINE bool is_true(const Cursor *at, const Value *value)
{
    if (value_is_object(*value)) {
        return lives(at, value);
    }
    return UNLIKELY(value->tag == TAG_FLOAT) ? value->real != 0.0 : value->bits != 0;
}

ALWAYS_INLINE bool is_nil(const Cursor *at, const Value *value)
{
    return value_is_object(*value) ? !lives(at, value) : value_is_nil(*value);
}

ALWAYS_INLINE bool are_equal(const Cursor *at, const Value *left, const Value *right)
{
    if (left->tag == right->tag) {
        if (left->bits == right->bits) {
            return true;
        }
        if (left->tag == TAG_INT ||
            (left->tag == TAG_STRING && left->string->length != right->string->length)) {
            return false;
        }
    }
    return value_equal(at->vm, *left, *right);
}

ALWAYS_INLINE bool float_is_less(const Value *left, const Value *right)
{
    return UNLIKELY(isunordered(left->real, right->real)) ? value_order(*left, *right) < 0
                                                          : left->real < right->real;
}

// clang-format off
CONDITION(JUMP)             { return true; }
CONDITION(IF_TRUE)          { return is_true(at, &A); }
CONDITION(IF_FALSE)         { return !is_true(at, &A); }
CONDITION(IF_NIL)           { return is_nil(at, &A); }
CONDITION(IF_NOT_NIL)       { return !is_nil(at, &A); }
CONDITION(IF_NOT_STRING)    { return A.tag != TAG_STRING; }
CONDITION(IF_EQUAL)         { return are_equal(at, &A, &B); }
CONDITION(IF_UNEQUAL)       { return !are_equal(at, &A, &B); }
CONDITION(IF_EQUAL_INT)     { return A.integer == B.integer; }
CONDITION(IF_UNEQUAL_INT)   { return A.integer != B.integer; }
CONDITION(IF_LESS_INT)      { return A.integer < B.integer; }
CONDITION(IF_AT_MOST_INT)   { return A.integer <= B.integer; }
CONDITION(IF_EQUAL_K)       { return A.integer == at->pc->bound; }
CONDITION(IF_UNEQUAL_K)     { return A.integer != at->pc->bound; }
CONDITION(IF_LESS_K)        { return A.integer < at->pc->bound; }
CONDITION(IF_AT_LEAST_K)    { return A.integer >= at->pc->bound; }
CONDITION(IF_LESS_FLOAT)    { return float_is_less(&A, &B) == at->pc->c; }
CONDITION(IF_AT_MOST_FLOAT) { return float_is_less(&B, &A) != at->pc->c; }

INSTRUCTION(NOT)   { return yield_int(at, !is_true(at, &B)); }
INSTRUCTION(EQUAL) { return yield_int(at, are_equal(at, &B, &C)); }
// clang-format on

/* The empty asm keeps this a real branch, which the processor can predict. */
ALWAYS_INLINE Outcome jump(Cursor *at, const Instruction *destination)
{
    __asm__ volatile("");
    at->pc = destination;
    return JUMPED;
}

#define X(name)                                                             \
    INSTRUCTION(name)                                                       \
    {                                                                       \
        return holds_##name(at) ? jump(at, at->pc->destination) : next(at); \
    }                                                                       \
    INSTRUCTION(LOOP_##name)                                                \
    {                                                                       \
        if (UNLIKELY(!holds_##name(at))) {                                  \
            return next(at);                                                \
        }                                                                   \
        burn(at, LOOP_TICKS);                                               \
        return jump(at, at->pc->destination);                               \
    }
BRANCHES(X)
#undef X

ALWAYS_INLINE Outcome jump_to_case(Cursor *at, int32_t distance)
{
    if (UNLIKELY(distance <= 0)) {
        burn(at, LOOP_TICKS);
    }
    return jump(at, at->pc + distance);
}

INSTRUCTION(SWITCH_INT)
{
    return jump_to_case(at, slow_switch_int(at->vm, at->pc->table, A));
}

INSTRUCTION(SWITCH_STRING)
{
    return jump_to_case(at, slow_switch_string(at->vm, at->pc->table, A));
}

#endif
