/*
 * Collects the instructions of one function, and tidies them at its end: jumps to jumps are
 * shortened, and first values that nothing reads are dropped.
 *
 * The latter needs no second pass. `unset` follows the code downward and is merged at labels. A
 * jump back to the top of a loop cannot add to it, since a local only ever becomes set. Where a
 * label allows other ways back, every first value is kept.
 */
#include "compiler/generate/emit.h"

#include "compiler/diagnostics.h"
#include "compiler/types.h"

enum {
    UNNEEDED = 1,    /* in the spare `b` of a load or JUMP */
    LONGEST_HOP = 8, /* jumps to jumps that are followed */
};

void emit_start(Compilation *c, int local_registers)
{
    Emitter *e = &c->emitter;
    e->code.count = e->lines.count = e->labels.count = 0;
    *VECTOR_ADD(e->labels) = (LabelState){0};
    e->reachable = true;
    e->first_temporary = e->top = e->register_count = local_registers;
    e->guards = e->catches = 0;
    e->unset = e->private_locals = 0;
    e->last_label = 0;
}

void emit_free(Emitter *emitter)
{
    VECTOR_FREE(emitter->code);
    VECTOR_FREE(emitter->lines);
    VECTOR_FREE(emitter->labels);
    VECTOR_FREE(emitter->places);
}

static bool has_jump(const Instruction *instruction)
{
    return (instruction->op >= OP_JUMP && instruction->op <= OP_IF_AT_MOST_FLOAT) ||
           instruction->op == OP_CATCH;
}

static bool is_switch(const Instruction *instruction)
{
    return instruction->op == OP_SWITCH_INT || instruction->op == OP_SWITCH_STRING;
}

static bool is_return(const Instruction *instruction)
{
    return instruction->op == OP_RETURN || instruction->op == OP_RETURN_NIL;
}

void emit(Compilation *c, int line, Instruction instruction)
{
    Emitter *e = &c->emitter;
    if (!e->reachable || c->stopped) {
        return;
    }
    if (++c->instruction_count > MAX_INSTRUCTIONS) {
        compile_fatal(c, e->position,
                      "the program is too large: it needs more than %d instructions",
                      MAX_INSTRUCTIONS);
    }
    *VECTOR_ADD(e->code) = instruction;
    *VECTOR_ADD(e->lines) = (uint32_t)line;
    if (has_jump(&instruction)) {
        label_use(c, instruction.jump);
    }
    if (instruction.op == OP_JUMP || is_switch(&instruction) || is_return(&instruction)) {
        e->reachable = false;
        e->unset = 0;
    }
}

void emit_move(Compilation *c, int line, Register to, Register from)
{
    if (to != from) {
        EMIT(c, line, MOVE, .a = to, .b = from);
    }
}

void emit_check(Compilation *c, int line, Register value, uint8_t rejects)
{
    Emitter *e = &c->emitter;
    if (e->reachable && e->code.count > e->last_label) {
        Instruction *last = &VECTOR_LAST(e->code);
        if (last->a == value && strchr(opcode_info[last->op].operands, 't') &&
            (last->rejects == 0 || last->rejects == rejects) &&
            VECTOR_LAST(e->lines) == (uint32_t)line) {
            last->rejects = rejects;
            return;
        }
    }
    EMIT(c, line, CHECK, .a = value, .rejects = rejects);
}

void emit_default(Compilation *c, int line, Register to, Type type)
{
    Opcode number = type.base == TYPE_INT ? OP_LOAD_INT : OP_LOAD_FLOAT;
    emit(c, line, (Instruction){.op = type_is_number(type) ? number : OP_LOAD_NIL, .a = to});
}

void emit_first_value(Compilation *c, int line, Register local, Type type)
{
    Emitter *e = &c->emitter;
    size_t place = e->code.count;
    emit_default(c, line, local, type);
    if (e->code.count > place && local < TRACKED_REGISTERS && !c->body.irregular) {
        e->code.items[place].b = UNNEEDED;
        e->first_values[local] = (uint32_t)place;
        e->unset |= register_bit(local);
    }
}

void emit_note_read(Compilation *c, Register local)
{
    Emitter *e = &c->emitter;
    if (local < TRACKED_REGISTERS && (e->unset & register_bit(local))) {
        e->code.items[e->first_values[local]].b = 0;
    }
}

void emit_note_write(Compilation *c, Register local)
{
    if (local < TRACKED_REGISTERS) {
        c->emitter.unset &= ~register_bit(local);
    }
}

Label label_new(Compilation *c)
{
    *VECTOR_ADD(c->emitter.labels) = (LabelState){0};
    return (Label)c->emitter.labels.count - 1;
}

void label_use(Compilation *c, Label label)
{
    Emitter *e = &c->emitter;
    e->labels.items[label].is_used |= e->reachable;
    e->labels.items[label].unset |= e->unset;
}

void label_bind(Compilation *c, Label label)
{
    Emitter *e = &c->emitter;
    LabelState *state = &e->labels.items[label];
    state->place = (uint32_t)e->code.count;
    e->last_label = e->code.count;
    e->reachable |= state->is_used;
    e->unset |= state->unset;
}

void label_bind_head(Compilation *c, Label label)
{
    label_bind(c, label);
    c->emitter.reachable |= c->body.irregular;
}

Register temporary(Compilation *c)
{
    Emitter *e = &c->emitter;
    if (e->top >= MAX_REGISTERS) {
        compile_fatal(c, e->position,
                      "this statement is too complex: with the variables of %s() it needs more "
                      "than %d registers",
                      c->body.function->name->text, MAX_REGISTERS);
        return 0;
    }
    if (e->top == e->register_count) {
        e->register_count++;
    }
    return (Register)e->top++;
}

static uint32_t place_of(const Emitter *e, Label label)
{
    return e->labels.items[label].place;
}

static void shorten_jump(Emitter *e, uint32_t place)
{
    Instruction *jump = &e->code.items[place];
    const Instruction *target = &e->code.items[place_of(e, jump->jump)];
    if (jump->op == OP_JUMP && place_of(e, jump->jump) == place + 1) {
        jump->b = UNNEEDED;
        return;
    }
    /* Only forward hops, so that a loop keeps the one backward jump that charges its ticks. */
    for (int hops = 0; hops < LONGEST_HOP && target > jump && target->op == OP_JUMP; hops++) {
        jump->jump = target->jump;
        target = &e->code.items[place_of(e, jump->jump)];
    }
    if (jump->op == OP_JUMP && is_return(target)) {
        *jump = *target;
    }
}

static bool is_unneeded(const Instruction *instruction)
{
    bool may_be = instruction->op == OP_JUMP || instruction->op == OP_LOAD_NIL ||
                  instruction->op == OP_LOAD_INT || instruction->op == OP_LOAD_FLOAT;
    return may_be && instruction->b == UNNEEDED;
}

static int32_t distance(const Emitter *e, uint32_t from, Label to)
{
    return (int32_t)e->places.items[place_of(e, to)] - (int32_t)e->places.items[from];
}

static void resolve_labels(const Emitter *e, uint32_t place, Instruction *instruction)
{
    if (has_jump(instruction)) {
        instruction->jump = distance(e, place, instruction->jump);
    } else if (is_switch(instruction)) {
        SwitchTable *table = (SwitchTable *)instruction->table;
        table->otherwise = distance(e, place, table->otherwise);
        for (uint32_t i = 0; i < table->count; i++) {
            table->cases[i].jump = distance(e, place, table->cases[i].jump);
        }
    }
}

void emit_finish(Compilation *c, Function *function)
{
    Emitter *e = &c->emitter;
    if (c->stopped) {
        return;
    }
    uint32_t size = 0;
    e->places.count = 0;
    for (uint32_t place = 0; place < e->code.count; place++) {
        const Instruction *instruction = &e->code.items[place];
        if (has_jump(instruction) && instruction->op != OP_CATCH) {
            shorten_jump(e, place);
        }
        *VECTOR_ADD(e->places) = size;
        size += !is_unneeded(instruction);
    }

    function->code = arena_alloc(&c->program->arena, size * sizeof *function->code);
    function->lines = arena_alloc(&c->program->arena, size * sizeof *function->lines);
    function->code_size = size;
    function->register_count = (uint16_t)(e->register_count > 0 ? e->register_count : 1);
    for (uint32_t place = 0; place < e->code.count; place++) {
        Instruction instruction = e->code.items[place];
        if (!is_unneeded(&instruction)) {
            resolve_labels(e, place, &instruction);
            function->code[e->places.items[place]] = instruction;
            function->lines[e->places.items[place]] = e->lines.items[place];
        }
    }
}

void emit_prototype(Compilation *c, Function *function, int line)
{
    Arena *arena = &c->program->arena;
    function->code = arena_copy(arena, &(Instruction){.op = OP_UNDEFINED}, sizeof(Instruction));
    function->lines = arena_copy(arena, &(uint32_t){(uint32_t)line}, sizeof(uint32_t));
    function->code_size = 1;
    function->register_count = function->parameter_count > 0 ? function->parameter_count : 1;
}
