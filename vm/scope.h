/* Scopes: what must be closed when control leaves it, whether in order or by an error. */
#ifndef VM_SCOPE_H
#define VM_SCOPE_H

#include "vm/host.h"

#include <setjmp.h>

typedef enum ScopeKind {
    SCOPE_CATCH,
    SCOPE_GUARD, /* a catch in C, whose errors the driver is not told of */
    SCOPE_RLIMITS,
    SCOPE_ATOMIC,
    SCOPE_CLEANUP,
} ScopeKind;

typedef struct Scope {
    ScopeKind kind;
    Frame *frame;
    union {
        struct {
            jmp_buf *landing;
            const Instruction *start; /* the CATCH */
            Value *top;
            uint32_t reentries;
        } handler;
        struct {
            Limits outer;
            int64_t ticks; /* as asked for */
        } rlimits;
        struct {
            size_t undo_count;
            uint64_t outer_serial;
            Savepoint savepoint;
        } atomic;
        struct {
            Cleanup *function;
            void *data;
        } cleanup;
    };
} Scope;

/* An error lands with the frame's `pc` at the handler and the message in its register. */
void scope_open_catch(Vm *vm, const Instruction *start, jmp_buf *landing);

/* As in the statement: a negative limit is lifted, and 0 keeps the one in force. */
void scope_open_rlimits(Vm *vm, int64_t depth, int64_t ticks);
void scope_open_atomic(Vm *vm);

/* Closes the innermost scope. An atomic call that is closed has succeeded. */
void scope_close(Vm *vm);

/* Closes all but the first `count`. */
void scopes_close(Vm *vm, size_t count);

#endif
