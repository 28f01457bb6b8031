/* Seals and unseals instructions. */
#include "vm/sealed.h"

enum {
    LONGEST_RUN = 3
};

const OpcodeInfo opcode_info[OPCODE_COUNT] = {
#define X(name, operands) {#name, operands},
    OPCODES(X)
#undef X
};

/* What an added opcode stands for. */
typedef struct Run {
    uint8_t length;
    uint16_t ops[LONGEST_RUN];
} Run;

static const Run runs[SEALED_OPCODE_COUNT] = {
#define X(name) [OP_LOOP_##name] = {1, {OP_##name}},
    BRANCHES(X)
#undef X
#define X(first, second) [OP_##first##__##second] = {2, {OP_##first, OP_##second}},
        FUSED_PAIRS(X)
#undef X
#define X(first, second, third) \
    [OP_##first##__##second##__##third] = {3, {OP_##first, OP_##second, OP_##third}},
            FUSED_TRIPLES(X)
#undef X
};

static const uint16_t loop_forms[OPCODE_COUNT] = {
#define X(name) [OP_##name] = OP_LOOP_##name,
    BRANCHES(X)
#undef X
};

static uint16_t *register_field(Instruction *instruction, char operand)
{
    return operand == 'A'   ? &instruction->a
           : operand == 'B' ? &instruction->b
           : operand == 'C' ? &instruction->c
                            : NULL;
}

static bool divides_by_constant(const Instruction *instruction)
{
    return instruction->op == OP_DIVIDE_K || instruction->op == OP_MODULO_K;
}

/* Granlund and Montgomery's multiplier, which for 31-bit dividends fits in 32 bits. */
static void prepare_division(Instruction *instruction)
{
    uint64_t divisor = (uint64_t)instruction->k;
    uint16_t shift = 31;
    while (UINT64_C(1) << (shift - 31) < divisor) {
        shift++;
    }
    instruction->c = shift;
    instruction->jump = (int32_t)(uint32_t)(((UINT64_C(1) << shift) + divisor - 1) / divisor);
}

static void seal_one(Instruction *instruction)
{
    for (const char *operand = opcode_info[instruction->op].operands; *operand != '\0'; operand++) {
        uint16_t *field = register_field(instruction, *operand);
        if (field != NULL) {
            *field *= sizeof(Value);
        }
    }
    if (divides_by_constant(instruction)) {
        prepare_division(instruction);
    } else if (loop_forms[instruction->op] != 0 && instruction->jump <= 0) {
        instruction->op = loop_forms[instruction->op];
    }
}

/* The longest run that starts here; the table has the longer ones last. */
static uint16_t fuse(const Instruction *code, size_t count)
{
    for (uint16_t op = SEALED_OPCODE_COUNT - 1; runs[op].length > 1; op--) {
        const Run *run = &runs[op];
        if (run->ops[0] == code[0].op && run->length <= count && run->ops[1] == code[1].op &&
            (run->length == 2 || run->ops[2] == code[2].op)) {
            return op;
        }
    }
    return code[0].op;
}

void instructions_seal(Instruction *code, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        seal_one(&code[i]);
    }
    for (size_t i = 0; i < count; i++) {
        code[i].op = fuse(&code[i], count - i);
    }
}

Instruction instruction_unseal(const Instruction *sealed)
{
    Instruction instruction = *sealed;
    while (instruction.op >= OPCODE_COUNT) {
        instruction.op = runs[instruction.op].ops[0];
    }
    for (const char *operand = opcode_info[instruction.op].operands; *operand != '\0'; operand++) {
        uint16_t *field = register_field(&instruction, *operand);
        if (field != NULL) {
            *field /= sizeof(Value);
        }
    }
    if (divides_by_constant(&instruction)) {
        instruction.c = 0;
        instruction.jump = 0;
    }
    return instruction;
}
