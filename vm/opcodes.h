/*
 * The instruction set: a register machine with one 16-byte format.
 *
 *     | op:16 | a:16 | b:16 | c:16 |      k:32      |    jump:32     |
 *                                  |  or one 64-bit constant/pointer |
 *
 * A function's parameters are its first registers, then come locals and temporaries. `jump` is
 * the distance in instructions from the jumping one; a jump that does not go forward charges ticks.
 * An instruction reads all its operands before it writes `a`, so they may be the same register.
 *
 * _INT and _FLOAT instructions trust their operands' tags, so the compiler uses them only on
 * registers that it has checked. A register may hold a destructed object; whatever inspects a
 * value takes that for nil.
 *
 * Whatever fetches a value of unknown type can check it too. Its operand t has a bit for each tag
 * that is rejected with "Value is not an int" or the like, and is 0 if any will do.
 *
 * Calls take their arguments from consecutive registers and leave the result in `a`. They destroy
 * every register above `a`. If SPREADS is added to their count, the last is an array to be spread.
 *
 * CATCH, RLIMITS and ATOMIC open a scope. Each way out of it, a RETURN included, passes a LEAVE.
 * An error closes the scopes that it leaves, and that of the CATCH that takes it.
 */
#ifndef VM_OPCODES_H
#define VM_OPCODES_H

#include "vm/value.h"

/*
 * X(name, operands). In the operands, A B C D are registers, b c k are numbers, n is a count of
 * arguments in `b`, t is a check in `c`, j is the jump, and the wide operand is an int (I),
 * float (F), string (S), kfun (K) or switch table (T).
 */
// clang-format off
#define OPCODES(X) \
    X(MOVE,              "AB")    /* A = B */ \
    X(LOAD_NIL,          "A")     /* A = nil, which is the int 0 below typechecking level 2 */ \
    X(LOAD_INT,          "AI") \
    X(LOAD_FLOAT,        "AF") \
    X(LOAD_STRING,       "AS") \
    X(GET_GLOBAL,        "Abkt")  /* A = variable k of part b of this function's program */ \
    X(SET_GLOBAL,        "Abk")   /* that variable = A */ \
    X(THIS_OBJECT,       "A") \
    \
    X(CHECK,             "At") \
    X(CHECK_CLASS,       "AS")    /* A is nil or an object that inherits S, an interned name */ \
    X(INSTANCE_OF,       "ABS")   /* A = B <- S */ \
    X(CAST,              "ABk")   /* A = B converted to tag k: int, float or string */ \
    \
    X(ADD_INT,           "ABC")   /* A = B + C */ \
    X(SUBTRACT_INT,      "ABC") \
    X(MULTIPLY_INT,      "ABC") \
    X(DIVIDE_INT,        "ABC") \
    X(MODULO_INT,        "ABC") \
    X(AND_INT,           "ABC") \
    X(OR_INT,            "ABC") \
    X(XOR_INT,           "ABC") \
    X(SHIFT_LEFT_INT,    "ABC") \
    X(SHIFT_RIGHT_INT,   "ABC") \
    X(NEGATE_INT,        "AB") \
    X(COMPLEMENT_INT,    "AB") \
    X(ADD_K,             "ABk")   /* A = B + k, for an int B; also serves -, ++ and -- */ \
    X(MULTIPLY_K,        "ABk") \
    X(DIVIDE_K,          "ABk")   /* k > 0 */ \
    X(MODULO_K,          "ABk")   /* k > 0 */ \
    X(AND_K,             "ABk") \
    X(SHIFT_LEFT_K,      "ABk")   /* 0 <= k < 64 */ \
    X(SHIFT_RIGHT_K,     "ABk")   /* 0 <= k < 64 */ \
    X(ADD_FLOAT,         "ABC") \
    X(SUBTRACT_FLOAT,    "ABC") \
    X(MULTIPLY_FLOAT,    "ABC") \
    X(DIVIDE_FLOAT,      "ABC") \
    X(ADD,               "ABC")   /* A = B + C, for any types */ \
    X(APPEND,            "ABC")   /* A = B + ({ C }) */ \
    X(BINARY,            "ABCk")  /* A = B op C for any types, with Operator k (vm/operator.h) */ \
    X(UNARY,             "ABk")   /* A = op B, likewise */ \
    X(NOT,               "AB")    /* A = !B, for any type */ \
    X(EQUAL,             "ABC")   /* A = B == C, for any types */ \
    \
    X(JUMP,              "j") \
    X(IF_TRUE,           "Aj")    /* jumps if A, of any type, is true */ \
    X(IF_FALSE,          "Aj") \
    X(IF_NIL,            "Aj") \
    X(IF_NOT_NIL,        "Aj") \
    X(IF_NOT_STRING,     "Aj")    /* skips the write-back after a STORE */ \
    X(IF_EQUAL,          "ABj")   /* for any types */ \
    X(IF_UNEQUAL,        "ABj") \
    X(IF_EQUAL_INT,      "ABj") \
    X(IF_UNEQUAL_INT,    "ABj") \
    X(IF_LESS_INT,       "ABj")   /* A < B; for > and >= swap the operands */ \
    X(IF_AT_MOST_INT,    "ABj")   /* A <= B */ \
    X(IF_EQUAL_K,        "Akj")   /* for an int A */ \
    X(IF_UNEQUAL_K,      "Akj") \
    X(IF_LESS_K,         "Akj")   /* A < k; A <= k is A < k + 1 */ \
    X(IF_AT_LEAST_K,     "Akj")   /* A >= k */ \
    X(IF_LESS_FLOAT,     "ABcj")  /* jumps if (A < B) == c, which is 0 or 1 */ \
    X(IF_AT_MOST_FLOAT,  "ABcj") \
    X(SWITCH_INT,        "AT")    /* A may be of any type */ \
    X(SWITCH_STRING,     "AT") \
    \
    X(NEW_ARRAY,         "ABck")  /* A = an array of size k: c registers from B, then nil */ \
    X(FILL_ARRAY,        "ABck")  /* elements k.. of that new array A = c registers from B */ \
    X(NEW_MAPPING,       "Ak")    /* A = an empty mapping, with room for k pairs */ \
    X(FILL_MAPPING,      "ABc")   /* adds c pairs from B to it; equal keys raise */ \
    X(INDEX,             "ABDt")  /* A = B[D], for any types */ \
    X(INDEX_K,           "ABkt")  /* A = B[k] */ \
    X(STORE,             "ABC")   /* A[B] = C; a string in A is replaced by the changed one */ \
    X(STORE_K,           "ACk")   /* A[k] = C */ \
    X(STORE_PRIVATE,     "ABCD")  /* STORE, with the mark of vm/private.h from D */ \
    X(ADD_PRIVATE,       "ABD")   /* A += B, likewise */ \
    X(RANGE_PRIVATE,     "ABCD")  /* A = A[B .. C], likewise; an open end is given as D */ \
    X(RANGE,             "ABCk")  /* A = A[B .. C]; k has bit 0 if B is given, bit 1 if C is */ \
    X(CHECK_UNPACK,      "Ak")    /* A is an array that can be assigned to k lvalues */ \
    X(SIZEOF,            "AB")    /* these three stand for the kfuns, errors included */ \
    X(STRLEN,            "AB") \
    X(TYPEOF,            "AB") \
    \
    X(CALL,              "Ankt")  /* A = Target k of the running Part (n arguments from A) */ \
    X(CALL_OTHER,        "Ant")   /* A = the kfun call_other(n arguments from A) */ \
    X(CALL_NAMED,        "AnSt")  /* A = A->S(n arguments from A + 1), by that kfun; S interned */ \
    X(CALL_KFUN,         "AnKt")  /* A = K(n arguments from A), which are checked first */ \
    X(RETURN,            "A") \
    X(RETURN_NIL,        "") \
    X(UNDEFINED,         "")      /* the body of a prototype: raises "Undefined function" */ \
    \
    X(CATCH,             "Aj")    /* on an error within, A = its text, and jump forward */ \
    X(RLIMITS,           "ABk")   /* depth A, ticks B, of any type; k = 1: ask the driver first */ \
    X(ATOMIC,            "")      /* the first instruction of an atomic function */ \
    X(LEAVE,             "")      /* closes the innermost scope */
// clang-format on

typedef enum Opcode {
#define X(name, operands) OP_##name,
    OPCODES(X)
#undef X
    OPCODE_COUNT
} Opcode;

enum {
    MAX_REGISTERS = 4000,
    SPREADS = 1 << 15,
};

typedef struct SwitchCase {
    int64_t low, high;    /* SWITCH_INT: the range */
    const String *string; /* SWITCH_STRING: the label, or NULL for nil */
    int32_t jump;         /* from the SWITCH instruction */
} SwitchCase;

/* The cases ascend: by `low`, or by string_compare() with nil first. */
typedef struct SwitchTable {
    int32_t otherwise;
    uint32_t count;
    SwitchCase cases[];
} SwitchTable;

typedef struct Instruction {
    uint16_t op, a;
    union {
        struct {
            uint16_t b;
            union {
                uint16_t c;
                uint16_t rejects; /* the operand t */
            };
        };
        int32_t bound; /* the k of a sealed branch */
    };
    union {
        uint32_t d;
        struct {
            int32_t k, jump;
        };
        int64_t integer;
        double real;
        const String *string;
        const struct Kfun *kfun;
        const SwitchTable *table;
        const struct Instruction *destination; /* of a sealed branch */
    };
} Instruction;

/* The tag that an instruction's check asks for. Nil passes too, unless that is a number's. */
static inline Tag instruction_wanted(const Instruction *instruction)
{
    return (Tag)__builtin_ctz(~(instruction->rejects | 1U << TAG_NIL));
}

/* The name and operands of each opcode, from the table above. */
typedef struct OpcodeInfo {
    const char *name;
    const char *operands;
} OpcodeInfo;

extern const OpcodeInfo opcode_info[OPCODE_COUNT];

/* Rewrites the code of a function for the interpreter (vm/sealed.h). */
void instructions_seal(Instruction *code, size_t count);

/* An instruction of a sealed program (vm/program.h), as the compiler wrote it. */
Instruction instruction_unseal(const Instruction *sealed);

#endif
