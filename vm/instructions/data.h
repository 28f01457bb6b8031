/* Instructions that move, check, build and take apart values. */
#ifndef VM_INSTRUCTIONS_DATA_H
#define VM_INSTRUCTIONS_DATA_H

#include "vm/array.h"
#include "vm/collection.h"
#include "vm/instructions/arithmetic.h"
#include "vm/mapping.h"
#include "vm/private.h"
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
        UNLESS_IN_RUN;
        variables = frame_open_for_reading(locate(at));
    }
    return yield_checked(at, in_run, variables[global_index(at)]);
}

INSTRUCTION(SET_GLOBAL)
{
    Value *variables = at->frame->writable;
    if (UNLIKELY(variables == NULL)) {
        UNLESS_IN_RUN;
        frame_store(locate(at), global_index(at), A);
    } else {
        value_move(&variables[global_index(at)], &A);
    }
    return next(at);
}

INSTRUCTION(CHECK)
{
    return is_rejected(at, A.tag) ? yield_checked(at, in_run, A) : next(at);
}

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
    if (B.tag == TAG_INT && C.tag == TAG_INT) {
        return yield_int(at, B.bits + C.bits);
    }
    UNLESS_IN_RUN;
    if (B.tag == TAG_STRING && C.tag == TAG_STRING) {
        return yield(at, value_string(string_concat(locate(at), B.string, C.string)));
    }
    if (B.tag == TAG_STRING && C.tag == TAG_INT) {
        return yield(at, value_string(string_append_int(locate(at), B.string, C.integer)));
    }
    return yield_binary(at, OPERATOR_ADD);
}

INSTRUCTION(APPEND)
{
    Vm *vm = locate(at);
    if (LIKELY(B.tag == TAG_ARRAY)) {
        return yield(at, (Value){.tag = TAG_ARRAY, .handle = array_append(vm, B.handle, C)});
    }
    return yield(at, operator_binary(vm, OPERATOR_ADD, B, value_handle(array_from(vm, &C, 1))));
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

ALWAYS_INLINE bool is_element(const Value *container, const Value *index)
{
    return LIKELY(container->tag == TAG_ARRAY) && LIKELY(index->tag == TAG_INT) &&
           LIKELY(index->bits < container->handle->size);
}

ALWAYS_INLINE Outcome load_element(Cursor *at, bool in_run, const Value *index)
{
    const Value *container = &B;
    if (is_element(container, index)) {
        if (LIKELY(container->handle->space != SPACE_COMMITTED)) {
            return yield_checked(at, in_run, container->handle->items[index->bits]);
        }
        UNLESS_IN_RUN;
        View view = view_of(at->vm, container->handle);
        return yield_checked(at, false, *view_at(&view, (uint32_t)index->bits));
    }
    UNLESS_IN_RUN;
    if (container->tag == TAG_MAPPING) {
        return yield_checked(at, false, mapping_get(locate(at), container->handle, *index));
    }
    if (container->tag == TAG_STRING && index->tag == TAG_INT &&
        index->bits < container->string->length) {
        return yield_checked(at, false, value_int((uint8_t)container->string->text[index->bits]));
    }
    return yield_checked(at, false, operator_index(locate(at), *container, *index));
}

ALWAYS_INLINE Outcome store_element(Cursor *at, bool in_run, const Value *index)
{
    Value *container = &A;
    if (is_element(container, index)) {
        if (LIKELY(container->handle->space == at->vm->plain_space)) {
            value_move(&container->handle->items[index->bits], &C);
            return next(at);
        }
        UNLESS_IN_RUN;
        array_set(locate(at), container->handle, (uint32_t)index->bits, C);
        return next(at);
    }
    UNLESS_IN_RUN;
    if (container->tag == TAG_MAPPING) {
        mapping_set(locate(at), container->handle, *index, C);
    } else {
        operator_store(locate(at), container, *index, C);
    }
    return next(at);
}

#define INDEX_IN_K (&(Value){.tag = TAG_INT, .integer = K})

// clang-format off
INSTRUCTION(INDEX)   { return load_element(at, in_run, &D); }
INSTRUCTION(INDEX_K) { return load_element(at, in_run, INDEX_IN_K); }
INSTRUCTION(STORE)   { return store_element(at, in_run, &B); }
INSTRUCTION(STORE_K) { return store_element(at, in_run, INDEX_IN_K); }
// clang-format on

INSTRUCTION(STORE_PRIVATE)
{
    private_store(locate(at), &A, &D, B, C);
    return next(at);
}

INSTRUCTION(ADD_PRIVATE)
{
    private_add(locate(at), &A, &D, B);
    return next(at);
}

INSTRUCTION(RANGE_PRIVATE)
{
    private_cut(locate(at), &A, &D, &B != &D ? &B : NULL, &C != &D ? &C : NULL);
    return next(at);
}

INSTRUCTION(RANGE)
{
    return yield(at, operator_range(locate(at), A, K & 1 ? &B : NULL, K & 2 ? &C : NULL));
}

INSTRUCTION(SIZEOF)
{
    if (UNLIKELY(B.tag != TAG_ARRAY)) {
        UNLESS_IN_RUN;
        slow_bad_operand(locate(at), "sizeof", B);
    }
    return yield_int(at, B.handle->size);
}

INSTRUCTION(STRLEN)
{
    if (UNLIKELY(B.tag != TAG_STRING)) {
        UNLESS_IN_RUN;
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
