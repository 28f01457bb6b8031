/*
 * A callout, as it waits in a task's outbox, a timer or a queue. It is one cache line, and is moved
 * by value. Up to four arguments that point at nothing travel inside it; any others in a parcel.
 */
#ifndef KERNEL_CALLOUT_H
#define KERNEL_CALLOUT_H

#include "kernel/event.h"
#include "kernel/objects.h"

enum {
    INLINE_ARGUMENTS = 4,
    HANDLE_IS_TIMED = 1, /* a bit of a handle */
};

typedef enum CalloutKind {
    CALLOUT_INLINE,
    CALLOUT_STAGED, /* until commit: its values are in the task's `arguments` */
    CALLOUT_PARCEL,
    CALLOUT_TIMER, /* stands for the timer's own callout */
    CALLOUT_EVENT,
} CalloutKind;

/*
 * The values of callouts, copied at commit. It is of one of two sorts:
 *
 * Without handles, it serves one callout and holds its strings itself. The target copies those that
 * it keeps, as it would from the nursery.
 *
 * With handles, it serves all such callouts from one task to one target, since they may alias.
 * Its cells join the target's heap when that is first claimed for one of them, and its values are
 * roots of that heap until the last has gone.
 */
typedef struct Parcel {
    size_t size;
    uint32_t count;
    _Atomic uint32_t pending; /* callouts */
    bool has_cells;
    Heap heap;
    struct Parcel *next, **link; /* among the target's; `link` is NULL until then */
    Value values[];
} Parcel;

typedef struct Callout {
    _Atomic ObjectId target; /* 0 once it has left its place in a queue */
    const String *function;  /* interned; or NULL, and the name is the first value */
    uint64_t handle;
    uint8_t kind;
    uint8_t inline_count;
    uint8_t tags[INLINE_ARGUMENTS];
    bool removed;     /* by the task that has claimed the target, and has yet to commit */
    uint8_t failures; /* of attempts to run it */
    union {
        uint64_t bits[INLINE_ARGUMENTS];
        struct {
            Parcel *parcel;
            uint32_t first, count;
        };
        struct Timer *timer;
        Event *event;
    };
} Callout;

/* A callout's function name and arguments. `args` may point at `room`. */
typedef struct CalloutCall {
    const String *function;
    const Value *args;
    uint32_t count;
    Value room[INLINE_ARGUMENTS];
} CalloutCall;

/* Makes it an inline callout of that call, or returns false if the call does not fit in one. */
ALWAYS_INLINE bool callout_pack(Callout *callout, const String *function, const Value *args,
                                uint32_t count)
{
    bool fits = count <= INLINE_ARGUMENTS && function->space == SPACE_INTERNED;
    callout->function = function;
    callout->kind = CALLOUT_INLINE;
    callout->inline_count = (uint8_t)count;
    for (uint32_t i = 0; fits && i < count; i++) {
        callout->tags[i] = (uint8_t)args[i].tag;
        callout->bits[i] = args[i].bits;
        fits = args[i].tag == TAG_STRING ? args[i].string->space == SPACE_INTERNED
                                         : !value_is_handle(args[i]);
    }
    return fits;
}

/* The arguments of an inline callout. */
static inline void callout_unpack(const Callout *callout, Value *args)
{
    for (uint32_t i = 0, count = callout->inline_count; i < count; i++) {
        args[i].tag = callout->tags[i];
        args[i].bits = callout->bits[i];
        __asm__ volatile(""); /* too few to be worth a vector loop */
    }
}

/* `staged` is the task's `arguments`; only a staged callout needs it. */
void callout_decode(const Callout *callout, const Value *staged, CalloutCall *call);

/* Room for `count` values, and `extra` bytes after them. */
Parcel *parcel_new(Pool *pool, uint32_t count, size_t extra, bool has_cells);

/* Under a claim on the target, before a task sees the callout's arguments. */
void callout_adopt(const Callout *callout, Object *target);

/* Ends a callout: under a claim on its target, or with NULL if that is destructed. */
void callout_release(Pool *pool, const Callout *callout, Object *target);

#endif
