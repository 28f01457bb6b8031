/*
 * Ropes as AVL trees whose nodes never change. Every edit is a slice or a join, and makes new nodes
 * along one or two paths. The recursion here is as deep as a tree is high.
 */
#include "kernel/kfun/editor/rope.h"

struct Rope {
    size_t references;
    size_t bytes;
    uint32_t lines;
    int height;        /* 0 in a leaf */
    Rope *children[2]; /* indexed by Side */
    char text[];       /* of a leaf */
};

typedef enum Side {
    LEFT,
    RIGHT,
} Side;

Rope *rope_of_line(const char *text, size_t length)
{
    Rope *leaf = memory_alloc(sizeof *leaf + length + 1);
    *leaf = (Rope){.references = 1, .bytes = length + 1, .lines = 1};
    if (length > 0) {
        memcpy(leaf->text, text, length);
    }
    leaf->text[length] = '\0';
    return leaf;
}

Rope *rope_retain(Rope *rope)
{
    if (rope) {
        rope->references++;
    }
    return rope;
}

void rope_release(Rope *rope)
{
    if (rope && --rope->references == 0) {
        rope_release(rope->children[LEFT]);
        rope_release(rope->children[RIGHT]);
        free(rope);
    }
}

void rope_assign(Rope **place, Rope *rope)
{
    rope_release(*place);
    *place = rope;
}

size_t rope_lines(const Rope *rope)
{
    return rope ? rope->lines : 0;
}

size_t rope_bytes(const Rope *rope)
{
    return rope ? rope->bytes : 0;
}

/* A node with `near` on that side and `far` on the other. It takes over both references. */
static Rope *branch(Side side, Rope *near, Rope *far)
{
    Rope *node = memory_alloc(sizeof *node);
    *node = (Rope){
        .references = 1,
        .bytes = near->bytes + far->bytes,
        .lines = near->lines + far->lines,
        .height = 1 + (near->height > far->height ? near->height : far->height),
    };
    node->children[side] = near;
    node->children[!side] = far;
    return node;
}

/* Trades a reference to a node for one to each of its children. */
static void take_apart(Rope *node, Side side, Rope **near, Rope **far)
{
    *near = rope_retain(node->children[side]);
    *far = rope_retain(node->children[!side]);
    rope_release(node);
}

/* The analyser follows neither the counts of references nor the heights. */
// NOLINTBEGIN(clang-analyzer-unix.Malloc, clang-analyzer-core.NullDereference)

/* Like branch(), where `far` may be two levels higher than `near`. */
static Rope *rotate(Side side, Rope *near, Rope *far)
{
    if (far->height <= near->height + 1) {
        return branch(side, near, far);
    }
    Rope *inner;
    Rope *outer;
    take_apart(far, side, &inner, &outer);
    if (inner->height <= outer->height) {
        return branch(side, branch(side, near, inner), outer);
    }
    Rope *inner_near;
    Rope *inner_far;
    take_apart(inner, side, &inner_near, &inner_far);
    return branch(side, branch(side, near, inner_near), branch(side, inner_far, outer));
}

/* Joins the higher rope, which goes on `side`, by descending its edge to the other's height. */
static Rope *attach(Side side, Rope *high, Rope *low)
{
    if (high->height <= low->height + 1) {
        return branch(side, high, low);
    }
    Rope *near;
    Rope *edge;
    take_apart(high, side, &near, &edge);
    return rotate(side, near, attach(side, edge, low));
}

Rope *rope_join(Rope *left, Rope *right)
{
    if (!left || !right) {
        return left ? left : right;
    }
    return left->height >= right->height ? attach(LEFT, left, right) : attach(RIGHT, right, left);
}

Rope *rope_slice(Rope *rope, size_t start, size_t end)
{
    if (start >= end) {
        return NULL;
    }
    if (end - start == rope->lines) {
        return rope_retain(rope);
    }
    size_t middle = rope->children[LEFT]->lines;
    Rope *left = rope_slice(rope->children[LEFT], start, end < middle ? end : middle);
    Rope *right = rope_slice(rope->children[RIGHT], start > middle ? start - middle : 0,
                             end > middle ? end - middle : 0);
    return rope_join(left, right);
}

Line rope_line(const Rope *rope, size_t index)
{
    while (rope->height > 0) {
        size_t middle = rope->children[LEFT]->lines;
        rope = rope->children[index >= middle];
        index -= index >= middle ? middle : 0;
    }
    return (Line){rope->text, rope->bytes - 1};
}

void rope_write(const Rope *rope, Buffer *text)
{
    if (rope && rope->height > 0) {
        rope_write(rope->children[LEFT], text);
        rope_write(rope->children[RIGHT], text);
    } else if (rope) {
        buffer_append(text, rope->text, rope->bytes);
        VECTOR_LAST(*text) = '\n';
    }
}

// NOLINTEND(clang-analyzer-unix.Malloc, clang-analyzer-core.NullDereference)
