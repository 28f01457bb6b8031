/*
 * Lists bytecode. An instruction's line has its number, its source line, its name and operands,
 * and after a semicolon what a numeric operand stands for.
 */
#include "compiler/check/expression.h"

#include <ctype.h>
#include <inttypes.h>

static void print_string(Buffer *text, const String *string)
{
    buffer_printf(text, "\"");
    for (uint32_t i = 0; i < string->length; i++) {
        unsigned char byte = (unsigned char)string->text[i];
        if (byte == '"' || byte == '\\') {
            buffer_printf(text, "\\%c", byte);
        } else {
            buffer_printf(text, isprint(byte) ? "%c" : "\\x%02x", byte);
        }
    }
    buffer_printf(text, "\"");
}

static void print_table(Buffer *text, const Instruction *instruction, int64_t place)
{
    const SwitchTable *table = instruction->table;
    for (uint32_t i = 0; i < table->count; i++) {
        const SwitchCase *entry = &table->cases[i];
        if (instruction->op == OP_SWITCH_INT) {
            buffer_printf(text, "%" PRId64, entry->low);
        } else if (entry->string) {
            print_string(text, entry->string);
        } else {
            buffer_printf(text, "nil");
        }
        if (entry->high != entry->low) {
            buffer_printf(text, "..%" PRId64, entry->high);
        }
        buffer_printf(text, ":@%" PRId64 " ", place + entry->jump);
    }
    buffer_printf(text, "default:@%" PRId64, place + table->otherwise);
}

static void print_operand(Buffer *text, const Instruction *instruction, char letter, int64_t place)
{
    switch (letter) {
    case 'A':
        buffer_printf(text, "r%d", instruction->a);
        break;
    case 'B':
    case 'b':
        buffer_printf(text, letter == 'B' ? "r%d" : "%d", instruction->b);
        break;
    case 'C':
    case 'c':
        buffer_printf(text, letter == 'C' ? "r%d" : "%d", instruction->c);
        break;
    case 'D':
        buffer_printf(text, "r%u", instruction->d);
        break;
    case 'n':
        buffer_printf(text, "%d%s", instruction->b % SPREADS,
                      instruction->b >= SPREADS ? "..." : "");
        break;
    case 't':
        buffer_printf(text, "(%s)",
                      value_type_name((Value){.tag = instruction_wanted(instruction)}));
        break;
    case 'k':
        buffer_printf(text, "%d", instruction->k);
        break;
    case 'j':
        buffer_printf(text, "@%" PRId64, place + instruction->jump);
        break;
    case 'I':
        buffer_printf(text, "%" PRId64, instruction->integer);
        break;
    case 'F':
        buffer_printf(text, "%.17g", instruction->real);
        break;
    case 'S':
        print_string(text, instruction->string);
        break;
    case 'K':
        buffer_printf(text, "%s", instruction->kfun->name);
        break;
    default:
        print_table(text, instruction, place);
    }
}

/* What `k` stands for, or NULL. */
static const char *meaning(const Program *program, const Instruction *instruction)
{
    switch (instruction->op) {
    case OP_GET_GLOBAL:
    case OP_SET_GLOBAL:
        return program->parts[instruction->b].program->variables[instruction->k].name->text;
    case OP_CALL:
        return program->parts[program->part_count - 1].targets[instruction->k].function->name->text;
    case OP_BINARY:
    case OP_UNARY:
        return operator_text((Operator)instruction->k);
    case OP_CAST:
        return value_type_name((Value){.tag = (uint64_t)instruction->k});
    default:
        return NULL;
    }
}

static void print_function(Buffer *text, const Function *function)
{
    buffer_printf(text, "%s: %d parameters, %d registers\n", function->name->text,
                  function->parameter_count, function->register_count);
    for (uint32_t place = 0; place < function->code_size; place++) {
        Instruction instruction = instruction_unseal(&function->code[place]);
        const OpcodeInfo *info = &opcode_info[instruction.op];
        buffer_printf(text, "%5u  line %-4u %s", place, function->lines[place], info->name);
        for (const char *letter = info->operands; *letter; letter++) {
            if (*letter != 't' || instruction.rejects != 0) {
                buffer_printf(text, " ");
                print_operand(text, &instruction, *letter, place);
            }
        }
        const char *comment = meaning(function->program, &instruction);
        buffer_printf(text, "%s%s\n", comment ? " ; " : "", comment ? comment : "");
    }
}

void compiler_disassemble(const Program *program, FILE *output)
{
    Buffer text = {0};
    for (uint32_t i = 0; i < program->function_count; i++) {
        print_function(&text, &program->functions[i]);
    }
    (void)fputs(buffer_text(&text), output);
    VECTOR_FREE(text);
}
