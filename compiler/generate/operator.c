/* Generates operators, as values and as branches, with typed instructions where types allow. */
#include "compiler/check/fold.h"
#include "compiler/generate/generate.h"

enum {
    INT_BITS = 64
};

static bool are_both(Type left, Type right, int base)
{
    return type_is(left, base) && type_is(right, base);
}

void generate_unary(Compilation *c, const Node *node, Register to)
{
    Operator operation = node->operation;
    bool steps = operation == OPERATOR_INCREMENT || operation == OPERATOR_DECREMENT;
    int step = operation == OPERATOR_INCREMENT ? 1 : -1;
    Register operand = generate_operand(c, node->left);
    if (type_is(node->type, TYPE_INT)) {
        Opcode opcode = operation == OPERATOR_NEGATE ? OP_NEGATE_INT : OP_COMPLEMENT_INT;
        emit(c, node->line,
             (Instruction){
                 .op = steps ? OP_ADD_K : opcode, .a = to, .b = operand, .k = steps ? step : 0});
    } else if (type_is(node->type, TYPE_FLOAT)) {
        Register constant = temporary(c);
        EMIT(c, node->line, LOAD_FLOAT, .a = constant, .real = steps ? step : 0);
        emit(c, node->line,
             (Instruction){.op = steps ? OP_ADD_FLOAT : OP_SUBTRACT_FLOAT,
                           .a = to,
                           .b = constant,
                           .c = operand});
    } else {
        EMIT(c, node->line, UNARY, .a = to, .b = operand, .k = operation);
    }
}

/* The _K instruction for an int operation with this right operand. False if there is none. */
static bool constant_form(Operator operation, const Node *right, Instruction *instruction)
{
    if (!node_is_small(right)) {
        return false;
    }
    int32_t k = (int32_t)right->integer;
    instruction->k = operation == OPERATOR_SUBTRACT ? -k : k;
    switch (operation) {
    case OPERATOR_ADD:
    case OPERATOR_SUBTRACT:
        instruction->op = OP_ADD_K;
        return true;
    case OPERATOR_MULTIPLY:
        instruction->op = OP_MULTIPLY_K;
        return true;
    case OPERATOR_AND:
        instruction->op = OP_AND_K;
        return true;
    case OPERATOR_DIVIDE:
    case OPERATOR_MODULO:
        instruction->op = operation == OPERATOR_DIVIDE ? OP_DIVIDE_K : OP_MODULO_K;
        return k > 0;
    case OPERATOR_SHIFT_LEFT:
    case OPERATOR_SHIFT_RIGHT:
        instruction->op = operation == OPERATOR_SHIFT_LEFT ? OP_SHIFT_LEFT_K : OP_SHIFT_RIGHT_K;
        return k >= 0 && k < INT_BITS;
    default:
        return false;
    }
}

static Instruction register_form(const Node *node)
{
    static const Opcode on_ints[] = {
        OP_ADD_INT, OP_SUBTRACT_INT, OP_MULTIPLY_INT, OP_DIVIDE_INT,     OP_MODULO_INT,
        OP_AND_INT, OP_OR_INT,       OP_XOR_INT,      OP_SHIFT_LEFT_INT, OP_SHIFT_RIGHT_INT};
    static const Opcode on_floats[] = {OP_ADD_FLOAT, OP_SUBTRACT_FLOAT, OP_MULTIPLY_FLOAT,
                                       OP_DIVIDE_FLOAT};
    Operator operation = node->operation;
    if (are_both(node->left->type, node->right->type, TYPE_INT)) {
        return (Instruction){.op = on_ints[operation]};
    }
    if (are_both(node->left->type, node->right->type, TYPE_FLOAT) && operation <= OPERATOR_DIVIDE) {
        return (Instruction){.op = on_floats[operation]};
    }
    return operation == OPERATOR_ADD ? (Instruction){.op = OP_ADD}
                                     : (Instruction){.op = OP_BINARY, .k = operation};
}

/* Whether it is `constant op int`, which is cheaper the other way round. */
static bool commutes(const Node *node)
{
    Operator operation = node->operation;
    return node_is_small(node->left) && type_is(node->right->type, TYPE_INT) &&
           (operation == OPERATOR_ADD || operation == OPERATOR_MULTIPLY ||
            operation == OPERATOR_AND);
}

/* The instruction that combines `left`, which has been generated, with `right`. */
static Instruction combine(Compilation *c, const Node *node, Register left, const Node *right)
{
    Instruction instruction = {0};
    if (node->operation == OPERATOR_ADD && right->kind == NODE_ARRAY && right->list.count == 1) {
        instruction.op = OP_APPEND;
        instruction.c = generate_operand(c, right->list.first);
    } else if (!are_both(node->left->type, node->right->type, TYPE_INT) ||
               !constant_form(node->operation, right, &instruction)) {
        instruction = register_form(node);
        instruction.c = generate_operand(c, right);
    }
    instruction.b = left;
    return instruction;
}

void generate_binary(Compilation *c, const Node *node, Register to)
{
    Node *step = (Node *)node;
    for (; step->left->kind == NODE_BINARY; step = step->left) {
        step->left->user = step;
    }
    int top = c->emitter.top;
    const Node *first = commutes(step) ? step->right : step->left;
    const Node *right = commutes(step) ? step->left : step->right;
    Register left = generate_kept(c, first, right->writes);
    for (;;) {
        Instruction instruction = combine(c, step, left, right);
        c->emitter.top = top;
        left = instruction.a = step == node ? to : temporary(c);
        emit(c, step->line, instruction);
        if (step == node) {
            return;
        }
        step = step->user;
        right = step->right;
    }
}

/* An instruction with the node's two operands in `b` and `c`. */
static Instruction with_operands(Compilation *c, Opcode opcode, const Node *node)
{
    Instruction instruction = {.op = opcode};
    instruction.b = generate_kept(c, node->left, node->right->writes);
    instruction.c = generate_operand(c, node->right);
    return instruction;
}

void generate_truth(Compilation *c, const Node *node, Register to)
{
    Instruction instruction = {.op = OP_NOT};
    if (node->kind == NODE_NOT) {
        instruction.b = generate_operand(c, node->left);
    } else if (node->kind == NODE_EQUAL) {
        instruction = with_operands(c, OP_EQUAL, node);
    } else if (node->kind == NODE_COMPARE &&
               !are_both(node->left->type, node->right->type, TYPE_INT)) {
        instruction = with_operands(c, OP_BINARY, node);
        instruction.k = node->operation;
    } else {
        Label no = label_new(c);
        Label end = label_new(c);
        generate_branch(c, node, false, no);
        EMIT(c, node->line, LOAD_INT, .a = to, .integer = 1);
        EMIT(c, node->line, JUMP, .jump = end);
        label_bind(c, no);
        EMIT(c, node->line, LOAD_INT, .a = to, .integer = 0);
        label_bind(c, end);
        return;
    }
    instruction.a = to;
    emit(c, node->line, instruction);
}

/* A jump that compares two registers; they are swapped after they have been evaluated. */
static Instruction jump_on_pair(Compilation *c, Opcode opcode, const Node *node, bool swapped)
{
    Instruction operands = with_operands(c, opcode, node);
    return (Instruction){.op = opcode,
                         .a = swapped ? operands.c : operands.b,
                         .b = swapped ? operands.b : operands.c};
}

static Instruction jump_on_equal(Compilation *c, const Node *node, bool sense)
{
    bool on_ints = are_both(node->left->type, node->right->type, TYPE_INT);
    const Node *constant = node_is_constant(node->left) ? node->left : node->right;
    const Node *other = constant == node->left ? node->right : node->left;
    if (on_ints && node_is_small(constant)) {
        return (Instruction){.op = sense ? OP_IF_EQUAL_K : OP_IF_UNEQUAL_K,
                             .a = generate_operand(c, other),
                             .k = (int32_t)constant->integer};
    }
    if (node_is_nil(c, constant)) {
        return (Instruction){.op = sense ? OP_IF_NIL : OP_IF_NOT_NIL,
                             .a = generate_operand(c, other)};
    }
    if (on_ints) {
        return jump_on_pair(c, sense ? OP_IF_EQUAL_INT : OP_IF_UNEQUAL_INT, node, false);
    }
    return jump_on_pair(c, sense ? OP_IF_EQUAL : OP_IF_UNEQUAL, node, false);
}

static Instruction jump_on_order(Compilation *c, const Node *node, bool sense)
{
    /* The comparison as `low < high` or `low <= high`. */
    bool swapped = node->operation >= OPERATOR_GREATER;
    bool strict = node->operation == OPERATOR_LESS || node->operation == OPERATOR_GREATER;
    if (type_is(node->left->type, TYPE_FLOAT)) {
        Instruction jump =
            jump_on_pair(c, strict ? OP_IF_LESS_FLOAT : OP_IF_AT_MOST_FLOAT, node, swapped);
        jump.c = sense;
        return jump;
    }
    if (!sense) {
        swapped = !swapped;
        strict = !strict;
    }
    const Node *low = swapped ? node->right : node->left;
    const Node *high = swapped ? node->left : node->right;
    if (node_is_small(high)) {
        return (Instruction){.op = OP_IF_LESS_K,
                             .a = generate_operand(c, low),
                             .k = (int32_t)high->integer + !strict};
    }
    if (node_is_small(low)) {
        return (Instruction){.op = OP_IF_AT_LEAST_K,
                             .a = generate_operand(c, high),
                             .k = (int32_t)low->integer + strict};
    }
    return jump_on_pair(c, strict ? OP_IF_LESS_INT : OP_IF_AT_MOST_INT, node, swapped);
}

static Instruction jump_on(Compilation *c, const Node *node, bool sense)
{
    if (node->kind == NODE_EQUAL) {
        return jump_on_equal(c, node, sense);
    }
    if (node->kind == NODE_COMPARE && type_is_number(node->left->type) &&
        type_equal(node->left->type, node->right->type)) {
        return jump_on_order(c, node, sense);
    }
    Opcode on_int = sense ? OP_IF_UNEQUAL_K : OP_IF_EQUAL_K;
    Opcode on_any = sense ? OP_IF_TRUE : OP_IF_FALSE;
    return (Instruction){.op = type_is(node->type, TYPE_INT) ? on_int : on_any,
                         .a = generate_operand(c, node)};
}

static void branch_on_run(Compilation *c, const Node *run, bool sense, Label target)
{
    bool decisive = run->kind == NODE_OR; /* the truth that ends the run early */
    Label end = label_new(c);
    const Node *item = run->list.first;
    for (; item->next; item = item->next) {
        generate_branch(c, item, decisive, decisive == sense ? target : end);
    }
    generate_branch(c, item, sense, target);
    label_bind(c, end);
}

void generate_branch(Compilation *c, const Node *node, bool sense, Label target)
{
    for (; node->kind == NODE_NOT; node = node->left) {
        sense = !sense;
    }
    if (node_is_constant(node)) {
        if (constant_truth(node) == sense) {
            EMIT(c, node->line, JUMP, .jump = target);
        }
    } else if (node->kind == NODE_AND || node->kind == NODE_OR) {
        branch_on_run(c, node, sense, target);
    } else {
        int top = c->emitter.top;
        Instruction jump = jump_on(c, node, sense);
        jump.jump = target;
        emit(c, node->line, jump);
        c->emitter.top = top;
    }
}
