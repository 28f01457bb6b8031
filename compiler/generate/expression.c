/* Generates expressions: the four purposes, and the kinds that have no file of their own. */
#include "compiler/generate/generate.h"

enum {
    LITERAL_CHUNK = 32, /* elements of an array or mapping that wait in registers at once */
    RANGE_FROM = 1,
    RANGE_TO = 2,
};

bool node_is_small(const Node *node)
{
    return node->kind == NODE_INT && node->integer > INT32_MIN && node->integer < INT32_MAX;
}

void generate_check(Compilation *c, int line, Register value, Type type)
{
    if (type.stars == 0 && type.class_name) {
        EMIT(c, line, CHECK_CLASS, .a = value, .string = type.class_name);
    } else if (!type_is(type, TYPE_MIXED)) {
        emit_check(c, line, value, (uint8_t)~type_tags(type));
    }
}

static bool is_temporary(const Compilation *c, Register slot)
{
    return slot >= c->emitter.first_temporary;
}

Register generate_pushed(Compilation *c, const Node *node)
{
    Register value = temporary(c);
    generate_into(c, node, value);
    return value;
}

/* Returns the last operand, which has not been generated. */
static const Node *generate_comma_effects(Compilation *c, const Node *comma)
{
    const Node *item = comma->list.first;
    for (; item->next; item = item->next) {
        generate_effect(c, item);
    }
    return item;
}

Register generate_operand(Compilation *c, const Node *node)
{
    switch (node->kind) {
    case NODE_LOCAL:
        emit_note_read(c, node->local->slot);
        return node->local->slot;
    case NODE_OLD_VALUE:
        return node->saved;
    case NODE_NARROW: {
        Register value = generate_operand(c, node->left);
        if (node->checked) {
            generate_check(c, node->line, value, node->type);
        }
        return value;
    }
    case NODE_COMMA:
        return generate_operand(c, generate_comma_effects(c, node));
    case NODE_ASSIGN:
    case NODE_POSTFIX:
    case NODE_UNPACK:
        return generate_assignment(c, node, true);
    case NODE_SSCANF:
        return generate_sscanf(c, node);
    default:
        return generate_pushed(c, node);
    }
}

Register generate_kept(Compilation *c, const Node *node, uint64_t later)
{
    Register value = generate_operand(c, node);
    if (is_temporary(c, value) || !(later & register_bit(value))) {
        return value;
    }
    Register copy = temporary(c);
    emit_move(c, node->line, copy, value);
    return copy;
}

/* A chain of ?: in which `to` is NULL generates the branches for their effects. */
static void generate_choice(Compilation *c, const Node *node, const Register *to)
{
    Label end = label_new(c);
    for (;; node = node->third) {
        bool is_last = node->kind != NODE_CHOICE;
        Label otherwise = label_new(c);
        if (!is_last) {
            generate_branch(c, node->left, false, otherwise);
        }
        if (to) {
            generate_into(c, is_last ? node : node->right, *to);
        } else {
            generate_effect(c, is_last ? node : node->right);
        }
        if (is_last) {
            break;
        }
        EMIT(c, node->line, JUMP, .jump = end);
        label_bind(c, otherwise);
    }
    label_bind(c, end);
}

void generate_effect(Compilation *c, const Node *node)
{
    int top = c->emitter.top;
    switch (node->kind) {
    case NODE_NIL:
    case NODE_INT:
    case NODE_FLOAT:
    case NODE_STRING:
    case NODE_LOCAL:
        break;
    case NODE_ASSIGN:
    case NODE_POSTFIX:
    case NODE_UNPACK:
        generate_assignment(c, node, false);
        break;
    case NODE_COMMA:
        generate_effect(c, generate_comma_effects(c, node));
        break;
    case NODE_CHOICE:
        generate_choice(c, node, NULL);
        break;
    case NODE_AND:
    case NODE_OR: {
        Label end = label_new(c);
        generate_branch(c, node, node->kind == NODE_OR, end);
        label_bind(c, end);
        break;
    }
    default:
        generate_operand(c, node);
    }
    c->emitter.top = top;
}

static void generate_index(Compilation *c, const Node *node, Register to)
{
    if (generate_field(c, node, to)) {
        return;
    }
    Register container = generate_kept(c, node->left, node->right->writes);
    if (node_is_small(node->right)) {
        EMIT(c, node->line, INDEX_K, .a = to, .b = container, .k = (int32_t)node->right->integer);
    } else {
        Register index = generate_operand(c, node->right);
        EMIT(c, node->line, INDEX, .a = to, .b = container, .d = index);
    }
}

static void generate_range(Compilation *c, const Node *node, Register to)
{
    const Node *from = node->right;
    const Node *last = node->third;
    bool in_place =
        node->left->kind == NODE_LOCAL && node->left->local->slot == to && !node->writes;
    Instruction range = {.op = OP_RANGE, .k = (from ? RANGE_FROM : 0) | (last ? RANGE_TO : 0)};
    range.a = in_place ? generate_operand(c, node->left) : generate_pushed(c, node->left);
    range.b = from ? generate_kept(c, from, last ? last->writes : 0) : range.a;
    range.c = last ? generate_operand(c, last) : range.a;
    emit(c, node->line, range);
    emit_move(c, node->line, to, range.a);
}

/* Pushes the next elements of a literal, and returns how many. */
static uint16_t generate_chunk(Compilation *c, const Node **element)
{
    uint16_t count = 0;
    for (; *element && count < LITERAL_CHUNK; *element = (*element)->next, count++) {
        generate_pushed(c, *element);
    }
    return count;
}

static void generate_array(Compilation *c, const Node *node, Register to)
{
    const Node *element = node->list.first;
    int32_t size = (int32_t)node->list.count;
    if (size <= 1) {
        Register only = element ? generate_operand(c, element) : to;
        EMIT(c, node->line, NEW_ARRAY, .a = to, .b = only, .c = (uint16_t)size, .k = size);
        return;
    }
    Register base = (Register)c->emitter.top;
    Register array = size <= LITERAL_CHUNK ? to : base;
    uint16_t count = generate_chunk(c, &element);
    EMIT(c, node->line, NEW_ARRAY, .a = array, .b = base, .c = count, .k = size);
    for (int32_t done = count; element; done += count) {
        c->emitter.top = base + 1;
        count = generate_chunk(c, &element);
        EMIT(c, node->line, FILL_ARRAY, .a = array, .b = base + 1, .c = count, .k = done);
    }
    emit_move(c, node->line, to, array);
}

static void generate_mapping(Compilation *c, const Node *node, Register to)
{
    const Node *element = node->list.first;
    Register mapping = element ? temporary(c) : to;
    EMIT(c, node->line, NEW_MAPPING, .a = mapping, .k = (int32_t)(node->list.count / 2));
    while (element) {
        c->emitter.top = mapping + 1;
        uint16_t count = generate_chunk(c, &element);
        EMIT(c, node->line, FILL_MAPPING, .a = mapping, .b = mapping + 1, .c = count / 2);
    }
    emit_move(c, node->line, to, mapping);
}

static void generate_catch(Compilation *c, const Node *node, Register to)
{
    Label end = label_new(c);
    Register error = temporary(c);
    EMIT(c, node->position.line, CATCH, .a = error, .jump = end);
    c->emitter.catches++;
    generate_effect(c, node->left);
    c->emitter.catches--;
    EMIT(c, node->line, LEAVE);
    EMIT(c, node->line, LOAD_NIL, .a = error);
    label_bind(c, end);
    emit_move(c, node->line, to, error);
}

static void generate_cast(Compilation *c, const Node *node, Register to)
{
    static const Tag tags[] = {
        [TYPE_INT] = TAG_INT, [TYPE_FLOAT] = TAG_FLOAT, [TYPE_STRING] = TAG_STRING};
    Register operand = generate_operand(c, node->left);
    EMIT(c, node->line, CAST, .a = to, .b = operand, .k = tags[node->type.base]);
}

static void generate_unchecked(Compilation *c, const Node *node, Register to)
{
    int line = node->line;
    switch (node->kind) {
    case NODE_NIL:
        EMIT(c, line, LOAD_NIL, .a = to);
        break;
    case NODE_INT:
        EMIT(c, line, LOAD_INT, .a = to, .integer = node->integer);
        break;
    case NODE_FLOAT:
        EMIT(c, line, LOAD_FLOAT, .a = to, .real = node->real);
        break;
    case NODE_STRING:
        EMIT(c, line, LOAD_STRING, .a = to,
             .string = program_string(c->program, node->text->bytes, node->text->length));
        break;
    case NODE_GLOBAL:
        EMIT(c, line, GET_GLOBAL, .a = to, .b = (uint16_t)node->global->part,
             .k = (int32_t)node->global->index);
        break;
    case NODE_INDEX:
        generate_index(c, node, to);
        break;
    case NODE_RANGE:
        generate_range(c, node, to);
        break;
    case NODE_ARRAY:
        generate_array(c, node, to);
        break;
    case NODE_MAPPING:
        generate_mapping(c, node, to);
        break;
    case NODE_NARROW:
        generate_into(c, node->left, to);
        break;
    case NODE_CAST:
        generate_cast(c, node, to);
        break;
    case NODE_INSTANCE_OF:
        EMIT(c, line, INSTANCE_OF, .a = to, .b = generate_operand(c, node->left),
             .string = node->name);
        break;
    case NODE_UNARY:
        generate_unary(c, node, to);
        break;
    case NODE_BINARY:
        generate_binary(c, node, to);
        break;
    case NODE_COMPARE:
    case NODE_EQUAL:
    case NODE_NOT:
    case NODE_AND:
    case NODE_OR:
        generate_truth(c, node, to);
        break;
    case NODE_COMMA:
        generate_into(c, generate_comma_effects(c, node), to);
        break;
    case NODE_CHOICE:
        generate_choice(c, node, &to);
        break;
    case NODE_CALL:
    case NODE_KFUN:
    case NODE_SEND:
        generate_call(c, node, to);
        break;
    case NODE_CATCH:
        generate_catch(c, node, to);
        break;
    default:
        emit_move(c, line, to, generate_operand(c, node));
    }
}

/*
 * Whether a value may be put there before it is checked. If the check fails, a catch in this
 * function could see it in a local, and call_trace() in a parameter.
 */
static bool may_hold_unchecked(const Compilation *c, Register slot)
{
    return is_temporary(c, slot) ||
           (c->emitter.catches == 0 && slot >= c->body.function->parameter_count);
}

void generate_into(Compilation *c, const Node *node, Register to)
{
    Emitter *e = &c->emitter;
    int top = e->top;
    if (is_temporary(c, to) && to == top - 1) {
        e->top = to; /* it holds nothing yet, so the first operand or argument can have it */
    }
    if (!node->checked) {
        generate_unchecked(c, node, to);
    } else if (may_hold_unchecked(c, to)) {
        generate_unchecked(c, node, to);
        generate_check(c, node->line, to, node->type);
    } else {
        emit_move(c, node->line, to, generate_operand(c, node));
    }
    e->top = top;
}
