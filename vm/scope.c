/* Opens and closes scopes. */
#include "vm/scope.h"

#include "vm/limits.h"
#include "vm/undo.h"

enum {
    NO_SPACE = 0xff
};

static Scope *open_scope(Vm *vm, ScopeKind kind)
{
    Scope *scope = VECTOR_ADD(vm->scopes);
    scope->kind = kind;
    scope->frame = vm->frame;
    return scope;
}

void scope_open_catch(Vm *vm, const Instruction *start, jmp_buf *landing)
{
    Scope *scope = open_scope(vm, start != NULL ? SCOPE_CATCH : SCOPE_GUARD);
    scope->handler.landing = landing;
    scope->handler.start = start;
    scope->handler.top = vm->frame->top;
    scope->handler.reentries = vm->reentries;
}

void scope_open_rlimits(Vm *vm, int64_t depth, int64_t ticks)
{
    limits_settle(vm);
    Scope *scope = open_scope(vm, SCOPE_RLIMITS);
    scope->rlimits.outer = vm->limits;
    scope->rlimits.ticks = ticks;
    Limits limits = vm->limits;
    if (depth != 0) {
        int64_t sane = depth < INT32_MAX ? depth : INT32_MAX;
        limits.max_depth = depth < 0 ? UNLIMITED : vm->frame - vm->frames + sane - 1;
    }
    if (ticks != 0) {
        limits.ticks_limited = ticks > 0;
        limits.ticks = ticks;
    }
    limits_apply(vm, limits);
}

static void close_rlimits(Vm *vm, const Scope *scope)
{
    limits_settle(vm);
    Limits outer = scope->rlimits.outer;
    if (scope->rlimits.ticks == 0) {
        outer.ticks = vm->limits.ticks;
    } else if (scope->rlimits.ticks > 0 && outer.ticks_limited) {
        outer.ticks -= scope->rlimits.ticks - vm->limits.ticks;
    }
    limits_apply(vm, outer);
}

void scope_open_atomic(Vm *vm)
{
    Scope *scope = open_scope(vm, SCOPE_ATOMIC);
    scope->atomic.undo_count = vm->undo.count;
    scope->atomic.outer_serial = vm->atomic_serial;
    scope->atomic.savepoint = host_savepoint(vm);
    vm->atomic_serial = vm->next_serial;
    vm->atomic_depth++;
    vm->plain_space = NO_SPACE;
    vm->frame->writable = NULL;
    undo_restart_filter(vm);
}

static void close_atomic(Vm *vm, const Scope *scope)
{
    vm->atomic_serial = scope->atomic.outer_serial;
    if (--vm->atomic_depth == 0) {
        vm->plain_space = SPACE_NURSERY;
        vm->undo.count = 0;
    }
}

void vm_defer(Vm *vm, Cleanup *cleanup, void *data)
{
    Scope *scope = open_scope(vm, SCOPE_CLEANUP);
    scope->cleanup.function = cleanup;
    scope->cleanup.data = data;
}

void vm_finish_deferred(Vm *vm)
{
    scope_close(vm);
}

void scope_close(Vm *vm)
{
    const Scope *scope = &vm->scopes.items[--vm->scopes.count];
    switch (scope->kind) {
    case SCOPE_RLIMITS:
        close_rlimits(vm, scope);
        break;
    case SCOPE_ATOMIC:
        close_atomic(vm, scope);
        break;
    case SCOPE_CLEANUP:
        scope->cleanup.function(scope->cleanup.data);
        break;
    default:
        break;
    }
}

void scopes_close(Vm *vm, size_t count)
{
    while (vm->scopes.count > count) {
        scope_close(vm);
    }
}
