/* Joins pieces into arrays. A group holds two pieces or more, none empty, so walking it is cheap.
 */
#include "kernel/kfun/parse/pieces.h"

#include "vm/array.h"

enum {
    WORTH_APPENDING = 32 /* elements of a first array, from which on it is not copied */
};

void pieces_start(Pieces *pieces, const Tokens *tokens)
{
    pieces->meter = tokens->meter;
    pieces->tokens = tokens;
    pieces->stack.count = pieces->members.count = pieces->pending.count = 0;
    pieces->arrays = vm_push(tokens->meter->vm, value_nil());
    pieces_drop_arrays(pieces, 0);
}

void pieces_push_array(Pieces *pieces, Handle *array)
{
    if (array->size > 0) {
        vm_push(pieces->meter->vm, value_handle(array));
        pieces_push(pieces, (Piece){PIECE_ARRAY, pieces->array_count++, 0, array->size});
    }
}

void pieces_drop_arrays(Pieces *pieces, uint32_t kept)
{
    pieces->array_count = kept;
    vm_pop(pieces->meter->vm, pieces->arrays + kept);
}

static uint32_t size_from(const Pieces *pieces, size_t base)
{
    uint64_t size = 0;
    for (size_t i = base; i < pieces->stack.count; i++) {
        size += pieces->stack.items[i].size;
    }
    return size < UINT32_MAX ? (uint32_t)size : UINT32_MAX;
}

Piece pieces_pop_group(Pieces *pieces, size_t base)
{
    size_t count = pieces->stack.count - base;
    if (count == 1) {
        return pieces->stack.items[--pieces->stack.count];
    }
    Piece group = {PIECE_GROUP, (uint32_t)pieces->members.count, (uint32_t)count,
                   size_from(pieces, base)};
    for (size_t i = base; i < pieces->stack.count; i++) {
        *METERED_ADD(pieces->meter, pieces->members) = pieces->stack.items[i];
    }
    pieces->stack.count = base;
    return group;
}

/* Writes the values of a piece just before `end`, and returns where they start. */
static Value *fill_backwards(Pieces *pieces, Piece piece, Value *end)
{
    for (;;) {
        if (piece.kind == PIECE_TOKEN) {
            *--end = tokens_string(pieces->tokens, piece.number);
        } else if (piece.kind == PIECE_ARRAY) {
            end -= piece.size;
            memcpy(end, array_items(pieces->meter->vm, pieces->arrays[piece.number].handle),
                   piece.size * sizeof *end);
        } else {
            for (uint32_t i = 0; i < piece.count; i++) {
                *METERED_PUSH(pieces->meter, pieces->pending) =
                    pieces->members.items[piece.number + i];
            }
        }
        if (pieces->pending.count == 0) {
            return end;
        }
        piece = pieces->pending.items[--pieces->pending.count];
    }
}

static Handle *pop_copy(Pieces *pieces, size_t base)
{
    Handle *array = array_alloc(pieces->meter->vm, size_from(pieces, base));
    for (Value *end = array->items + array->size; pieces->stack.count > base;) {
        end = fill_backwards(pieces, pieces->stack.items[--pieces->stack.count], end);
    }
    return array;
}

Handle *pieces_pop_array(Pieces *pieces, size_t base)
{
    if (base < pieces->stack.count && pieces->stack.items[base].kind == PIECE_ARRAY &&
        pieces->stack.items[base].size >= WORTH_APPENDING) {
        /* A left-recursive list with a function on each step stays linear this way. */
        Handle *rest = pop_copy(pieces, base + 1);
        Piece first = pieces->stack.items[--pieces->stack.count];
        return array_concat(pieces->meter->vm, pieces->arrays[first.number].handle, rest);
    }
    return pop_copy(pieces, base);
}

void pieces_make_choice(Pieces *pieces, size_t base)
{
    Vm *vm = pieces->meter->vm;
    Handle *choice = array_alloc(vm, pieces->stack.count - base);
    for (uint32_t i = choice->size; i-- > 0;) {
        choice->items[i] = value_handle(pieces_pop_array(pieces, base + i));
        meter_steps(pieces->meter, choice->items[i].handle->size);
    }
    pieces_push_array(pieces, array_filled(vm, 1, value_handle(choice)));
}

void pieces_free(Pieces *pieces)
{
    VECTOR_FREE(pieces->stack);
    VECTOR_FREE(pieces->members);
    VECTOR_FREE(pieces->pending);
}
