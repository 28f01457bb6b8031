/*
 * A rope: an immutable sequence of lines, held in a balanced tree with a line in each leaf.
 *
 * Ropes share their parts, so keeping one for undo, yanking a range or moving it costs time and
 * memory in the logarithm of the length. NULL is the empty rope. References are counted, and only
 * one thread at a time may use the ropes of a session. Lines are counted from 0 here.
 */
#ifndef KERNEL_KFUN_EDITOR_ROPE_H
#define KERNEL_KFUN_EDITOR_ROPE_H

#include "vm/memory.h"

typedef struct Rope Rope;

/* Without its newline, and followed by a zero byte. It holds neither. */
typedef struct Line {
    const char *text;
    size_t length;
} Line;

/* These four return a new reference. Only rope_join() gives up the ones that it is passed. */
Rope *rope_of_line(const char *text, size_t length);
Rope *rope_retain(Rope *rope);
Rope *rope_join(Rope *left, Rope *right);
Rope *rope_slice(Rope *rope, size_t start, size_t end);

void rope_release(Rope *rope);

/* Releases what the place held, and gives it the caller's reference to `rope`. */
void rope_assign(Rope **place, Rope *rope);

size_t rope_lines(const Rope *rope);

/* The size as a file, with a newline after each line. */
size_t rope_bytes(const Rope *rope);

/* Valid as long as the rope is. */
Line rope_line(const Rope *rope, size_t index);

/* Appends the rope's text as a file holds it. */
void rope_write(const Rope *rope, Buffer *text);

#endif
