/* Runs a compilation, from source or from a recipe. compilation.h gives the stages. */
#include "compiler/diagnostics.h"
#include "compiler/inherit.h"
#include "compiler/link.h"
#include "compiler/parser.h"

Compilation *compilation_create(const CompileHost *host)
{
    Compilation *c = memory_zeroed(1, sizeof *c);
    c->host = *host;
    c->typechecking = vm_settings.typechecking;
    c->string_size = vm_settings.string_size;
    return c;
}

SourcePosition compilation_position(const Compilation *compilation)
{
    return preprocessor_position(compilation->preprocessor);
}

void compilation_free(Compilation *c)
{
    if (c == NULL) {
        return;
    }
    if (c->program) {
        program_free(c->program);
    }
    preprocessor_free(c->preprocessor);
    names_free(&c->names);
    emit_free(&c->emitter);
    VECTOR_FREE(c->recipe.records);
    VECTOR_FREE(c->inherits);
    VECTOR_FREE(c->ancestors);
    VECTOR_FREE(c->functions);
    VECTOR_FREE(c->variables);
    VECTOR_FREE(c->callees);
    arena_free(&c->tree);
    arena_free(&c->arena);
    free(c);
}

static AutoRole role_of(const CompileHost *host)
{
    if (host->is_auto) {
        return AUTO_SELF;
    }
    return host->auto_program ? AUTO_FIRST : AUTO_NONE;
}

/* Compiles what the open preprocessor yields. False if errors have been reported. */
static bool translate(Compilation *c, const char *name, const char *file)
{
    c->program = program_new(name, strlen(name));
    recipe_start(&c->recipe, c->typechecking, role_of(&c->host), file);
    if (c->host.auto_program) {
        inherit_program(c, (SourcePosition){file, 1, 1}, c->host.auto_program, false);
    }
    parser_run(c);
    inherit_close(c);
    link_check(c);
    return c->error_count == 0;
}

static Program *finish(Compilation *c, SourceText source)
{
    Program *program = c->program;
    program->unconstrained_float =
        (preprocessor_pragmas(c->preprocessor) & PRAGMA_UNCONSTRAINED_FLOAT) != 0;
    recipe_finish(&c->recipe, source, program);
    link_program(c);
    c->program = NULL;
    return program;
}

Program *compilation_run(Compilation *c, const char *name, const char *file, SourceText text)
{
    c->preprocessor = preprocessor_create(&c->host.source, &c->host.settings);
    preprocessor_record(c->preprocessor);
    preprocessor_open(c->preprocessor, file, &text);
    return translate(c, name, file) ? finish(c, preprocessor_recording(c->preprocessor)) : NULL;
}

/* The host of a replay, whose hooks answer from the recipe. */
typedef struct Replay {
    Compilation *compilation;
    Program *const *inherits;
    size_t inherit_count;
    bool out_of_step;
    Buffer *fault;
    bool faulted;
} Replay;

static void replay_report(void *context, SourcePosition position, const char *message)
{
    Replay *replay = context;
    if (!replay->faulted) {
        buffer_printf(replay->fault, "%s:%d: %s", position.file, position.line, message);
    }
    replay->faulted = true;
}

static Program *replay_inherit(void *context, const char *path, bool is_private)
{
    (void)path;
    (void)is_private;
    const Replay *replay = context;
    size_t next = replay->compilation->inherits.count;
    return next < replay->inherit_count ? replay->inherits[next] : NULL;
}

static const String *replay_object_type(void *context, const char *file, const char *path)
{
    (void)file;
    (void)path;
    const Replay *replay = context;
    const String *name = NULL;
    return recipe_next_type(&replay->compilation->recipe, &name) ? name : NULL;
}

static bool replay_trust_rlimits(void *context)
{
    Replay *replay = context;
    bool trusted = false;
    replay->out_of_step |= !recipe_next_trust(&replay->compilation->recipe, &trusted);
    return trusted;
}

static Program *replay_parts(Replay *replay, const char *name, const RecipeParts *parts)
{
    Compilation *c = replay->compilation;
    c->typechecking = parts->typechecking;
    c->string_size = UINT32_MAX; /* what was accepted once stays so under a lower setting */
    c->recipe.answers = parts->answers;
    c->preprocessor = preprocessor_create(&c->host.source, NULL);
    const char *file = arena_text(&c->arena, parts->file.bytes, parts->file.length);
    preprocessor_open_recording(c->preprocessor, file, parts->source);
    if (!translate(c, name, file)) {
        return NULL;
    }
    if (replay->out_of_step || c->recipe.answers.length > 0 ||
        c->inherits.count != replay->inherit_count) {
        buffer_printf(replay->fault, "its recipe does not fit its source or its inherits");
        return NULL;
    }
    return finish(c, parts->source);
}

Program *compiler_replay(const char *name, SourceText recipe, Program *const *inherits,
                         size_t inherit_count, KfunFinder *find_kfun, Buffer *fault)
{
    RecipeParts parts;
    const char *problem = recipe_read(recipe, &parts);
    if (problem == NULL && parts.role == AUTO_FIRST && inherit_count == 0) {
        problem = "its auto object is missing";
    }
    if (problem) {
        buffer_printf(fault, "%s", problem);
        return NULL;
    }
    Replay replay = {.inherits = inherits, .inherit_count = inherit_count, .fault = fault};
    replay.compilation = compilation_create(&(CompileHost){
        .source = {.context = &replay, .report = replay_report},
        .find_kfun = find_kfun,
        .auto_program = parts.role == AUTO_FIRST ? inherits[0] : NULL,
        .is_auto = parts.role == AUTO_SELF,
        .inherit = replay_inherit,
        .object_type = replay_object_type,
        .trust_rlimits = replay_trust_rlimits,
    });
    Program *program = replay_parts(&replay, name, &parts);
    compilation_free(replay.compilation);
    return program;
}
