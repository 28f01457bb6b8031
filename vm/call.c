/* Calls by name, calls from C, and every check of arguments that is more than a look at a tag. */
#include "vm/call.h"

#include "vm/array.h"
#include "vm/stored.h"

static bool suits(uint8_t accepts, Value value)
{
    return (accepts >> value.tag & 1) || (value_is_nil(value) && (accepts >> TAG_NIL & 1));
}

static void check_argument(Vm *vm, const Function *function, Value *args, size_t index,
                           size_t parameter)
{
    Type type = function->parameters[parameter];
    bool has_class = type.class_name != NULL && type.stars == 0;
    if (!has_class && (function->accepts[parameter] >> args[index].tag & 1)) {
        return;
    }
    Value value = args[index] = value_live(vm, args[index]);
    if (!suits(function->accepts[parameter], value)) {
        vm_error(vm, "Bad argument %zu (%s) for function %s", index + 1, value_type_name(value),
                 function->name->text);
    }
    if (has_class && value_is_object(value) &&
        program_inherits(vm_program_of(vm, value), type.class_name) <= 0) {
        vm_error(vm, "Bad object argument %zu for function %s", index + 1, function->name->text);
    }
}

/* Checks arguments of any number and kind, and leaves exactly the function's parameters. */
static NEVER_INLINE void adapt(Vm *vm, const Function *function, Value *args, size_t count)
{
    bool collects = function->modifiers & MODIFIER_ELLIPSIS;
    size_t fixed = function->parameter_count - collects;
    for (size_t i = 0; i < count && (i < fixed || collects); i++) {
        check_argument(vm, function, args, i, i < fixed ? i : fixed);
    }
    if (vm_settings.typechecking >= 2 && !(function->modifiers & MODIFIER_UNDEFINED)) {
        if (count < function->required) {
            vm_error(vm, "Insufficient arguments for function %s", function->name->text);
        }
        if (count > fixed && !collects) {
            vm_error(vm, "Too many arguments for function %s", function->name->text);
        }
    }
    for (size_t i = count; i < fixed; i++) {
        args[i] = type_default(function->parameters[i]);
    }
    if (collects) {
        args[fixed] = value_handle(array_from(vm, args + fixed, count > fixed ? count - fixed : 0));
    }
}

NEVER_INLINE void call_open_frame(Vm *vm, const Target *target, Value *args, size_t count)
{
    Frame *frame = vm->frame + 1;
    if (frame >= vm->frame_limit) {
        limits_stack_overflow(vm);
    }
    limits_need_stack(vm, args + target->function->register_count);
    if (!call_is_plain(target, args, count)) {
        adapt(vm, target->function, args, count);
    }
    call_fill_frame(vm, frame, target, args);
}

NEVER_INLINE void call_check_kfun(Vm *vm, const Kfun *kfun, Value *args, size_t count)
{
    if (count < kfun->required) {
        vm_error(vm, "Too few arguments for kfun %s", kfun->name);
    }
    if (count > kfun->parameter_count && !kfun->ellipsis) {
        vm_error(vm, "Too many arguments for kfun %s", kfun->name);
    }
    for (size_t i = 0; i < count; i++) {
        size_t parameter = i < kfun->parameter_count ? i : kfun->parameter_count - 1U;
        Value value = args[i] = value_live(vm, args[i]);
        if (kfun->accepts[parameter] >> value.tag & 1) {
            continue;
        }
        if (suits(type_tags(kfun->parameters[parameter]), value)) {
            kfun_bad_argument(vm, kfun->name, (int)i + 1);
        }
        vm_error(vm, "Bad argument %zu (%s) for kfun %s", i + 1, value_type_name(value),
                 kfun->name);
    }
}

NEVER_INLINE size_t call_spread(Vm *vm, Value *args, size_t count)
{
    Value *last = &args[count - 1];
    if (last->tag != TAG_ARRAY) {
        vm_error(vm, "Spread of non-array");
    }
    View view = view_of(vm, last->handle);
    if (view.size > STACK_VALUES - (last - vm->stack) && !vm->reporting) {
        limits_stack_overflow(vm);
    }
    limits_need_stack(vm, last + view.size);
    if (vm->frame->top < last + view.size) {
        vm->frame->top = last + view.size;
    }
    view_copy(&view, 0, view.size, last);
    vm_charge(vm, view.size);
    return count - 1 + view.size;
}

NEVER_INLINE Value call_check_value(Vm *vm, Value value, Tag tag)
{
    static const char *const kinds[] = {
        [TAG_INT] = "an int",       [TAG_FLOAT] = "a float",  [TAG_STRING] = "a string",
        [TAG_OBJECT] = "an object", [TAG_ARRAY] = "an array", [TAG_MAPPING] = "a mapping",
    };
    if (tag == TAG_OBJECT && value_is_object(value)) {
        return value;
    }
    value = value_live(vm, value);
    if (value.tag != tag && (tag <= TAG_FLOAT || !value_is_nil(value))) {
        vm_error(vm, "Value is not %s", kinds[tag]);
    }
    return value;
}

NEVER_INLINE void call_check_class(Vm *vm, Value *value, const String *name)
{
    *value = call_check_value(vm, value_live(vm, *value), TAG_OBJECT);
    if (value_is_object(*value) && program_inherits(vm_program_of(vm, *value), name) <= 0) {
        vm_error(vm, "Value is not of object type %s", name->text);
    }
}

/* The program of the object in a stack slot, after create() and touch(); NULL if it is dead. */
static const Program *prepare(Vm *vm, Value *object, const Value *name)
{
    bool is_light = object->tag == TAG_LIGHT;
    ObjectId id = is_light ? object->handle->master : object->object;
    const Acquaintance *known = object_meet(vm, id);
    if (known == NULL) {
        return NULL;
    }
    if (is_light ? light_variables(vm, object->handle, known->program)[-1].integer & LAYOUT_TOUCHED
                 : known->callable == 0) {
        host_prepare(vm, object, name);
        known = object_meet(vm, id);
    }
    return known != NULL ? known->program : NULL;
}

static COLD _Noreturn void refuse_name(Vm *vm, Value name)
{
    if (value_is_nil(name)) {
        kfun_bad_argument(vm, "call_other", 2);
    }
    vm_error(vm, "Bad argument 2 (%s) for kfun call_other", value_type_name(name));
}

NEVER_INLINE const Symbol *call_resolve(Vm *vm, Value *object, const Value *name)
{
    if (UNLIKELY(name->tag != TAG_STRING)) {
        refuse_name(vm, value_live(vm, *name));
    }
    if (object->tag == TAG_STRING) {
        *object = host_call_object(vm, *object);
    }
    if (!value_is_object(*object) || !value_object_lives(vm, *object)) {
        kfun_bad_argument(vm, "call_other", 1);
    }
    if (vm->has_destructed && !value_object_lives(vm, vm_self(vm))) {
        return NULL;
    }
    const Program *program = prepare(vm, object, name);
    const Symbol *symbol = program != NULL ? program_find(program, name->string) : NULL;
    return symbol != NULL && (!symbol->is_static || value_same(*object, vm_self(vm))) ? symbol
                                                                                      : NULL;
}

/* Raises "Stack overflow" unless an error hook is running, for which there is a reserve. */
static COLD void check_reentries(Vm *vm)
{
    if (!vm->reporting || vm->reentries >= MAX_REENTRIES + RESERVED_REENTRIES) {
        limits_stack_overflow(vm);
    }
}

Value call_pushed(Vm *vm, Value object, const Target *target, Value *args, size_t count)
{
    Frame *frame = vm->frame + 1;
    if (UNLIKELY(vm->reentries >= MAX_REENTRIES)) {
        check_reentries(vm);
    }
    call_set_object(vm, frame, object, ENTRY_HOST);
    frame->pc = target->code;
    if (UNLIKELY(!call_open_quickly(vm, frame, target, args, count))) {
        call_open_frame(vm, target, args, count);
    }
    vm->frame = frame;
    vm->reentries++;
    if (UNLIKELY((vm->fuel -= CALL_TICKS) < 0)) {
        limits_safe_point(vm);
    }
    Value result = interpreter_run(vm, NULL);
    vm->reentries--;
    vm_pop(vm, args);
    return result;
}

bool vm_call(Vm *vm, Value object, const String *name, const Value *args, int count, Value *result)
{
    Value *slots = vm->frame->top;
    limits_need_stack(vm, slots + 2 + count);
    vm->frame->top = slots + 2 + count;
    slots[0] = object;
    slots[1] = value_string(name);
    values_copy(slots + 2, args, (size_t)count);
    const Program *program = prepare(vm, &slots[0], &slots[1]);
    const Symbol *symbol = program != NULL ? program_find(program, slots[1].string) : NULL;
    Value value = symbol != NULL
                      ? call_pushed(vm, slots[0], &symbol->target, slots + 2, (size_t)count)
                      : value_nil();
    vm_pop(vm, slots);
    if (result != NULL) {
        *result = value_live(vm, value);
    }
    return symbol != NULL;
}

Value vm_call_own(Vm *vm, const String *name, Value argument)
{
    Value self = vm_self(vm);
    const Symbol *symbol = program_find(vm_program_of(vm, self), name);
    return symbol != NULL
               ? value_live(vm, call_pushed(vm, self, &symbol->target, vm_push(vm, argument), 1))
               : value_nil();
}
