/*
 * Runs the compiler for compile_object() and preprocess_file(). The hooks that it calls may
 * destruct or recompile anything, so the result is checked against the world as it is afterwards.
 */
#include "kernel/compile.h"

#include "kernel/compile_hooks.h"
#include "kernel/driver.h"
#include "kernel/lifecycle.h"
#include "kernel/master.h"
#include "kernel/supervisor.h"
#include "vm/array.h"

enum {
    DEEPEST_NESTING = 200,
    MOST_RESTARTS = 2000, /* a few for each inherit that a program may have */
};

static void close_context(void *data)
{
    CompileContext *context = data;
    context->task->compiling = context->outer;
    if (context->outer == NULL) {
        vm_hold(&context->task->vm, string_interned_size() - context->interned_before);
    }
    if (supervisor != NULL && supervisor->compile_ends != NULL) {
        supervisor->compile_ends(context);
    }
    if (context->compilation != NULL) {
        compilation_free(context->compilation);
    }
    preprocessor_free(context->preprocessor);
    program_free(context->program);
    VECTOR_FREE(context->source);
    free(context);
}

static bool stands_alone(const char *name)
{
    return strcmp(name, driver_name->text) == 0 || strcmp(name, auto_name->text) == 0 ||
           (supervisor != NULL && strcmp(name, supervisor->bare_program) == 0);
}

/* Until vm_finish_deferred(). */
static CompileContext *open_context(Task *task, const char *name, const char *suffix)
{
    CompileContext *context = memory_zeroed(1, sizeof *context);
    context->task = task;
    context->outer = task->compiling;
    context->interned_before = string_interned_size();
    context->asks_driver =
        !stands_alone(name) &&
        (supervisor == NULL || strcmp(name, supervisor->unannounced_program) != 0);
    snprintf(context->name, sizeof context->name, "%s", name);
    snprintf(context->file, sizeof context->file, "%s%s", name, suffix);
    task->compiling = context;
    vm_defer(&task->vm, close_context, context);
    return context;
}

/* False if there are no strings and no such file. */
static bool load_source(CompileContext *context, const Value *strings, int count)
{
    for (int i = 0; i < count; i++) {
        if (context->source.count > vm_settings.task_memory) {
            vm_raise(&context->task->vm, INTERNED("Out of task memory"));
        }
        buffer_append(&context->source, strings[i].string->text, strings[i].string->length);
    }
    if (count == 0) {
        size_t length;
        char *bytes = compile_read_file(&context->task->vm, context->file, &length);
        if (bytes == NULL) {
            return false;
        }
        context->source = (Buffer){bytes, length, length + 1};
    }
    buffer_text(&context->source);
    return true;
}

static void check_nesting(Task *task, const char *name)
{
    int depth = 0;
    if (task->compiling != NULL && !task->compiling->may_nest) {
        vm_error(&task->vm, "Compilation within compilation");
    }
    for (const CompileContext *outer = task->compiling; outer != NULL; outer = outer->outer) {
        if (strcmp(outer->name, name) == 0) {
            vm_error(&task->vm, "Cycle in inheritance from \"%s\"", task->compiling->file);
        }
        if (++depth == DEEPEST_NESTING) {
            vm_error(&task->vm, "Compilation nesting too deep");
        }
    }
}

static Master *find_recompilable(Task *task, const char *name)
{
    Master *master = master_find(&(String){.length = (uint32_t)strlen(name), .text = (char *)name});
    if (master != NULL && master->upgrade != NULL) {
        vm_error(&task->vm, "Object is already being upgraded");
    }
    if (master != NULL && master->heirs != 0) {
        vm_error(&task->vm, "Cannot recompile inherited object");
    }
    return master;
}

/* Whether a hook has destructed or recompiled something after it was inherited. */
static bool is_outdated(const Program *program, const Program *auto_program)
{
    for (uint32_t i = 0; i + 1 < program->part_count; i++) {
        const Master *master = program->parts[i].program->master;
        if (master->removed || master->upgrade != NULL) {
            return true;
        }
    }
    for (uint32_t i = 0; i < program->inherit_count; i++) {
        if (program->inherits[i]->master->destructed) {
            return true;
        }
    }
    return auto_program != NULL && auto_program->master->destructed;
}

static Value compile(Task *task, const char *name, const Value *strings, int count);

// NOLINTNEXTLINE(misc-no-recursion): the auto object needs no auto object
static Program *auto_program_for(const CompileContext *context)
{
    if (stands_alone(context->name)) {
        return NULL;
    }
    if (master_find(auto_name) == NULL) {
        compile(context->task, auto_name->text, NULL, 0);
    }
    return master_program(master_find(auto_name));
}

// NOLINTNEXTLINE(misc-no-recursion): as above
static void run_compiler(CompileContext *context)
{
    for (int round = 0; round < MOST_RESTARTS; round++) {
        CompileHost host = compile_host(context);
        host.auto_program = auto_program_for(context);
        host.is_auto = strcmp(context->name, auto_name->text) == 0;
        context->restarts = false;
        context->compilation = compilation_create(&host);
        context->program =
            compilation_run(context->compilation, context->name, context->file,
                            (SourceText){context->source.items, context->source.count});
        compilation_free(context->compilation);
        context->compilation = NULL;
        if (context->program == NULL ? !context->restarts
                                     : !is_outdated(context->program, host.auto_program)) {
            return;
        }
        program_free(context->program);
        context->program = NULL;
    }
    vm_error(&context->task->vm, "Compilation of \"%s\" keeps restarting", context->file);
}

// NOLINTNEXTLINE(misc-no-recursion): as above
static Value compile(Task *task, const char *name, const Value *strings, int count)
{
    Vm *vm = &task->vm;
    const char *suffix = count == 0 ? ".c" : "";
    task_make_solo(vm);
    bool is_trial = supervisor != NULL && supervisor->compile_begins != NULL &&
                    supervisor->compile_begins(vm, name);
    find_recompilable(task, name);
    CompileContext *context = open_context(task, name, suffix);
    context->is_trial = is_trial;
    bool found = load_source(context, strings, count);
    if (found) {
        run_compiler(context);
    }
    if (context->program == NULL || is_trial) {
        vm_finish_deferred(vm);
        vm_error(vm, "%s compile \"%s%s\"", found ? "Failed to" : "Could not", name, suffix);
    }
    Master *master = find_recompilable(task, name);
    uint32_t slot = master == NULL ? lifecycle_take_slot(task) : 0;
    Program *program = context->program;
    context->program = NULL;
    vm_hold(vm, program->arena.size);
    vm_finish_deferred(vm);
    if (master == NULL) {
        return value_object(master_create(task, slot, program)->id);
    }
    Value object = value_object(master->id);
    master_upgrade(task, master, program);
    return object;
}

Value compile_object(Task *task, const char *name, const Value *strings, int count)
{
    check_nesting(task, name);
    if (task->compiling != NULL) {
        task->compiling->has_nested = true;
    }
    return compile(task, name, strings, count);
}

bool compile_is_making_driver(const Task *task)
{
    const CompileContext *context = task->compiling;
    while (context != NULL && strcmp(context->name, driver_name->text) != 0) {
        context = context->outer;
    }
    return context != NULL;
}

Value compile_driver(Task *task)
{
    if (compile_is_making_driver(task)) {
        vm_error(&task->vm, "Compilation within compilation");
    }
    return compile(task, driver_name->text, NULL, 0);
}

static Value cut_into_strings(Vm *vm, SourceText text)
{
    size_t most = vm_settings.string_size;
    size_t count = text.length == 0 ? 1 : (text.length + most - 1) / most;
    Handle *pieces = array_filled(vm, count, value_nil());
    for (size_t i = 0; i < count; i++) {
        size_t left = text.length - i * most;
        pieces->items[i] = value_string(
            left == 0 ? INTERNED("")
                      : string_new(vm, text.bytes + i * most, left < most ? left : most));
    }
    return value_handle(pieces);
}

Value compile_preprocess(Task *task, const char *file, const Value *strings, int count)
{
    Vm *vm = &task->vm;
    if (task->compiling != NULL) {
        vm_error(vm, "Preprocessing within compilation");
    }
    CompileContext *context = open_context(task, file, "");
    if (!load_source(context, strings, count)) {
        vm_finish_deferred(vm);
        vm_error(vm, "Could not preprocess \"%s\"", file);
    }
    CompileHost host = compile_host(context);
    context->preprocessor = preprocessor_create(&host.source, &host.settings);
    preprocessor_open(context->preprocessor, context->file,
                      &(SourceText){context->source.items, context->source.count});
    Value pieces = cut_into_strings(vm, preprocessor_text(context->preprocessor));
    vm_finish_deferred(vm);
    return pieces;
}
