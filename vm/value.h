/*
 * LPC values.
 *
 * A value is a tag and eight bytes. Copying one is a plain copy: nothing is counted. Strings and
 * handles (arrays, mappings and light-weight objects) live in one of these spaces:
 *
 *   nursery     what the running task has made. It is mutable, private to one executor, and gone
 *               when the task ends. Its collector MOVES things, but runs only while LPC code does.
 *               So C code may hold values freely, except across a call back into LPC (vm/vm.h).
 *   committed   what an object kept at the end of a task. It belongs to that one object, and any
 *               executor may be reading it, so a task that writes it works on a draft
 * (vm/stored.h). constant    strings of programs.
 *
 * A reference to a persistent object is its id. Nobody clears references when the object is
 * destructed: whoever looks at a value's type, truth or identity asks value_live() first.
 */
#ifndef VM_VALUE_H
#define VM_VALUE_H

#include "vm/memory.h"

typedef struct Vm Vm;
typedef struct String String;
typedef struct Handle Handle;

/* A slot of the object table in the low half, its generation in the high half. Never 0. */
typedef uint64_t ObjectId;

/* The first seven are the numbers of typeof(), which reports TAG_LIGHT as TAG_OBJECT. */
typedef enum Tag {
    TAG_NIL,
    TAG_INT,
    TAG_FLOAT,
    TAG_STRING,
    TAG_OBJECT,
    TAG_ARRAY,
    TAG_MAPPING,
    TAG_LIGHT,
} Tag;

typedef struct Value {
    uint64_t tag;
    union {
        uint64_t bits; /* 0 in nil */
        int64_t integer;
        double real;
        String *string;
        ObjectId object;
        Handle *handle;
    };
} Value;

typedef enum Space {
    SPACE_NURSERY,
    SPACE_BORROWED,  /* a nursery array that shares its items, and copies them before a write */
    SPACE_MOVED,     /* only during a collection */
    SPACE_COMMITTED, /* preceded by a Cell (vm/heap.h) */
    SPACE_LENT, /* a string that outlasts the task: a long constant, a message's or a variable's */
    SPACE_INTERNED, /* a name or short constant, never freed */
} Space;

/* Immutable bytes. They may hold NUL, and are NOT followed by one unless they are constant. */
struct String {
    uint8_t space;
    uint32_t length;
    _Atomic uint32_t hash; /* 0 until somebody needs it */
    uint32_t spare;        /* free bytes after the text that an append may take */
    char *text;
};

/* The identity of an array, mapping or light-weight object. */
struct Handle {
    uint8_t space;
    uint8_t tag;
    uint16_t copy;   /* a hint for commit (vm/copier.c); any number will do */
    uint32_t size;   /* of `items`; in committed space only an array's is valid */
    Value *items;    /* in the nursery only; committed contents are in a Body */
    uint64_t serial; /* the creation number, by which handles hash and sort */
    union {
        uint32_t spare; /* array: free items after the last that an append may take */
        struct {
            uint32_t pairs;      /* mapping: the pairs in use */
            uint32_t references; /* mapping: how many of those keys and values are objects */
        };
        ObjectId master; /* light-weight object: it lives as long as this one does */
    };
};

enum {
    SERIAL_STEP = 256 /* each executor has its own remainder */
};

/* The same for all executors, and fixed before the first task. */
typedef struct VmSettings {
    Value nil;            /* TAG_NIL, or the int 0 at typechecking levels 0 and 1 */
    int typechecking;     /* 0 to 2 */
    uint32_t string_size; /* the longest string */
    uint32_t array_size;  /* the most elements or pairs */
    size_t task_memory;   /* the most bytes that one task may hold */
} VmSettings;

extern VmSettings vm_settings;

/* What LPC code knows as nil. Never make one from TAG_NIL. */
static inline Value value_nil(void)
{
    return vm_settings.nil;
}

static inline bool value_is_nil(Value value)
{
    return value.tag == vm_settings.nil.tag && value.bits == 0;
}

static inline Value value_int(int64_t integer)
{
    return (Value){.tag = TAG_INT, .integer = integer};
}

static inline Value value_float(double real)
{
    return (Value){.tag = TAG_FLOAT, .real = real};
}

/* A string is immutable, so a constant one makes as good a value as any. */
static inline Value value_string(const String *string)
{
    return (Value){.tag = TAG_STRING, .string = (String *)string};
}

static inline Value value_object(ObjectId object)
{
    return (Value){.tag = TAG_OBJECT, .object = object};
}

static inline Value value_handle(Handle *handle)
{
    return (Value){.tag = handle->tag, .handle = handle};
}

/* Assigns a word at a time: a wider load would stall after the two stores that made the value. */
ALWAYS_INLINE void value_move(Value *to, const Value *from)
{
    uint64_t tag = from->tag;
    uint64_t bits = from->bits;
    to->tag = tag;
    to->bits = bits;
}

static inline bool value_is_object(Value value)
{
    return value.tag == TAG_OBJECT || value.tag == TAG_LIGHT;
}

static inline bool value_is_handle(Value value)
{
    return value.tag >= TAG_ARRAY;
}

/* Whether an object or light-weight object has not been destructed. */
bool value_object_lives(Vm *vm, Value object);

/* The value itself, or nil in place of a destructed object. */
static inline Value value_live(Vm *vm, Value value)
{
    return value_is_object(value) && !value_object_lives(vm, value) ? value_nil() : value;
}

static inline bool value_truth(Vm *vm, Value value)
{
    if (value_is_object(value)) {
        return value_object_lives(vm, value);
    }
    return value.tag == TAG_FLOAT ? value.real != 0.0 : value.bits != 0;
}

/* LPC's ==. */
bool value_equal(Vm *vm, Value left, Value right);

/* These three treat values as mapping keys, and expect value_live() to have been applied. */
bool value_same(Value left, Value right);
uint32_t value_hash(Value value);
int value_order(Value left, Value right);

/* "nil", "int", "float", "string", "object", "array" or "mapping". */
const char *value_type_name(Value value);

#endif
