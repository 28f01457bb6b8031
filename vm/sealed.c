/* Seals and unseals instructions. */
#include "vm/sealed.h"

enum {
    LONGEST_RUN = 3,
    NO_OPCODE = UINT8_MAX,
};

const OpcodeInfo opcode_info[OPCODE_COUNT] = {
#define X(name, operands) {#name, operands},
    OPCODES(X)
#undef X
};

/* The instruction that an added opcode begins with. */
// clang-format off
static const uint8_t beginnings[SEALED_OPCODE_COUNT] = {
#define LOOP(name) [OP_LOOP_##name] = OP_##name,
#define PAIR(first, second) [OP_##first##__##second] = OP_##first,
#define TRIPLE(first, second, third) [OP_##first##__##second##__##third] = OP_##first,
    BRANCHES(LOOP) FUSED_PAIRS(PAIR) FUSED_TRIPLES(TRIPLE)
};
// clang-format on

static const uint16_t loop_forms[OPCODE_COUNT] = {
#define X(name) [OP_##name] = OP_LOOP_##name,
    BRANCHES(X)
#undef X
};

/* Multiplies the registers by a fraction. */
static void scale_registers(Instruction *instruction, uint16_t numerator, uint16_t denominator)
{
    for (const char *operand = opcode_info[instruction->op].operands; *operand != '\0'; operand++) {
        uint16_t *field = *operand == 'A'   ? &instruction->a
                          : *operand == 'B' ? &instruction->b
                          : *operand == 'C' ? &instruction->c
                                            : NULL;
        if (field != NULL) {
            *field = (uint16_t)(*field * numerator / denominator);
        } else if (*operand == 'D') {
            instruction->d = instruction->d * numerator / denominator;
        }
    }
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

static bool has_k(const Instruction *instruction)
{
    return strchr(opcode_info[instruction->op].operands, 'k') != NULL;
}

static void seal_one(Instruction *instruction)
{
    scale_registers(instruction, sizeof(Value), 1);
    if (divides_by_constant(instruction)) {
        prepare_division(instruction);
    } else if (loop_forms[instruction->op] != 0) {
        int32_t jump = instruction->jump;
        if (has_k(instruction)) {
            instruction->bound = instruction->k;
        }
        instruction->destination = instruction + jump;
        instruction->op = jump <= 0 ? loop_forms[instruction->op] : instruction->op;
    }
}

#define RUN_KEY(first, second, third) ((first) << 16 | (second) << 8 | (third))

/* The opcode of that run, or 0. A pair has no third. */
// NOLINTNEXTLINE(readability-function-size)
static uint16_t find_run(int first, int second, int third)
{
    _Static_assert(2 * OPCODE_COUNT < NO_OPCODE, "an opcode fits a byte of the key");
    switch (RUN_KEY(first, second, third)) {
#define X(first, second)                              \
    case RUN_KEY(OP_##first, OP_##second, NO_OPCODE): \
        return OP_##first##__##second;
        FUSED_PAIRS(X)
#undef X
#define X(first, second, third)                        \
    case RUN_KEY(OP_##first, OP_##second, OP_##third): \
        return OP_##first##__##second##__##third;
        FUSED_TRIPLES(X)
#undef X
    default:
        return 0;
    }
}

/* From the end up, gives each instruction the run that leaves the fewest dispatches after it. */
void instructions_seal(Instruction *code, size_t count)
{
    uint16_t ops[LONGEST_RUN] = {0};       /* unfused, of this instruction and the next ones */
    uint32_t costs[LONGEST_RUN + 1] = {0}; /* the dispatches from each of those on */
    for (size_t i = count; i-- != 0;) {
        seal_one(&code[i]);
        memmove(ops + 1, ops, sizeof ops - sizeof *ops);
        memmove(costs + 1, costs, sizeof costs - sizeof *costs);
        ops[0] = code[i].op;
        costs[0] = 1 + costs[1];
        for (size_t length = 2; length <= LONGEST_RUN && length <= count - i; length++) {
            uint16_t run = find_run(ops[0], ops[1], length == 2 ? NO_OPCODE : ops[2]);
            if (run != 0 && 1 + costs[length] <= costs[0]) {
                code[i].op = run;
                costs[0] = 1 + costs[length];
            }
        }
    }
}

Instruction instruction_unseal(const Instruction *sealed)
{
    Instruction instruction = *sealed;
    while (instruction.op >= OPCODE_COUNT) {
        instruction.op = beginnings[instruction.op];
    }
    scale_registers(&instruction, 1, sizeof(Value));
    if (divides_by_constant(&instruction)) {
        instruction.c = 0;
        instruction.jump = 0;
    } else if (loop_forms[instruction.op] != 0) {
        instruction.jump = (int32_t)(sealed->destination - sealed);
        instruction.k = has_k(&instruction) ? sealed->bound : 0;
        instruction.bound -= instruction.k;
    }
    return instruction;
}
