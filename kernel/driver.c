/* Finds the driver object, and calls the hooks that the VM needs. */
#include "kernel/driver.h"

#include "kernel/compile.h"
#include "kernel/master.h"
#include "kernel/path.h"
#include "kernel/server.h"
#include "kernel/supervisor.h"
#include "vm/host.h"

const String *driver_name;
const String *auto_name;
const Supervisor *supervisor;

/* Set by the solo task that first compiles it. Until then an error cannot be reported to it. */
static bool has_existed;

static const String *intern_path(const char *path)
{
    char normal[PATH_SIZE];
    path_normalize(path, strlen(path), normal);
    return string_intern(normal, strlen(normal));
}

void driver_init(void)
{
    driver_name = intern_path(server_config->driver_object);
    auto_name = intern_path(server_config->auto_object);
    has_existed = driver_exists();
}

bool driver_exists(void)
{
    return master_find(driver_name) != NULL;
}

bool driver_is(Value object)
{
    const Master *driver = master_find(driver_name);
    return driver != NULL && object.tag == TAG_OBJECT && object.object == driver->id;
}

static COLD bool compile_and_try(Vm *vm, const String *hook, const Value *args, int count,
                                 Value *result)
{
    Value *kept = vm->frame->top;
    for (int i = 0; i < count; i++) {
        vm_push(vm, args[i]);
    }
    Value driver = compile_driver(task_of(vm));
    has_existed = true;
    bool found = vm_call(vm, driver, hook, kept, count, result);
    vm_pop(vm, kept);
    return found;
}

bool driver_try(Vm *vm, const String *hook, const Value *args, int count, Value *result)
{
    const Master *driver = master_find(driver_name);
    return driver != NULL ? vm_call(vm, value_object(driver->id), hook, args, count, result)
                          : compile_and_try(vm, hook, args, count, result);
}

Value driver_call(Vm *vm, const String *hook, const Value *args, int count)
{
    Value result;
    if (!driver_try(vm, hook, args, count, &result)) {
        vm_error(vm, "Missing function %s() in driver object %s", hook->text, driver_name->text);
    }
    return result;
}

Value host_call_object(Vm *vm, Value path)
{
    return driver_call(vm, INTERNED("call_object"), &path, 1);
}

bool host_allow_rlimits(Vm *vm, int64_t depth, int64_t ticks)
{
    Value args[] = {vm_self(vm), value_int(depth), value_int(ticks)};
    return value_truth(vm, driver_call(vm, INTERNED("runtime_rlimits"), args, 3));
}

static bool call_error_hook(Vm *vm, const String *hook, const Value *args, Value *result)
{
    *result = value_nil();
    bool can_be_had = driver_exists() || (has_existed && !compile_is_making_driver(task_of(vm)));
    return can_be_had && driver_try(vm, hook, args, 3, result);
}

Value host_runtime_error(Vm *vm, Value message, int64_t caught, int64_t ticks)
{
    Value args[] = {message, value_int(caught), value_int(ticks)};
    Value result;
    task_of(vm)->was_reported = false;
    bool reported = call_error_hook(vm, INTERNED("runtime_error"), args, &result);
    task_of(vm)->was_reported = reported;
    return result;
}

Value host_atomic_error(Vm *vm, Value message, int64_t atom, int64_t ticks)
{
    Value args[] = {message, value_int(atom), value_int(ticks)};
    Value result;
    call_error_hook(vm, INTERNED("atomic_error"), args, &result);
    return result;
}

static void log_error(void *text)
{
    server_log("uncaught error: %s", (const char *)text);
}

void host_uncaught(Vm *vm, const String *message)
{
    static const EffectKind kind = {.commit = log_error};
    if (supervisor != NULL) {
        supervisor->uncaught(vm, message);
    }
    if (!task_of(vm)->was_reported) {
        memcpy(task_effect(vm, &kind, (size_t)message->length + 1), message->text, message->length);
    }
    longjmp(task_of(vm)->exit, EXIT_UNCAUGHT);
}
