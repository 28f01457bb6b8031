/*
 * The values of phrases, on a stack. A rule without a function only joins the values of its
 * children, so they stay apart as pieces until a function or the result needs them in one array.
 * That way a list of n items costs n, not n squared.
 */
#ifndef KERNEL_KFUN_PARSE_PIECES_H
#define KERNEL_KFUN_PARSE_PIECES_H

#include "kernel/kfun/parse/tokens.h"

typedef enum PieceKind {
    PIECE_TOKEN, /* `number` is the token's */
    PIECE_ARRAY, /* the elements of the array in the VM stack slot `number` of `arrays` */
    PIECE_GROUP, /* `count` pieces from `number` in `members` */
} PieceKind;

typedef struct Piece {
    PieceKind kind;
    uint32_t number;
    uint32_t count;
    uint32_t size; /* how many values, or any number past the limit for an array */
} Piece;

/* All zeroes is one that has not been started. */
typedef struct Pieces {
    Meter *meter;
    const Tokens *tokens;
    VECTOR(Piece) stack;
    VECTOR(Piece) members;
    VECTOR(Piece) pending;
    Value *arrays;
    uint32_t array_count;
} Pieces;

/* From here on nothing else may leave a slot on the VM stack. */
void pieces_start(Pieces *pieces, const Tokens *tokens);
void pieces_free(Pieces *pieces);

static inline void pieces_push(Pieces *pieces, Piece piece)
{
    *METERED_PUSH(pieces->meter, pieces->stack) = piece;
}

static inline void pieces_push_token(Pieces *pieces, uint32_t number)
{
    pieces_push(pieces, (Piece){.kind = PIECE_TOKEN, .number = number, .size = 1});
}

/* Pushes the elements of an array, which are not read until they are needed. */
void pieces_push_array(Pieces *pieces, Handle *array);

/* Lets go of all arrays but the first so many. No piece that is still used may refer to them. */
void pieces_drop_arrays(Pieces *pieces, uint32_t kept);

/* Pops the pieces from `base` on, as one piece that lasts until the call ends. */
Piece pieces_pop_group(Pieces *pieces, size_t base);

/* Pops the pieces from `base` on, as a new array. */
Handle *pieces_pop_array(Pieces *pieces, size_t base);

/* Replaces the pieces from `base` on with one value: an array that has an array for each of them.
 */
void pieces_make_choice(Pieces *pieces, size_t base);

#endif
