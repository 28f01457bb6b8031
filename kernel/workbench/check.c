/*
 * hydra --check: compiles files as their own world would, and leaves no trace.
 *
 * What an #include or an inherit means is up to the world's driver object, whose answers depend on
 * all that initialize() sets up. So the world is started, and the files are compiled in that same
 * first task, which never commits: no callout runs, nothing is dialled and nothing is saved. Files
 * are changed in the overlay alone.
 *
 * A world's hooks also expect to be reached through its own compile_object(), on a stack of its own
 * making. The agent is an heir of the auto object, named as a neighbour of the driver object to get
 * its rights, and it makes that call. Under it the relay puts two frames. The second has the first
 * argument that the second frame had when the world last compiled something itself: by convention
 * that is where LPC keeps the storage of a task.
 */
#include "kernel/compile.h"
#include "kernel/driver.h"
#include "kernel/master.h"
#include "kernel/overlay.h"
#include "kernel/workbench/built_in.h"
#include "kernel/workbench/session.h"
#include "kernel/workbench/workbench.h"

#include <errno.h>
#include <limits.h>
#include <unistd.h>

#define RELAY BUILT_IN "/relay"

/* The check of one file. */
typedef struct Trial {
    const char *name;
    bool has_begun; /* the compiler has got to see it */
    bool has_passed;
    bool has_errors;
    SourcePosition cut_at; /* where an LPC error in a hook stopped the compiler */
} Trial;

static Arena arena;
static VECTOR(const char *) names; /* of the objects to check */
static VECTOR(const char *) shown; /* the errors so far, since files share those of a header */
static Trial trial;                /* without a name while the world starts */
static Value *storage;
static Buffer start_errors;
static char *console_text; /* what the driver object has printed */
static size_t console_length;

static void show_once(SourcePosition position, const char *message)
{
    Buffer text = {0};
    session_error(&text, position, message);
    VECTOR_EACH (earlier, shown) {
        if (strcmp(*earlier, buffer_text(&text)) == 0) {
            VECTOR_FREE(text);
            return;
        }
    }
    *VECTOR_ADD(shown) = arena_text(&arena, text.items, text.count);
    session_show(&text);
}

static void note_compile_error(SourcePosition position, const char *message)
{
    if (trial.name == NULL) {
        session_error(&start_errors, position, message);
    } else if (trial.has_begun) {
        trial.has_errors = true;
        show_once(position, message);
    }
}

static bool compile_begins(Vm *vm, const char *name)
{
    if (trial.name == NULL) {
        const Frame *second = &vm->frames[2];
        if (vm->frame >= second && second->function->parameter_count != 0) {
            *storage = second->base[0];
        }
        return false;
    }
    bool is_trial = strcmp(name, trial.name) == 0;
    trial.has_begun |= is_trial;
    return is_trial;
}

static void compile_ends(const CompileContext *context)
{
    if (trial.name == NULL) {
        return;
    }
    trial.has_passed |= context->is_trial && context->program != NULL;
    if (context->compilation != NULL && trial.cut_at.file == NULL) {
        SourcePosition at = compilation_position(context->compilation);
        trial.cut_at = at;
        trial.cut_at.file = at.file != NULL ? arena_text(&arena, at.file, strlen(at.file)) : NULL;
    }
}

/* Compile errors explain a failed start well enough. Otherwise the world may have said why. */
static void give_up(Vm *vm, const String *message)
{
    if (start_errors.count != 0) {
        session_show(&start_errors);
        server_log("--check: the world does not start, so no more was checked");
        session_end(vm, EXIT_FAILURE);
    }
    fflush(stdout);
    Buffer text = {0};
    buffer_append(&text, console_text, console_length);
    session_trace(&text, vm, message, BUILT_IN);
    session_show(&text);
    server_log("--check: the world does not start, so nothing was checked");
    session_end(vm, EXIT_FAILURE);
}

/* The relay's functions take the storage and two strings, and return the error that they caught. */
static const char *call_relay(Vm *vm, Value relay, const String *function, const char *name,
                              const char *last)
{
    Value args[] = {*storage, value_string(string_from_c(vm, name)),
                    value_string(string_from_c(vm, last))};
    Value error;
    vm_call(vm, relay, function, args, COUNT_OF(args), &error);
    return error.tag == TAG_STRING ? arena_text(&arena, error.string->text, error.string->length)
                                   : "no cause is given";
}

/* `way` is a function of the agent, or "" for the kfun itself. Returns the LPC error. */
static const char *try_file(Vm *vm, Value relay, const char *name, const char *way)
{
    trial = (Trial){.name = name};
    return call_relay(vm, relay, INTERNED("check"), name, way);
}

/* A world may compile a library only for an heir, and some files not at all. */
static bool check_file(Vm *vm, Value relay, const char *name)
{
    if (master_find(&(String){.length = (uint32_t)strlen(name), .text = (char *)name}) != NULL) {
        return true; /* compiled a moment ago, by the start or for an heir */
    }
    const char *refusal = try_file(vm, relay, name, "hydra_compile");
    const char *error = trial.has_begun ? refusal : try_file(vm, relay, name, "hydra_inherit");
    bool is_refused = !trial.has_begun;
    if (is_refused) {
        error = try_file(vm, relay, name, "");
    }
    if (!trial.has_passed && !trial.has_errors) {
        char file[PATH_SIZE + 2];
        snprintf(file, sizeof file, "%s.c", name);
        show_once(trial.cut_at.file != NULL ? trial.cut_at : (SourcePosition){file, 1, 1}, error);
    }
    if (!trial.has_passed && is_refused) {
        server_log("--check: the world's own compile_object() refuses %s: %s", name, refusal);
    }
    return trial.has_passed;
}

static void boot(Vm *vm)
{
    storage = vm_push(vm, value_nil());
    driver_call(vm, INTERNED("initialize"), NULL, 0);

    const Value *source = vm_push(vm, value_string(string_from_c(vm, built_in_relay)));
    Value relay = compile_object(task_of(vm), RELAY, source, 1);
    size_t world_errors = start_errors.count;
    call_relay(vm, relay, INTERNED("prepare"), supervisor->unannounced_program, built_in_agent);
    start_errors.count = world_errors;

    bool all_pass = true;
    VECTOR_EACH (name, names) {
        all_pass &= check_file(vm, relay, *name);
    }
    if (!all_pass && start_errors.count != 0 && shown.count != 0 &&
        strstr(buffer_text(&start_errors), shown.items[0]) == NULL) {
        server_log("--check: these errors in the world's start may be the cause:");
        session_show(&start_errors);
    }
    session_end(vm, all_pass ? EXIT_SUCCESS : EXIT_FAILURE);
}

/* An argument is a path from the working directory or, failing that, a path in the world. */
static bool add_file(const char *base, const char *argument)
{
    char host[PATH_MAX];
    const char *inside = realpath(argument, host) != NULL ? session_inside(base, host) : NULL;
    const char *text = inside != NULL ? inside : argument;
    char path[PATH_SIZE];
    path_normalize(text, strlen(text), path);
    snprintf(host, sizeof host, "%s%s", base, path);
    if (access(host, R_OK) != 0) {
        server_log("--check: cannot read %s: %s", argument,
                   access(argument, R_OK) == 0 ? "it is outside the world's directory"
                                               : strerror(errno));
        return false;
    }
    if (!session_drop_extension(path)) {
        server_log("--check: the name of %s does not end in .c", argument);
        return false;
    }
    *VECTOR_ADD(names) = arena_text(&arena, path, strlen(path));
    return true;
}

int workbench_check(const CommandLine *line)
{
    static Supervisor hooks = {
        boot, note_compile_error, give_up, RELAY, "", compile_begins, compile_ends,
    };
    Config *config = config_load(line->config, stderr);
    if (config == NULL) {
        return CONFIG_EXIT_STATUS;
    }
    bool all_found = true;
    for (int i = 0; i < line->argument_count; i++) {
        all_found &= add_file(config->directory, line->arguments[i]);
    }
    FILE *console = all_found ? open_memstream(&console_text, &console_length) : NULL;
    if (console == NULL) {
        config_free(config);
        return CONFIG_EXIT_STATUS;
    }
    stdout = console;
    Buffer agent = {0};
    buffer_printf(&agent, "%s/../hydra_check", config->driver_object);
    path_normalize(agent.items, agent.count, hooks.unannounced_program);
    VECTOR_FREE(agent);
    overlay_start("/");
    CommandLine alone = *line;
    alone.executors = 1;
    return session_run(config, alone, &hooks);
}
