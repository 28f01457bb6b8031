/* Writes and reads recipes. The format is described in recipe.h. */
#include "compiler/recipe.h"

#include <ctype.h>

#define RECIPE_PREFIX "hydra recipe "
#define RECIPE_HEADER RECIPE_PREFIX "1\n"

static const char *const role_words[] = {
    [AUTO_NONE] = "none", [AUTO_FIRST] = "first", [AUTO_SELF] = "self"};
static const char *const digits[] = {"0", "1", "2"};

static void add_record(Recipe *recipe, char letter, const char *bytes, size_t length)
{
    buffer_printf(&recipe->records, "%c%zu:", letter, length);
    buffer_append(&recipe->records, bytes, length);
    buffer_append(&recipe->records, "\n", 1);
}

static bool take_prefix(SourceText *text, const char *prefix)
{
    size_t length = strlen(prefix);
    if (text->length < length || memcmp(text->bytes, prefix, length) != 0) {
        return false;
    }
    *text = (SourceText){text->bytes + length, text->length - length};
    return true;
}

/* Moves past the next record, if it is whole and has that letter. */
static bool take_record(SourceText *text, char letter, SourceText *content)
{
    if (text->length == 0 || text->bytes[0] != letter) {
        return false;
    }
    size_t at = 1;
    size_t length = 0;
    for (; at < text->length && isdigit((unsigned char)text->bytes[at]) && length <= text->length;
         at++) {
        length = 10 * length + (size_t)(text->bytes[at] - '0');
    }
    size_t end = at + 1 + length;
    if (end >= text->length || text->bytes[at] != ':' || text->bytes[end] != '\n') {
        return false;
    }
    *content = (SourceText){text->bytes + at + 1, length};
    *text = (SourceText){text->bytes + end + 1, text->length - end - 1};
    return true;
}

/* The number of the word that the next record holds, or -1. */
static int take_word(SourceText *text, char letter, const char *const *words, int count)
{
    SourceText content;
    if (take_record(text, letter, &content)) {
        for (int i = 0; i < count; i++) {
            SourceText rest = content;
            if (take_prefix(&rest, words[i]) && rest.length == 0) {
                return i;
            }
        }
    }
    return -1;
}

void recipe_start(Recipe *recipe, int typechecking, AutoRole role, const char *file)
{
    buffer_append(&recipe->records, RECIPE_HEADER, strlen(RECIPE_HEADER));
    add_record(recipe, 'L', digits[typechecking], 1);
    add_record(recipe, 'A', role_words[role], strlen(role_words[role]));
    add_record(recipe, 'F', file, strlen(file));
}

void recipe_note_type(Recipe *recipe, const String *name)
{
    add_record(recipe, 'T', name->text, name->length);
}

void recipe_note_trust(Recipe *recipe, bool trusted)
{
    add_record(recipe, 'R', digits[trusted], 1);
}

void recipe_note_implicit(Recipe *recipe, const Name *name)
{
    SourceText answered;
    take_record(&recipe->answers, 'U', &answered);
    add_record(recipe, 'U', name->text, name->length);
}

void recipe_finish(Recipe *recipe, SourceText source, Program *program)
{
    add_record(recipe, 'S', source.bytes, source.length);
    program->recipe_size = recipe->records.count;
    program->recipe = arena_copy(&program->arena, recipe->records.items, recipe->records.count);
}

const char *recipe_read(SourceText text, RecipeParts *parts)
{
    if (!take_prefix(&text, RECIPE_HEADER)) {
        return take_prefix(&text, RECIPE_PREFIX) ? "its recipe is of a newer version"
                                                 : "it has no recipe";
    }
    parts->typechecking = take_word(&text, 'L', digits, COUNT_OF(digits));
    int role = take_word(&text, 'A', role_words, COUNT_OF(role_words));
    if (parts->typechecking < 0 || role < 0 || !take_record(&text, 'F', &parts->file)) {
        return "the start of its recipe is damaged";
    }
    parts->role = (AutoRole)role;
    parts->answers = text;
    SourceText answer;
    while (take_record(&text, 'T', &answer) || take_record(&text, 'R', &answer) ||
           take_record(&text, 'U', &answer)) {
    }
    parts->answers.length -= text.length;
    bool is_whole = take_record(&text, 'S', &parts->source) && text.length == 0;
    return is_whole ? NULL : "its recipe is damaged or cut short";
}

bool recipe_next_type(Recipe *recipe, const String **name)
{
    SourceText content;
    if (!take_record(&recipe->answers, 'T', &content)) {
        return false;
    }
    *name = string_intern(content.bytes, content.length);
    return true;
}

bool recipe_next_trust(Recipe *recipe, bool *trusted)
{
    int answer = take_word(&recipe->answers, 'R', digits, 2);
    *trusted = answer == 1;
    return answer >= 0;
}

bool recipe_denies_kfun(const Recipe *recipe, const Name *name)
{
    SourceText answers = recipe->answers;
    return take_word(&answers, 'U', &name->text, 1) == 0;
}
