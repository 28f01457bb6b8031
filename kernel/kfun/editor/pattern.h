/*
 * The editor's regular expressions: ^ $ . * [set] [^set] \< \> \( \).
 *
 * A star repeats one byte's worth of pattern and nothing refers back to a group, so all matches in
 * a line are found in time bounded by the product of the two lengths.
 */
#ifndef KERNEL_KFUN_EDITOR_PATTERN_H
#define KERNEL_KFUN_EDITOR_PATTERN_H

#include "kernel/kfun/editor/rope.h"

enum {
    PATTERN_SIZE = 256, /* of the text, with its terminating zero */
    PATTERN_GROUPS = 9,
    LINE_LIMIT = 4095, /* bytes in a line */
};

typedef struct PatternStep {
    uint8_t kind;
    uint8_t number; /* of a group, or of a star among the stars */
    uint8_t set[256 / 8];
} PatternStep;

typedef struct Pattern {
    PatternStep steps[PATTERN_SIZE];
    int groups;
    int stars;
} Pattern;

typedef struct Extent {
    size_t start;
    size_t end;
} Extent;

/* The search for one pattern in one line. */
typedef struct Matcher {
    const Pattern *pattern;
    Line line;
    Extent extents[1 + PATTERN_GROUPS]; /* of the whole match, then of each group */
    size_t work;                        /* steps taken */

    /* For each star, the positions from which the pattern is known to fail. */
    uint8_t failed[PATTERN_SIZE / 2][(LINE_LIMIT + 1) / 8];
} Matcher;

/* Where the pattern that starts at `text` ends: at the delimiter, or else at the end of the text.
 */
const char *pattern_end(const char *text, char delimiter);

/* Returns NULL, or what is wrong with `text`, which must be shorter than PATTERN_SIZE. */
const char *pattern_compile(Pattern *pattern, const char *text, bool ignore_case);

void matcher_start(Matcher *matcher, const Pattern *pattern, Line line);

/* Finds the leftmost match that starts at `from` or later, and sets the extents. */
bool matcher_find(Matcher *matcher, size_t from);

#endif
