/*
 * Generates statements. A loop's test is generated twice, before it and at its bottom, so that an
 * iteration takes one jump.
 */
#include "compiler/generate/generate.h"

static void generate_statement(Compilation *c, const Node *node);

static Label label_of(Compilation *c, JumpTarget *target)
{
    if (target->label == 0) {
        target->label = label_new(c);
    }
    return target->label;
}

static void leave_scopes(Compilation *c, int line, int count)
{
    for (int i = 0; i < count; i++) {
        EMIT(c, line, LEAVE);
    }
}

static void generate_block(Compilation *c, const Node *node)
{
    for (const Local *local = node->scope ? node->scope->locals : NULL; local;
         local = local->next) {
        if (local->is_preset) {
            emit_note_write(c, local->slot);
        } else {
            emit_first_value(c, local->position.line, local->slot, local->declared);
        }
    }
    for (const Node *statement = node->list.first; statement; statement = statement->next) {
        generate_statement(c, statement);
    }
}

/* Where the statement goes, if a single jump is all there is to it. */
static JumpTarget *plain_jump(const Compilation *c, const Node *node)
{
    while (node && node->kind == NODE_BLOCK && node->list.count == 1) {
        node = node->list.first;
    }
    bool is_plain = node && node->kind == NODE_JUMP && node->target->guards == c->emitter.guards;
    return is_plain ? node->target : NULL;
}

static void generate_if(Compilation *c, const Node *node)
{
    Label end = label_new(c);
    for (; node && node->kind == NODE_IF; node = node->third) {
        c->emitter.position = node->position;
        JumpTarget *target = plain_jump(c, node->right);
        if (target) {
            generate_branch(c, node->left, true, label_of(c, target));
            continue;
        }
        Label otherwise = label_new(c);
        generate_branch(c, node->left, false, otherwise);
        generate_statement(c, node->right);
        if (node->third) {
            EMIT(c, node->position.line, JUMP, .jump = end);
        }
        label_bind(c, otherwise);
    }
    generate_statement(c, node);
    label_bind(c, end);
}

static void generate_loop(Compilation *c, const Node *node)
{
    const Node *condition = node->left;
    Label head = label_new(c);
    Label end = label_of(c, node->scope->break_to);
    uint64_t private_locals = private_begin(c, node);
    if (node->kind == NODE_WHILE && condition) {
        generate_branch(c, condition, false, end);
    }
    label_bind_head(c, head);
    generate_statement(c, node->right);
    label_bind(c, label_of(c, node->scope->continue_to));
    generate_statement(c, node->third);
    if (condition) {
        generate_branch(c, condition, true, head);
    } else {
        EMIT(c, node->position.line, JUMP, .jump = head);
    }
    label_bind(c, end);
    private_end(c, private_locals);
}

/* Until the function is finished, its jumps are labels. */
static SwitchTable *switch_table(Compilation *c, const Switch *selection)
{
    SwitchTable *table =
        arena_alloc(&c->program->arena, sizeof *table + selection->count * sizeof(SwitchCase));
    table->count = (uint32_t)selection->count;
    table->otherwise =
        label_of(c, selection->otherwise ? selection->otherwise : selection->scope->break_to);
    label_use(c, table->otherwise);
    for (size_t i = 0; i < selection->count; i++) {
        Case *label = selection->cases[i];
        SwitchCase *entry = &table->cases[i];
        if (!selection->on_strings) {
            entry->low = label->low->integer;
            entry->high = label->high->integer;
        } else if (label->low->kind == NODE_STRING) {
            entry->string =
                program_string(c->program, label->low->text->bytes, label->low->text->length);
        }
        entry->jump = label_of(c, &label->target);
        label_use(c, entry->jump);
    }
    return table;
}

static void generate_switch(Compilation *c, const Node *node)
{
    const Switch *selection = node->scope->selection;
    int top = c->emitter.top;
    int line = node->left->line;
    Register subject = generate_operand(c, node->left);
    for (const Scope *block = selection->entered; block; block = block->next_entered) {
        for (const Local *local = block->locals; local; local = local->next) {
            emit_default(c, line, local->slot, local->declared);
            emit_note_write(c, local->slot);
        }
    }
    emit(c, line,
         (Instruction){.op = selection->on_strings ? OP_SWITCH_STRING : OP_SWITCH_INT,
                       .a = subject,
                       .table = switch_table(c, selection)});
    c->emitter.top = top;
    generate_statement(c, node->right);
    label_bind(c, label_of(c, node->scope->break_to));
}

static void generate_labelled(Compilation *c, const Node *node)
{
    for (; node && node->kind == NODE_LABEL; node = node->left) {
        label_bind_head(c, label_of(c, node->target));
    }
    generate_statement(c, node);
}

/* `value` is NULL for the result that a function has by default. */
static void return_value(Compilation *c, int line, const Node *value, bool checked)
{
    const Function *function = c->body.function;
    int top = c->emitter.top;
    Instruction instruction = {.op = OP_RETURN};
    if (value && (value->kind != NODE_NIL || type_is_number(function->result))) {
        instruction.a = generate_operand(c, value);
        if (checked && !type_equal(value->type, function->result)) {
            generate_check(c, line, instruction.a, function->result);
        }
    } else if (type_is_number(function->result)) {
        instruction.a = temporary(c);
        emit_default(c, line, instruction.a, function->result);
    } else {
        instruction.op = OP_RETURN_NIL;
    }
    leave_scopes(c, line, c->emitter.guards + ((function->modifiers & MODIFIER_ATOMIC) != 0));
    emit(c, line, instruction);
    c->emitter.top = top;
}

/* Each branch of a ?: returns by itself, and is checked only if its own type calls for that. */
static void generate_return(Compilation *c, int line, const Node *value, bool checked)
{
    if (value && value->kind == NODE_NARROW && value->checked && value->left->kind == NODE_CHOICE &&
        type_equal(value->type, c->body.function->result)) {
        value = value->left;
        checked = true;
    }
    for (; value && value->kind == NODE_CHOICE; value = value->third) {
        Label otherwise = label_new(c);
        generate_branch(c, value->left, false, otherwise);
        generate_return(c, line, value->right, checked);
        label_bind(c, otherwise);
    }
    return_value(c, line, value, checked);
}

static void generate_guarded(Compilation *c, const Node *body)
{
    c->emitter.guards++;
    generate_statement(c, body);
    c->emitter.guards--;
    EMIT(c, body->line, LEAVE);
}

static void generate_try(Compilation *c, const Node *node)
{
    Emitter *e = &c->emitter;
    Label handler = label_new(c);
    Label end = label_new(c);
    int top = e->top;
    Register error = node->local ? node->local->slot : temporary(c);
    e->top = top;
    EMIT(c, node->position.line, CATCH, .a = error, .jump = handler);
    e->catches++;
    generate_guarded(c, node->left);
    e->catches--;
    if (node->right) {
        EMIT(c, node->position.line, JUMP, .jump = end);
    }
    label_bind(c, handler);
    generate_statement(c, node->right);
    label_bind(c, end);
}

static void generate_rlimits(Compilation *c, const Node *node)
{
    int top = c->emitter.top;
    Register depth = generate_kept(c, node->left, node->right->writes);
    Register ticks = generate_operand(c, node->right);
    EMIT(c, node->line, RLIMITS, .a = depth, .b = ticks, .k = !node->trusted);
    c->emitter.top = top;
    generate_guarded(c, node->third);
}

static void generate_statement(Compilation *c, const Node *node)
{
    if (node == NULL) {
        return;
    }
    c->emitter.position = node->position;
    switch (node->kind) {
    case NODE_BLOCK:
        generate_block(c, node);
        break;
    case NODE_IF:
        generate_if(c, node);
        break;
    case NODE_WHILE:
    case NODE_DO:
        generate_loop(c, node);
        break;
    case NODE_SWITCH:
        generate_switch(c, node);
        break;
    case NODE_LABEL:
        generate_labelled(c, node);
        break;
    case NODE_JUMP:
        leave_scopes(c, node->line, c->emitter.guards - node->target->guards);
        EMIT(c, node->line, JUMP, .jump = label_of(c, node->target));
        break;
    case NODE_RETURN:
        generate_return(c, node->line, node->left, false);
        break;
    case NODE_TRY:
        generate_try(c, node);
        break;
    case NODE_RLIMITS:
        generate_rlimits(c, node);
        break;
    default:
        generate_expression_statement(c, node);
    }
}

void generate_function(Compilation *c, const Node *body)
{
    Function *function = c->body.function;
    emit_start(c, c->body.local_registers);
    c->emitter.position = body->position;
    if (function->modifiers & MODIFIER_ATOMIC) {
        EMIT(c, body->position.line, ATOMIC);
    }
    generate_statement(c, body);
    return_value(c, body->line, NULL, false);
    emit_finish(c, function);
}
