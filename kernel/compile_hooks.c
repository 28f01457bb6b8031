/* Each of the compiler's questions becomes a call of a hook in the driver object. */
#include "kernel/compile_hooks.h"

#include "kernel/compile.h"
#include "kernel/driver.h"
#include "kernel/kfun/registry.h"
#include "kernel/lifecycle.h"
#include "kernel/master.h"
#include "kernel/server.h"
#include "kernel/supervisor.h"
#include "vm/array.h"

#include <errno.h>

enum {
    LARGEST_SOURCE = 64 * 1024 * 1024,
};

static Vm *vm_of(const CompileContext *context)
{
    return &context->task->vm;
}

static Value text_value(Vm *vm, const char *text)
{
    return value_string(string_from_c(vm, text));
}

char *compile_read_file(Vm *vm, const char *path, size_t *length)
{
    task_read_resource(vm, &resource_files);
    char *bytes = path_read(path, LARGEST_SOURCE, length);
    if (bytes == NULL && errno == EFBIG) {
        vm_error(vm, "Source file \"%s\" is larger than %d bytes", path, LARGEST_SOURCE);
    }
    return bytes;
}

static bool read_file(void *data, Arena *arena, const char *path, SourceText *text)
{
    char *bytes = compile_read_file(vm_of(data), path, &text->length);
    if (bytes != NULL) {
        text->bytes = arena_text(arena, bytes, text->length);
        free(bytes);
    }
    return bytes != NULL;
}

static IncludeAnswer join_included(Vm *vm, Arena *arena, Handle *array)
{
    const Value *items = array_items(vm, array);
    size_t length = 0;
    for (uint32_t i = 0; i < array->size; i++) {
        if (items[i].tag != TAG_STRING || (length += items[i].string->length) > LARGEST_SOURCE) {
            return (IncludeAnswer){.kind = INCLUDE_NOTHING};
        }
    }
    char *bytes = arena_alloc(arena, length + 1);
    for (size_t i = 0, done = 0; i < array->size; done += items[i++].string->length) {
        memcpy(bytes + done, items[i].string->text, items[i].string->length);
    }
    return (IncludeAnswer){.kind = INCLUDE_TEXT, .text = {bytes, length}};
}

static IncludeAnswer resolve_include(void *data, Arena *arena, const char *from, const char *path)
{
    Vm *vm = vm_of(data);
    Value args[] = {text_value(vm, from), text_value(vm, path)};
    Value answer = driver_call(vm, INTERNED("include_file"), args, 2);
    if (answer.tag == TAG_STRING && memchr(answer.string->text, 0, answer.string->length) == NULL) {
        return (IncludeAnswer){.kind = INCLUDE_PATH,
                               .path =
                                   arena_text(arena, answer.string->text, answer.string->length)};
    }
    return answer.tag == TAG_ARRAY && answer.handle->size != 0
               ? join_included(vm, arena, answer.handle)
               : (IncludeAnswer){.kind = INCLUDE_NOTHING};
}

static void report(void *data, SourcePosition position, const char *message)
{
    CompileContext *context = data;
    Vm *vm = vm_of(context);
    if (context->restarts) {
        return;
    }
    context->has_errors = true;
    if (supervisor != NULL) {
        supervisor->compile_error(position, message);
        return;
    }
    if (driver_exists()) {
        Value args[] = {text_value(vm, position.file), value_int(position.line),
                        text_value(vm, message)};
        if (driver_try(vm, INTERNED("compile_error"), args, 3, NULL)) {
            return;
        }
    }
    server_log("%s:%d:%d: error: %s", position.file, position.line, position.column, message);
}

static bool has_destructed_part(const Program *program)
{
    for (uint32_t i = 0; i + 1 < program->part_count; i++) {
        if (program->parts[i].program->master->destructed) {
            return true;
        }
    }
    return false;
}

static Value ask_to_inherit(CompileContext *context, const char *path, bool is_private)
{
    Vm *vm = vm_of(context);
    Value args[] = {text_value(vm, context->name), text_value(vm, path), value_int(is_private)};
    context->has_nested = false;
    context->may_nest = true;
    Value object = driver_call(vm, INTERNED("inherit_program"), args, 3);
    context->may_nest = false;
    if (!value_is_object(object)) {
        vm_error(vm, "Cannot inherit \"%s\"", path);
    }
    return object;
}

/*
 * The compilation starts again when the driver has compiled or destructed something for it. The
 * compiler does not need that, but object managers count on hearing of all of a program's includes
 * and inherits in one uninterrupted round.
 */
static Program *restart(CompileContext *context)
{
    context->restarts = !context->has_errors;
    return NULL;
}

static Program *inherit(void *data, const char *path, bool is_private)
{
    CompileContext *context = data;
    Vm *vm = vm_of(context);
    if (!context->asks_driver) {
        return NULL;
    }
    Value object = ask_to_inherit(context, path, is_private);
    if (context->has_nested && !context->has_errors) {
        return restart(context);
    }
    if (object.tag != TAG_OBJECT || lifecycle_is_clone(object.object) || driver_is(object)) {
        return NULL;
    }
    Program *program = program_in(slot_of(object.object));
    if (program->master->upgrade == NULL && has_destructed_part(program)) {
        driver_call(vm, INTERNED("recompile"), &object, 1);
    }
    if (!value_object_lives(vm, object)) {
        return restart(context);
    }
    return program->master->upgrade == NULL ? program : NULL;
}

void compile_resolve_type(Vm *vm, Value from, Value type, char *normal)
{
    Value answer = driver_call(vm, INTERNED("object_type"), (Value[]){from, type}, 2);
    if (answer.tag != TAG_STRING ||
        path_normalize(answer.string->text, answer.string->length, normal) != PATH_OK) {
        vm_error(vm, "Invalid object type");
    }
}

static const String *object_type(void *data, const char *file, const char *path)
{
    const CompileContext *context = data;
    Vm *vm = vm_of(context);
    char normal[PATH_SIZE];
    if (context->asks_driver) {
        compile_resolve_type(vm, text_value(vm, file), text_value(vm, path), normal);
    } else {
        const String *full =
            *path == '/' ? string_from_c(vm, path) : string_printf(vm, "%s/../%s", file, path);
        if (path_normalize(full->text, full->length, normal) != PATH_OK) {
            return NULL;
        }
    }
    return string_intern(normal, strlen(normal));
}

static bool trust_rlimits(void *data)
{
    const CompileContext *context = data;
    Vm *vm = vm_of(context);
    if (!context->asks_driver) {
        return true;
    }
    Value name = text_value(vm, context->name);
    return value_truth(vm, driver_call(vm, INTERNED("compile_rlimits"), &name, 1));
}

CompileHost compile_host(CompileContext *context)
{
    static const PredefinedMacro macros[] = {{"__HYDRA__", "1"}};
    return (CompileHost){
        .source = {.context = context,
                   .read_file = read_file,
                   .resolve_include = context->asks_driver ? resolve_include : NULL,
                   .report = report},
        .settings = {.standard_include = server_config->include_file,
                     .include_dirs = (const char *const *)server_config->include_dirs.items,
                     .include_dir_count = server_config->include_dirs.count,
                     .macros = macros,
                     .macro_count = COUNT_OF(macros)},
        .find_kfun = kfun_find,
        .inherit = inherit,
        .object_type = object_type,
        .trust_rlimits = trust_rlimits,
    };
}
