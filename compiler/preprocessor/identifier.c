/* The table of names. A name is looked up once, and then leads to its macro and its keyword. */
#include "compiler/preprocessor/state.h"
#include "vm/string.h"

enum {
    FIRST_BUCKET_COUNT = 1024
};

static void add_to_bucket(Preprocessor *preprocessor, Identifier *identifier)
{
    Identifier **bucket =
        &preprocessor->buckets[identifier->hash & (preprocessor->bucket_count - 1)];
    identifier->next = *bucket;
    *bucket = identifier;
}

static void resize(Preprocessor *preprocessor, size_t count)
{
    Identifier **old = preprocessor->buckets;
    size_t old_count = preprocessor->bucket_count;

    preprocessor->buckets = memory_zeroed(count, sizeof(Identifier *));
    preprocessor->bucket_count = count;
    for (size_t i = 0; i < old_count; i++) {
        for (Identifier *identifier = old[i], *next; identifier != NULL; identifier = next) {
            next = identifier->next;
            add_to_bucket(preprocessor, identifier);
        }
    }
    free(old);
}

Identifier *identifier_intern(Preprocessor *preprocessor, const char *text, size_t length)
{
    uint32_t hash = string_hash_bytes(text, length);
    Identifier *identifier = preprocessor->buckets[hash & (preprocessor->bucket_count - 1)];

    for (; identifier != NULL; identifier = identifier->next) {
        if (identifier->hash == hash && identifier->length == length &&
            memcmp(identifier->text, text, length) == 0) {
            return identifier;
        }
    }
    if (++preprocessor->identifier_count > preprocessor->bucket_count) {
        resize(preprocessor, preprocessor->bucket_count * 4);
    }
    identifier = arena_alloc(&preprocessor->arena, sizeof *identifier + length + 1);
    identifier->hash = hash;
    identifier->length = length;
    identifier->kind = TOKEN_NAME;
    memcpy(identifier->text, text, length);
    add_to_bucket(preprocessor, identifier);
    return identifier;
}

void identifiers_init(Preprocessor *preprocessor)
{
    resize(preprocessor, FIRST_BUCKET_COUNT);
#define X(name, spelling) \
    identifier_intern(preprocessor, spelling, sizeof(spelling) - 1)->kind = TOKEN_##name;
    TOKEN_KEYWORDS(X)
#undef X
}
