/* Generates calls. Some kfuns have an instruction of their own, or a cheaper hidden twin. */
#include "compiler/generate/generate.h"

static bool calls_kfun(const Node *node, const char *name)
{
    return node->kind == NODE_KFUN && !node->spreads && strcmp(node->kfun->name, name) == 0;
}

/* Returns the register of the first, which is taken even if there is none. */
static Register push_arguments(Compilation *c, const Node *call)
{
    Register base = temporary(c);
    c->emitter.top -= call->list.first != NULL;
    for (const Node *argument = call->list.first; argument; argument = argument->next) {
        generate_pushed(c, argument);
    }
    return base;
}

/* Calls a hidden kfun with the arguments of `call`, then up to two indices. */
static bool call_twin(Compilation *c, const char *name, const Node *call, const Node *first,
                      const Node *second, Register to)
{
    const Kfun *twin = c->host.find_kfun(name, strlen(name));
    if (twin == NULL) {
        return false;
    }
    Register base = push_arguments(c, call);
    c->emitter.top = base + (int)call->list.count;
    if (first) {
        generate_pushed(c, first);
    }
    if (second) {
        generate_pushed(c, second);
    }
    const Node *last = second ? second : first;
    EMIT(c, (last ? last : call)->line, CALL_KFUN, .a = base,
         .b = (uint16_t)(c->emitter.top - base), .kfun = twin);
    emit_move(c, call->line, to, base);
    return true;
}

bool generate_field(Compilation *c, const Node *index, Register to)
{
    const Node *whole = index->left;
    if (calls_kfun(whole, "status")) {
        return call_twin(c, "status_field", whole, index->right, NULL, to);
    }
    if (calls_kfun(whole, "call_trace")) {
        return call_twin(c, "call_trace_frame", whole, index->right, NULL, to);
    }
    return whole->kind == NODE_INDEX && calls_kfun(whole->left, "call_trace") &&
           call_twin(c, "call_trace_field", whole->left, whole->right, index->right, to);
}

static bool generate_inline(Compilation *c, const Node *node, Register to)
{
    static const struct {
        const char *name;
        Opcode opcode;
    } inlined[] = {{"sizeof", OP_SIZEOF},
                   {"strlen", OP_STRLEN},
                   {"typeof", OP_TYPEOF},
                   {"this_object", OP_THIS_OBJECT}};
    const Node *argument = node->list.first;
    if (calls_kfun(node, "sizeof") && calls_kfun(argument, "call_trace") &&
        call_twin(c, "call_trace_size", argument, NULL, NULL, to)) {
        return true;
    }
    for (size_t i = 0; i < COUNT_OF(inlined); i++) {
        if (calls_kfun(node, inlined[i].name)) {
            Register operand = argument ? generate_operand(c, argument) : 0;
            emit(c, node->line, (Instruction){.op = inlined[i].opcode, .a = to, .b = operand});
            return true;
        }
    }
    return false;
}

void generate_call(Compilation *c, const Node *node, Register to)
{
    if (generate_inline(c, node, to)) {
        return;
    }
    Instruction call = {.a = push_arguments(c, node),
                        .b = (uint16_t)(node->list.count + (node->spreads ? SPREADS : 0))};
    if (node->kind == NODE_CALL) {
        call.op = OP_CALL;
        call.k = (int32_t)node->callee;
    } else if (node->kind == NODE_KFUN) {
        call.op = OP_CALL_KFUN;
        call.kfun = node->kfun;
    } else if (node->name) {
        call.op = OP_CALL_NAMED;
        call.string = node->name;
        call.b--;
    } else {
        call.op = OP_CALL_OTHER;
    }
    emit(c, node->line, call);
    emit_move(c, node->line, to, call.a);
}
