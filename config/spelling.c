/* Nearness is the edit distance, blind to case, with a swap of two neighbours as one edit. */
#include "config/spelling.h"

#include <ctype.h>
#include <stdbool.h>
#include <string.h>

enum {
    LONGEST_WORD = 40
};

static size_t least(size_t left, size_t right)
{
    return left < right ? left : right;
}

static bool same(char typed, char known)
{
    return tolower((unsigned char)typed) == known;
}

static size_t edit_distance(const char *word, size_t length, const char *name, size_t name_length)
{
    size_t edits[LONGEST_WORD + 1][LONGEST_WORD + 1];
    for (size_t i = 0; i <= length; i++) {
        for (size_t j = 0; j <= name_length; j++) {
            if (i == 0 || j == 0) {
                edits[i][j] = i + j;
                continue;
            }
            size_t best = edits[i - 1][j - 1] + !same(word[i - 1], name[j - 1]);
            best = least(best, least(edits[i - 1][j], edits[i][j - 1]) + 1);
            if (i > 1 && j > 1 && same(word[i - 1], name[j - 2]) &&
                same(word[i - 2], name[j - 1])) {
                best = least(best, edits[i - 2][j - 2] + 1);
            }
            edits[i][j] = best;
        }
    }
    return edits[length][name_length];
}

void spelling_offer(Spelling *spelling, const char *name)
{
    size_t name_length = strlen(name);
    if (spelling->length > LONGEST_WORD || name_length > LONGEST_WORD) {
        return;
    }
    size_t distance = edit_distance(spelling->word, spelling->length, name, name_length);
    if (distance <= (name_length + 3) / 3 &&
        (spelling->nearest == NULL || distance < spelling->distance)) {
        spelling->nearest = name;
        spelling->distance = distance;
    }
}
