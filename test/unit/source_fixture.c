/* See source_fixture.h. */
#include "test/unit/source_fixture.h"

static void count_callback(SourceFixture *fixture)
{
    if (++fixture->callbacks == fixture->leaving_callback) {
        longjmp(fixture->exit, 1);
    }
}

static bool read_file(void *context, Arena *arena, const char *path, SourceText *text)
{
    SourceFixture *fixture = context;

    count_callback(fixture);
    for (const char *const *file = fixture->files; file != NULL && *file != NULL; file += 2) {
        if (strcmp(file[0], path) == 0) {
            *text = (SourceText){arena_copy(arena, file[1], strlen(file[1])), strlen(file[1])};
            return true;
        }
    }
    return false;
}

static void report(void *context, SourcePosition position, const char *message)
{
    SourceFixture *fixture = context;

    count_callback(fixture);
    buffer_printf(&fixture->errors, "%s:%d:%d: %s\n", position.file, position.line, position.column,
                  message);
}

Preprocessor *source_fixture_start(SourceFixture *fixture, const char *const *files)
{
    static const char *const DIRECTORIES[] = {"/include"};
    static const PredefinedMacro MACROS[] = {{"ANSWER", "42"}};
    SourceHost host = {.context = fixture, .read_file = read_file, .report = report};
    SourceSettings settings = {
        .include_dirs = DIRECTORIES, .include_dir_count = 1, .macros = MACROS, .macro_count = 1};

    *fixture =
        (SourceFixture){.files = files, .preprocessor = preprocessor_create(&host, &settings)};
    return fixture->preprocessor;
}

Preprocessor *source_fixture_open(SourceFixture *fixture, const char *const *files,
                                  const char *source)
{
    preprocessor_open(source_fixture_start(fixture, files), "/main.c",
                      &(SourceText){source, strlen(source)});
    return fixture->preprocessor;
}

void source_fixture_free(SourceFixture *fixture)
{
    preprocessor_free(fixture->preprocessor);
    VECTOR_FREE(fixture->errors);
}
