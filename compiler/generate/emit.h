/* The instructions, labels and registers of the function that is being generated. */
#ifndef COMPILER_GENERATE_EMIT_H
#define COMPILER_GENERATE_EMIT_H

#include "compiler/token.h"
#include "vm/program.h"

struct Compilation;

typedef uint16_t Register;

/* Never 0. Until the function is finished, an instruction's `jump` holds one. */
typedef int32_t Label;

enum {
    TRACKED_REGISTERS = 64
};

/* Sets of locals are bit masks. The registers past the last bit share bits with others. */
static inline uint64_t register_bit(Register slot)
{
    return UINT64_C(1) << (slot % TRACKED_REGISTERS);
}

typedef struct LabelState {
    uint32_t place;
    bool is_used;
    uint64_t unset; /* Emitter.unset, over all jumps to it so far */
} LabelState;

typedef struct Emitter {
    VECTOR(Instruction) code;
    VECTOR(uint32_t) lines;
    VECTOR(LabelState) labels;
    VECTOR(uint32_t) places; /* while finishing: where each instruction ends up */
    SourcePosition position; /* of the current statement */
    size_t last_label;       /* the place of the latest that was bound */
    bool reachable;          /* if not, instructions are dropped */

    int first_temporary;
    int top; /* the first free register */
    int register_count;
    int guards;  /* open catch and rlimits blocks */
    int catches; /* open CATCH instructions */

    uint64_t private_locals; /* those that the open loops may change in place */
    Register private_marks[TRACKED_REGISTERS];

    uint64_t unset; /* locals that may still hold their first value here */
    uint32_t first_values[TRACKED_REGISTERS]; /* the instructions that load those */
} Emitter;

void emit_start(struct Compilation *c, int local_registers);
void emit_finish(struct Compilation *c, Function *function);
void emit_free(Emitter *emitter);

/* Gives a function without a body its code. */
void emit_prototype(struct Compilation *c, Function *function, int line);

void emit(struct Compilation *c, int line, Instruction instruction);

/* EMIT(c, line, ADD_K, .a = sum, .b = left, .k = 1) */
#define EMIT(c, line, name, ...) emit(c, line, (Instruction){.op = OP_##name, __VA_ARGS__})

/* Nothing if they are the same. */
void emit_move(struct Compilation *c, int line, Register to, Register from);

/* Has the instruction that made the value check it, or else a CHECK. */
void emit_check(struct Compilation *c, int line, Register value, uint8_t rejects);

/* Loads 0, 0.0 or nil. */
void emit_default(struct Compilation *c, int line, Register to, Type type);

/* The same for a local, but left out in the end if the local is always assigned before its use. */
void emit_first_value(struct Compilation *c, int line, Register local, Type type);
void emit_note_read(struct Compilation *c, Register local);
void emit_note_write(struct Compilation *c, Register local);

Label label_new(struct Compilation *c);

/* Notes a jump from here, as emit() does for a `jump` operand. */
void label_use(struct Compilation *c, Label label);
void label_bind(struct Compilation *c, Label label);

/* For a label that jumps further down may reach. */
void label_bind_head(struct Compilation *c, Label label);

/* The next free register. Lowering Emitter.top frees it. */
Register temporary(struct Compilation *c);

#endif
