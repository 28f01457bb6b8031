/*
 * Raises errors. The driver object hears of one while the failing frames still stand:
 *
 *   1. If it leaves atomic calls, atomic_error() runs, and they are undone and unwound.
 *   2. runtime_error() runs.
 *   3. The scopes up to the catch are closed, and control jumps there, or out of the task.
 *
 * An error that escapes one of those hooks replaces the first, and the driver does not hear of it.
 */
#include "vm/limits.h"
#include "vm/scope.h"
#include "vm/undo.h"

enum {
    MOST_NESTED_REPORTS = 4
};

typedef Value ErrorHook(Vm *vm, Value message, int64_t frame_number, int64_t ticks);

/* The scopes that an error leaves standing, its handler included; 0 if it has none. */
static size_t find_handler(const Vm *vm)
{
    size_t count = vm->scopes.count;
    while (count != 0 && vm->scopes.items[count - 1].kind > SCOPE_GUARD) {
        count--;
    }
    return count;
}

static NEVER_INLINE void call_hook(Vm *vm, ErrorHook *hook, int64_t frame_number, int64_t ticks)
{
    Value text = hook(vm, vm->error, frame_number, ticks);
    vm->error = text.tag == TAG_STRING ? text : vm->frame->top[-1];
}

/* Lets a hook replace vm->error. */
static void report(Vm *vm, ErrorHook *hook, int64_t frame_number)
{
    if (vm->reporting >= MOST_NESTED_REPORTS) {
        return;
    }
    int64_t ticks = vm_ticks_left(vm);
    Value *top = vm->frame->top;
    vm->reporting++;
    scope_open_rlimits(vm, UNLIMITED, UNLIMITED);
    jmp_buf landing;
    scope_open_catch(vm, NULL, &landing);
    if (_setjmp(landing) == 0) {
        vm_push(vm, vm->error);
        call_hook(vm, hook, frame_number, ticks);
        scope_close(vm);
    }
    vm->reporting--;
    scope_close(vm);
    vm_pop(vm, top);
}

/* Undoes the outermost atomic call among the scopes from `first` on, if there is one. */
static void fail_atomic(Vm *vm, size_t first, bool reported)
{
    size_t index = first;
    while (index < vm->scopes.count && vm->scopes.items[index].kind != SCOPE_ATOMIC) {
        index++;
    }
    if (index == vm->scopes.count) {
        return;
    }
    Scope atomic = vm->scopes.items[index];
    if (reported) {
        report(vm, host_atomic_error, atomic.frame - vm->frames - 1);
    }
    undo_back_to(vm, atomic.atomic.undo_count);
    scopes_close(vm, index);
    host_rollback(vm, atomic.atomic.savepoint);
    vm->frame = atomic.frame - 1;
}

static _Noreturn void land(Vm *vm)
{
    Scope scope = vm->scopes.items[--vm->scopes.count];
    Frame *frame = scope.frame;
    vm->frame = frame;
    vm->reentries = scope.handler.reentries;
    frame->top = scope.handler.top;
    if (scope.kind == SCOPE_CATCH) {
        frame->base[instruction_unseal(scope.handler.start).a] = vm->error;
        frame->pc = scope.handler.start + scope.handler.start->jump;
    }
    longjmp(*scope.handler.landing, 1);
}

NEVER_INLINE void vm_raise(Vm *vm, const String *message)
{
    vm->error = value_string(message);
    size_t kept = find_handler(vm);
    bool reported = kept == 0 || vm->scopes.items[kept - 1].kind == SCOPE_CATCH;
    fail_atomic(vm, kept, reported);
    if (reported) {
        report(vm, host_runtime_error,
               kept != 0 ? vm->scopes.items[kept - 1].frame - vm->frames : 0);
    }
    scopes_close(vm, kept);
    if (kept == 0) {
        host_uncaught(vm, vm->error.string);
    }
    land(vm);
}

NEVER_INLINE void vm_error(Vm *vm, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    String *message = string_vprintf(vm, format, arguments);
    va_end(arguments);
    if (message->length > vm_settings.string_size) {
        message->length = vm_settings.string_size;
    }
    vm_raise(vm, message);
}
