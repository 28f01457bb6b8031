/* Kfuns about calls and the stack. */
#include "kernel/lifecycle.h"
#include "vm/array.h"
#include "vm/call.h"

typedef enum TraceField {
    TRACE_OBJNAME,
    TRACE_PROGNAME,
    TRACE_FUNCTION,
    TRACE_LINE,
    TRACE_EXTERNAL,
    TRACE_FIRSTARG,
} TraceField;

/* The compiler makes instructions of this. The body serves a caller that has only the Kfun. */
KFUN(call_other, "mixed call_other(mixed target, string function, mixed arguments...)",
     "Calls a function in an object, or in the one that the driver object's `call_object()` gives "
     "for a path; `target->function()` is the same. The result is nil if there is no such function "
     "to be reached.\n\n"
     "    call_other(compile_object(\"/echo\", \"int f(int n) { return n; }\"), \"f\", 3) => 3\n")
{
    Value result = value_nil();
    if (call_resolve(vm, &args[0], &args[1]) != NULL) {
        vm_call(vm, args[0], args[1].string, args + 2, count - 2, &result);
    }
    return result;
}

KFUN(call_touch, "int call_touch(object thing)",
     "Has the driver object's `touch()` called before the next call to the object. Returns 0 if "
     "the object has yet to run `create()`.\n\n"
     "    call_touch(compile_object(\"/unused\", \"\")) => 0\n")
{
    return value_int(lifecycle_mark_touched(task_of(vm), args[0]));
}

KFUN(error, "void error(string message)",
     "Raises an error.\n\n"
     "    catch(error(\"No way\")) => \"No way\"\n")
{
    vm_raise(vm, args[0].string);
}

KFUN(this_object, "object this_object()",
     "Returns the object whose code is running, or nil if it has been destructed.\n\n"
     "    this_object() != nil => 1\n")
{
    return vm_self(vm);
}

static int64_t steps_argument(Vm *vm, const char *kfun, const Value *args, int count)
{
    if (count != 0 && args[0].integer < 0) {
        kfun_bad_argument(vm, kfun, 1);
    }
    return count != 0 ? args[0].integer : 0;
}

KFUN(previous_object, "object previous_object(varargs int steps)",
     "Returns the object that called this one by name, or the one `steps` such calls before it; "
     "nil if there is none.\n\n"
     "    previous_object(1000) => nil\n")
{
    int64_t steps = steps_argument(vm, "previous_object", args, count);
    for (const Frame *frame = vm->frame; frame != vm->frames; frame--) {
        if (frame->entry != ENTRY_LOCAL && steps-- == 0) {
            return frame[-1].self;
        }
    }
    return value_nil();
}

KFUN(previous_program, "string previous_program(varargs int steps)",
     "Returns the name of the program that defines the calling function, or the function `steps` "
     "calls before it; nil if there is none.\n\n"
     "    previous_program(1000) => nil\n")
{
    int64_t steps = steps_argument(vm, "previous_program", args, count);
    return steps < vm->frame - vm->frames - 1
               ? value_string(vm->frame[-1 - steps].function->program->name)
               : value_nil();
}

static size_t frame_fields(const Frame *frame)
{
    return TRACE_FIRSTARG + frame->function->parameter_count;
}

static Value frame_field(Vm *vm, const Frame *frame, size_t index)
{
    const Function *function = frame->function;
    switch (index) {
    case TRACE_OBJNAME:
        return value_string(lifecycle_name(task_of(vm), frame->self));
    case TRACE_PROGNAME:
        return value_string(function->program->name);
    case TRACE_FUNCTION:
        return value_string(function->name);
    case TRACE_LINE:
        return value_int(function->lines[frame->pc - function->code]);
    case TRACE_EXTERNAL:
        return value_int(frame->entry != ENTRY_LOCAL);
    default:
        vm->parameters_shown++;
        return frame->base[index - TRACE_FIRSTARG];
    }
}

static Value describe_frame(Vm *vm, const Frame *frame)
{
    size_t size = frame_fields(frame);
    Handle *fields = array_filled(vm, size < vm_settings.array_size ? size : vm_settings.array_size,
                                  value_nil());
    for (size_t i = 0; i < fields->size; i++) {
        fields->items[i] = frame_field(vm, frame, i);
    }
    return value_handle(fields);
}

static size_t depth(const Vm *vm)
{
    return (size_t)(vm->frame - vm->frames);
}

static size_t checked_index(Vm *vm, Value index, size_t size)
{
    if (index.tag != TAG_INT) {
        vm_error(vm, "Non-numeric array index");
    }
    if (index.bits >= size) {
        vm_error(vm, "Array index out of range");
    }
    return index.bits;
}

KFUN(call_trace, "mixed **call_trace()",
     "Returns the calls in progress, outermost first, each as an array with the fields of "
     "`<trace.h>`. Indexing the call directly computes only what is asked for.\n\n"
     "    call_trace()[sizeof(call_trace()) - 1][0] => object_name(this_object())\n")
{
    /* An error hook must be able to see where a runaway recursion ended. */
    size_t size = depth(vm) < vm_settings.array_size ? depth(vm) : vm_settings.array_size;
    Handle *trace = array_filled(vm, size, value_nil());
    for (size_t i = 0; i < size; i++) {
        trace->items[i] =
            describe_frame(vm, i < size / 2 ? &vm->frames[1 + i] : vm->frame + 1 - (size - i));
    }
    vm_charge(vm, (int64_t)size);
    return value_handle(trace);
}

KFUN(call_trace_size, "int call_trace_size()", "", .hidden = true)
{
    return value_int((int64_t)depth(vm));
}

KFUN(call_trace_frame, "mixed *call_trace_frame(mixed frame)", "", .hidden = true)
{
    return describe_frame(vm, &vm->frames[1 + checked_index(vm, args[0], depth(vm))]);
}

KFUN(call_trace_field, "mixed call_trace_field(mixed frame, mixed field)", "", .hidden = true)
{
    const Frame *frame = &vm->frames[1 + checked_index(vm, args[0], depth(vm))];
    return frame_field(vm, frame, checked_index(vm, args[1], frame_fields(frame)));
}
