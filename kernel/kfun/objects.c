/* Kfuns that make, find and destruct objects. */
#include "kernel/compile.h"
#include "kernel/lifecycle.h"
#include "kernel/master.h"
#include "kernel/path.h"
#include "vm/kfun.h"
#include "vm/object.h"

static void normalize_argument(Vm *vm, const char *kfun, const String *path, char *normal)
{
    if (path_normalize(path->text, path->length, normal) != PATH_OK) {
        kfun_bad_argument(vm, kfun, 1);
    }
}

KFUN(compile_object, "object compile_object(string name, string source...)",
     "Compiles the file `name` + `.c`, or the joined `source` strings, into a master object. An "
     "existing master is recompiled: it and its instances run the new program from the next task "
     "on.\n\n"
     "    compile_object(\"/answer\", \"int get() { return 42; }\")->get() => 42\n",
     .version = 1)
{
    char name[PATH_SIZE];
    normalize_argument(vm, "compile_object", args[0].string, name);
    if (strchr(name, '#') != NULL) {
        if (!value_is_nil(lifecycle_find(task_of(vm), args[0].string))) {
            vm_error(vm, "Cannot recompile cloned object");
        }
        vm_error(vm, "Illegal object name \"%s\"", name);
    }
    return compile_object(task_of(vm), name, args + 1, count - 1);
}

KFUN(preprocess_file, "string *preprocess_file(string file, string source...)",
     "Returns what the preprocessor makes of a file, or of the joined `source` strings, in pieces "
     "to be joined. The name includes its extension.")
{
    char file[PATH_SIZE];
    normalize_argument(vm, "preprocess_file", args[0].string, file);
    if (strchr(file, '#') != NULL) {
        vm_error(vm, "Illegal file name \"%s\"", file);
    }
    return compile_preprocess(task_of(vm), file, args + 1, count - 1);
}

KFUN(clone_object, "object clone_object(object master)",
     "Makes an object with the master's program and fresh variables, and calls its `create()`.\n\n"
     "    a = clone_object(compile_object(\"/counter\", \"int n; int next() { return ++n; }\"));\n"
     "    a->next() + a->next() => 3\n")
{
    if (args[0].tag == TAG_LIGHT) {
        vm_error(vm, "Cloning from a non-persistent object");
    }
    if (lifecycle_is_clone(args[0].object)) {
        vm_error(vm, "Cloning from a clone");
    }
    return lifecycle_clone(task_of(vm), args[0].object);
}

KFUN(new_object, "object new_object(object original)",
     "Makes a light-weight object of a master and calls its `create()`, or makes a shallow copy of "
     "a light-weight object. It is shared and kept as an array is.\n\n"
     "    object_name(new_object(compile_object(\"/point\", \"int x, y;\"))) => \"/point#-1\"\n")
{
    if (args[0].tag == TAG_LIGHT) {
        return value_handle(light_copy(vm, args[0].handle));
    }
    if (lifecycle_is_clone(args[0].object)) {
        vm_error(vm, "Creating new instance from a non-master object");
    }
    return lifecycle_new_light(task_of(vm), args[0].object);
}

KFUN(destruct_object, "void destruct_object(object victim)",
     "Destructs an object: every reference to it reads as nil, and its callouts are cancelled. If "
     "it has a connection, its `close(1)` is called first.\n\n"
     "    a = compile_object(\"/brief\", \"\");\n"
     "    destruct_object(a);\n"
     "    a => nil\n")
{
    if (args[0].tag == TAG_LIGHT) {
        vm_error(vm, "Destructing a non-persistent object");
    }
    lifecycle_destruct(task_of(vm), args[0].object);
    return value_nil();
}

KFUN(find_object, "object find_object(string name)",
     "Returns the master or clone of that name, or nil. It compiles nothing.\n\n"
     "    find_object(object_name(this_object())) == this_object() => 1\n"
     "    find_object(\"/nowhere\") => nil\n")
{
    return lifecycle_find(task_of(vm), args[0].string);
}

KFUN(object_name, "string object_name(object thing)",
     "Returns a master's path, with `#` and a number after it for a clone, or `#-1` for a "
     "light-weight object.\n\n"
     "    object_name(compile_object(\"a/../named\", \"\")) => \"/named\"\n")
{
    return value_string(lifecycle_name(task_of(vm), args[0]));
}

KFUN(function_object, "string function_object(string function, object thing)",
     "Returns the name of the program that defines a function, if this object could call it with "
     "`call_other`; else nil.\n\n"
     "    function_object(\"f\", compile_object(\"/owner\", \"void f() { }\")) => \"/owner\"\n")
{
    const Symbol *symbol = program_find(vm_program_of(vm, args[1]), args[0].string);
    if (symbol == NULL || (symbol->is_static && !value_same(args[1], vm_self(vm)))) {
        return value_nil();
    }
    return value_string(symbol->target.function->program->name);
}

KFUN(instanceof
     , "int instanceof(object thing, string type)",
     "Returns 1 if the object is or inherits that program, -1 if it inherits it privately, else 0. "
     "The driver object's `object_type()` translates the name.\n\n"
     "    instanceof(compile_object(\"/kind\", \"\"), \"/kind\") => 1\n")
{
    char name[PATH_SIZE];
    const Program *program = vm_program_of(vm, args[0]);
    compile_resolve_type(vm, value_string(lifecycle_name(task_of(vm), vm_self(vm))), args[1], name);
    for (uint32_t i = 0; i < program->part_count; i++) {
        if (strcmp(program->parts[i].program->name->text, name) == 0) {
            return value_int(program_inherits(program, program->parts[i].program->name));
        }
    }
    return value_int(0);
}
