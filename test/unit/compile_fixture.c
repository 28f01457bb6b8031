/* The host behind compile_fixture.h. */
#include "test/unit/compile_fixture.h"

static VECTOR(Program *) programs;
static VECTOR(char *) listings;
static Buffer errors;
static int rlimits_count;

#define INT              \
    {                    \
        .base = TYPE_INT \
    }
#define STRING              \
    {                       \
        .base = TYPE_STRING \
    }
#define MIXED              \
    {                      \
        .base = TYPE_MIXED \
    }
#define ARRAY                          \
    {                                  \
        .base = TYPE_MIXED, .stars = 1 \
    }

// clang-format off
static const Kfun kfuns[] = {
    {.name = "strlen", .result = INT, .parameters = {STRING}, .parameter_count = 1, .required = 1},
    {.name = "sizeof", .result = INT, .parameters = {ARRAY}, .parameter_count = 1, .required = 1},
    {.name = "sscanf", .result = INT},
    {.name = "call_other", .result = MIXED, .parameters = {MIXED, STRING, MIXED},
     .parameter_count = 3, .required = 2, .ellipsis = true},
    {.name = "status", .result = ARRAY, .parameters = {MIXED}, .parameter_count = 1},
    {.name = "status_field", .result = MIXED, .hidden = true},
};
// clang-format on

const Kfun *compile_find_kfun(const char *name, size_t length)
{
    for (size_t i = 0; i < COUNT_OF(kfuns); i++) {
        if (strlen(kfuns[i].name) == length && memcmp(kfuns[i].name, name, length) == 0) {
            return &kfuns[i];
        }
    }
    return NULL;
}

void compile_setup(void)
{
    vm_settings.typechecking = 2;
    vm_settings.string_size = 1 << 20;
    rlimits_count = 0;
}

void compile_teardown(void)
{
    while (programs.count > 0) {
        program_free(programs.items[--programs.count]);
    }
    VECTOR_EACH (listing, listings) {
        free(*listing);
    }
    VECTOR_FREE(programs);
    VECTOR_FREE(listings);
    VECTOR_FREE(errors);
}

Program *compile_adopt(Program *program)
{
    if (program) {
        *VECTOR_ADD(programs) = program;
    }
    return program;
}

static void report(void *context, SourcePosition position, const char *message)
{
    (void)context;
    buffer_printf(&errors, "%d:%d: %s\n", position.line, position.column, message);
}

static bool read_file(void *context, Arena *arena, const char *path, SourceText *text)
{
    (void)context, (void)arena, (void)path, (void)text;
    return false;
}

static Program *find_program(void *context, const char *path, bool is_private)
{
    (void)context, (void)is_private;
    for (size_t i = programs.count; i > 0; i--) {
        if (strcmp(programs.items[i - 1]->name->text, path) == 0) {
            return programs.items[i - 1];
        }
    }
    return NULL;
}

static const String *object_type(void *context, const char *file, const char *path)
{
    (void)context, (void)file;
    Buffer name = {0};
    buffer_printf(&name, "/types%s", path);
    const String *interned = path[0] == '/' ? string_intern(name.items, name.count) : NULL;
    VECTOR_FREE(name);
    return interned;
}

static bool trust_rlimits(void *context)
{
    (void)context;
    return ++rlimits_count % 2 == 0;
}

Program *compile_source(const char *name, const char *source)
{
    bool is_auto = strcmp(name, "/auto") == 0;
    errors.count = 0;
    Compilation *compilation = compilation_create(&(CompileHost){
        .source = {.read_file = read_file, .report = report},
        .find_kfun = compile_find_kfun,
        .auto_program = is_auto ? NULL : find_program(NULL, "/auto", false),
        .is_auto = is_auto,
        .inherit = find_program,
        .object_type = object_type,
        .trust_rlimits = trust_rlimits,
    });
    Program *program =
        compilation_run(compilation, name, "/file.c", (SourceText){source, strlen(source)});
    compilation_free(compilation);
    return compile_adopt(program);
}

const char *compile_errors(void)
{
    return buffer_text(&errors);
}

const char *compile_listing(const Program *program)
{
    char *text = NULL;
    size_t size = 0;
    FILE *output = open_memstream(&text, &size);
    compiler_disassemble(program, output);
    (void)fclose(output);
    return *VECTOR_ADD(listings) = text;
}
