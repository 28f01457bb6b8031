/* Instructions that move, check, build and take apart values. */
#ifndef VM_INSTRUCTIONS_DATA_H
#define VM_INSTRUCTIONS_DATA_H

#include "vm/array.h"
#include "vm/instructions/arithmetic.h"
#include "vm/mapping.h"
#include "vm/slow_path.h"
#include "vm/stored.h"

// clang-format off
INSTRUCTION(MOVE)        { return yield(at, B); }
INSTRUCTION(LOAD_NIL)    { return yield(at, (Value){.tag = vm_settings.nil.tag}); }
INSTRUCTION(LOAD_INT)    { return yield(at, value_int(at->pc->integer)); }
INSTRUCTION(LOAD_FLOAT)  { return yield(at, value_float(at->pc->real)); }
INSTRUCTION(LOAD_STRING) { return yield(at, value_string(at->pc->string)); }
INSTRUCTION(THIS_OBJECT) { return yield(at, at->frame->self); }
// clang-format on

ALWAYS_INLINE uint32_t global_index(const Cursor *at)
{
    return at->frame->part->offsets[at->pc->b] + (uint32_t)K;
}

INSTRUCTION(GET_GLOBAL)
{
    const Value *variables = at->frame->readable;
    if (UNLIKELY(variables == NULL)) {
        variables = frame_open_for_reading(locate(at));
    }
    return yield(at, variables[global_index(at)]);
}

INSTRUCTION(SET_GLOBAL)
{
    Value *variables = at->frame->writable;
    if (LIKELY(variables != NULL)) {
        value_move(&variables[global_index(at)], &A);
    } else {
        frame_store(locate(at), global_index(at), A);
    }
    return next(at);
}

ALWAYS_INLINE bool check(Cursor *at, Tag tag)
{
    if (UNLIKELY(A.tag != tag)) {
        call_check_value(locate(at), &A, tag);
    }
    return next(at);
}

// clang-format off
INSTRUCTION(CHECK_INT)   { return check(at, TAG_INT); }
INSTRUCTION(CHECK_FLOAT) { return check(at, TAG_FLOAT); }
INSTRUCTION(CHECK)       { return A.tag == TAG_NIL ? next(at) : check(at, (Tag)K); }
// clang-format on

INSTRUCTION(CHECK_CLASS)
{
    call_check_class(locate(at), &A, at->pc->string);
    return next(at);
}

INSTRUCTION(CHECK_UNPACK)
{
    slow_check_unpack(locate(at), A, (uint32_t)K);
    return next(at);
}

INSTRUCTION(INSTANCE_OF)
{
    return yield(at, value_int(slow_instance_of(locate(at), B, at->pc->string)));
}

INSTRUCTION(ADD)
{
    if (B.tag == C.tag) {
        if (B.tag == TAG_INT) {
            return yield_int(at, B.bits + C.bits);
        }
        if (B.tag == TAG_STRING && B.string->length + C.string->length <= COST_FREE_BYTES) {
            return yield(at, value_string(string_append(locate(at), B.string, C.string->text,
                                                        C.string->length)));
        }
        if (B.tag == TAG_ARRAY && B.handle->size + C.handle->size <= COST_FREE_ELEMENTS) {
            return yield(at, value_handle(array_concat(locate(at), B.handle, C.handle)));
        }
    }
    return yield_binary(at, OPERATOR_ADD);
}

INSTRUCTION(NEW_ARRAY)
{
    Handle *array = K == at->pc->c ? array_alloc(locate(at), (size_t)K)
                                   : array_filled(locate(at), (size_t)K, value_nil());
    values_copy(array->items, &B, at->pc->c);
    return yield(at, (Value){.tag = TAG_ARRAY, .handle = array});
}

INSTRUCTION(FILL_ARRAY)
{
    values_copy(A.handle->items + K, &B, at->pc->c);
    return next(at);
}

INSTRUCTION(NEW_MAPPING)
{
    return yield(at, value_handle(slow_new_mapping(locate(at), (uint32_t)K)));
}

INSTRUCTION(FILL_MAPPING)
{
    slow_fill_mapping(locate(at), A.handle, &B, at->pc->c);
    return next(at);
}

ALWAYS_INLINE bool load_element(Cursor *at, Value index)
{
    if (LIKELY(B.tag == TAG_ARRAY && index.tag == TAG_INT && index.bits < B.handle->size)) {
        return yield(at, LIKELY(B.handle->space != SPACE_COMMITTED)
                             ? B.handle->items[index.bits]
                             : array_get(at->vm, B.handle, (uint32_t)index.bits));
    }
    if (B.tag == TAG_MAPPING) {
        return yield(at, mapping_get(locate(at), B.handle, index));
    }
    if (B.tag == TAG_STRING && index.tag == TAG_INT && index.bits < B.string->length) {
        return yield_int(at, (uint8_t)B.string->text[index.bits]);
    }
    return yield(at, operator_index(locate(at), B, index));
}

ALWAYS_INLINE bool store_element(Cursor *at, Value index)
{
    if (LIKELY(A.tag == TAG_ARRAY && index.tag == TAG_INT && index.bits < A.handle->size)) {
        if (LIKELY(A.handle->space == at->vm->plain_space)) {
            value_move(&A.handle->items[index.bits], &C);
        } else {
            array_set(locate(at), A.handle, (uint32_t)index.bits, C);
        }
    } else if (A.tag == TAG_MAPPING) {
        mapping_set(locate(at), A.handle, index, C);
    } else {
        operator_store(locate(at), &A, index, C);
    }
    return next(at);
}

// clang-format off
INSTRUCTION(INDEX)   { return load_element(at, C); }
INSTRUCTION(INDEX_K) { return load_element(at, value_int(K)); }
INSTRUCTION(STORE)   { return store_element(at, B); }
INSTRUCTION(STORE_K) { return store_element(at, value_int(K)); }
// clang-format on

INSTRUCTION(RANGE)
{
    return yield(at, operator_range(locate(at), A, K & 1 ? &B : NULL, K & 2 ? &C : NULL));
}

INSTRUCTION(SIZEOF)
{
    if (UNLIKELY(B.tag != TAG_ARRAY)) {
        slow_bad_operand(locate(at), "sizeof", B);
    }
    return yield_int(at, B.handle->size);
}

INSTRUCTION(STRLEN)
{
    if (UNLIKELY(B.tag != TAG_STRING)) {
        slow_bad_operand(locate(at), "strlen", B);
    }
    return yield_int(at, B.string->length);
}

INSTRUCTION(TYPEOF)
{
    uint64_t tag = value_live(at->vm, B).tag;
    return yield_int(at, tag == TAG_LIGHT ? TAG_OBJECT : tag);
}

#endif
