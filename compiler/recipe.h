/*
 * The recipe of a program: all that is needed to compile it again without a file or a hook.
 * Snapshots store it, so it outlives any bytecode and any table of kfuns, and what a released
 * version means never changes.
 *
 * It is the line "hydra recipe 1\n", then records. A record is a letter, its length in decimal,
 * a colon, that many bytes, and a newline:
 *
 *     L  the typechecking level: "0", "1" or "2"
 *     A  "self" for the auto object, "first" if the first inherit is the auto object, or "none"
 *     F  the name of the source file
 *     T  what object_type() answered; one for each time that it was asked, in order
 *     R  what compile_rlimits() answered, "0" or "1"; likewise
 *     U  a name that was called undeclared, at level 0. It was no kfun then, so it is none later.
 *     S  the preprocessed source, with #line and #pragma directives; the last record
 *
 * Any other name reaches a kfun only if the program declares and inherits no such function, so
 * a kfun that is added later cannot capture it.
 */
#ifndef COMPILER_RECIPE_H
#define COMPILER_RECIPE_H

#include "compiler/names.h"
#include "compiler/source.h"

typedef struct Recipe {
    Buffer records;     /* so far */
    SourceText answers; /* in a replay: the T, R and U records that are still to come */
} Recipe;

typedef enum AutoRole {
    AUTO_NONE,
    AUTO_FIRST,
    AUTO_SELF,
} AutoRole;

/* A recipe taken apart. The texts point into it. */
typedef struct RecipeParts {
    int typechecking;
    AutoRole role;
    SourceText file;
    SourceText answers;
    SourceText source;
} RecipeParts;

void recipe_start(Recipe *recipe, int typechecking, AutoRole role, const char *file);
void recipe_note_type(Recipe *recipe, const String *name);
void recipe_note_trust(Recipe *recipe, bool trusted);
void recipe_note_implicit(Recipe *recipe, const Name *name);
void recipe_finish(Recipe *recipe, SourceText source, Program *program);

/* NULL, or what is wrong with the text. */
const char *recipe_read(SourceText text, RecipeParts *parts);

/* These take the next answer of a replay, and are false if it is of another kind. */
bool recipe_next_type(Recipe *recipe, const String **name);
bool recipe_next_trust(Recipe *recipe, bool *trusted);

/* Whether the next answer of a replay is that this name is no kfun. */
bool recipe_denies_kfun(const Recipe *recipe, const Name *name);

#endif
