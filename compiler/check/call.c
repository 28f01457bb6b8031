/*
 * Checks calls. A name means this program's function, else an inherited one, else a kfun.
 *
 * A call that an heir can redirect may reach a function of any signature, so its result is
 * checked. The callee checks its arguments in any case.
 */
#include "compiler/check/declare.h"
#include "compiler/check/expression.h"
#include "compiler/diagnostics.h"
#include "compiler/inherit.h"

enum {
    LONGEST_INTERNED_NAME = 255, /* a longer constant given to call_other() is not kept for ever */
    SSCANF_INPUTS = 2,
};

/* What functions and kfuns have in common. */
typedef struct Signature {
    const char *name;
    const Type *parameters;
    size_t count;
    size_t required;
    bool collects;
} Signature;

static void report_count(Compilation *c, SourcePosition at, Signature signature, size_t given)
{
    size_t least = signature.required;
    const char *wanted = format_text(c, "%zu %s %zu arguments", least,
                                     least + 1 == signature.count ? "or" : "to", signature.count);
    if (signature.collects || least == signature.count) {
        wanted = format_text(c, "%s%zu argument%s", signature.collects ? "at least " : "", least,
                             least == 1 ? "" : "s");
    }
    compile_error(c, at, "%s() takes %s, but gets %zu", signature.name, wanted, given);
}

static void check_spread(Compilation *c, Signature signature, size_t index, const Node *array)
{
    if (array->type.stars == 0 && array->type.base != TYPE_MIXED && !node_is_error(array)) {
        compile_error(c, array->position, "... needs an array, but follows %s",
                      type_text(c, array->type));
        return;
    }
    size_t first = signature.collects && index >= signature.count ? signature.count - 1 : index;
    for (size_t i = first; i < signature.count; i++) {
        if (!type_match(type_element(array->type), signature.parameters[i], NULL)) {
            compile_error(
                c, array->position, "spreading %s gives %s() %s as argument %zu, expected %s",
                type_text(c, array->type), signature.name, type_text(c, type_element(array->type)),
                i + 1, type_text(c, signature.parameters[i]));
            return;
        }
    }
}

static void check_arguments(Compilation *c, SourcePosition at, Signature signature,
                            Arguments arguments)
{
    size_t given = arguments.list.count;
    bool spreads_all = arguments.spreads && given == 1; /* which suits even no parameters */
    if ((given > signature.count && !signature.collects && !spreads_all) ||
        (given < signature.required && !arguments.spreads)) {
        report_count(c, at, signature, given);
        return;
    }
    size_t index = 0;
    for (Node *argument = arguments.list.first; argument; argument = argument->next, index++) {
        if (check_value(c, argument) != argument) {
            continue;
        }
        if (arguments.spreads && argument->next == NULL) {
            check_spread(c, signature, index, argument);
            return;
        }
        Type type = signature.parameters[index < signature.count ? index : signature.count - 1];
        if (!value_suits(c, argument, type)) {
            compile_error(c, argument->position, "argument %zu of %s() is %s, expected %s%s",
                          index + 1, signature.name, type_text(c, argument->type),
                          type_text(c, type), mismatch_hint(argument, type));
        }
    }
}

static Node *call_node(Compilation *c, SourcePosition at, NodeKind kind, Type result,
                       Arguments arguments)
{
    for (Node *argument = arguments.list.first; argument; argument = argument->next) {
        if (kind != NODE_SSCANF) {
            check_untyped_use(c, argument);
        }
    }
    Node *node =
        node_of_list(c, kind, c->body.unchecked ? type_of(TYPE_MIXED) : result, at, arguments.list);
    node->spreads = arguments.spreads;
    node->line = arguments.line;
    return node;
}

static Node *call_sscanf(Compilation *c, SourcePosition at, const Kfun *kfun, Arguments arguments)
{
    static const Type parameters[] = {{.base = TYPE_MIXED}};
    check_arguments(c, at, (Signature){"sscanf", parameters, 1, SSCANF_INPUTS, true}, arguments);
    Node *node = call_node(c, at, NODE_SSCANF, type_of(TYPE_INT), arguments);
    node->kfun = kfun;
    size_t index = 0;
    for (Node *argument = node->list.first; argument; argument = argument->next) {
        if (index++ >= SSCANF_INPUTS && argument->type.base != TYPE_VOID &&
            (argument->next || !node->spreads)) {
            check_lvalue(c, node, argument, "sscanf()");
        }
    }
    return node;
}

/* Takes a constant function name out of the arguments, so that it is looked up in advance. */
static Node *call_other(Compilation *c, SourcePosition at, Arguments arguments)
{
    Node *node = call_node(c, at, NODE_SEND, type_of(TYPE_MIXED), arguments);
    Node *object = node->list.first;
    Node *name = object ? object->next : NULL;
    if (name && name->kind == NODE_STRING && name->text->length <= LONGEST_INTERNED_NAME &&
        (name->next || !node->spreads)) {
        node->name = string_intern(name->text->bytes, name->text->length);
        object->next = name->next;
        node->list.last = name->next ? node->list.last : object;
        node->list.count--;
    }
    return node;
}

static Node *call_kfun(Compilation *c, SourcePosition at, const Kfun *kfun, Arguments arguments)
{
    if (strcmp(kfun->name, "sscanf") == 0) {
        return call_sscanf(c, at, kfun, arguments);
    }
    check_arguments(c, at,
                    (Signature){kfun->name, kfun->parameters, kfun->parameter_count, kfun->required,
                                kfun->ellipsis},
                    arguments);
    if (strcmp(kfun->name, "call_other") == 0) {
        return call_other(c, at, arguments);
    }
    Node *node = call_node(c, at, NODE_KFUN, kfun->result, arguments);
    node->kfun = kfun;
    return node;
}

/* The operand of a CALL. `number` remembers it for the next one. */
static uint32_t callee_number(Compilation *c, uint32_t *number, Callee callee)
{
    if (*number == 0) {
        *VECTOR_ADD(c->callees) = callee;
        *number = (uint32_t)c->callees.count;
    }
    return *number - 1;
}

static Node *call_function(Compilation *c, SourcePosition at, CallName callee,
                           Declaration *declaration, Arguments arguments)
{
    Name *name = callee.name;
    const Function *function = declaration->function;
    if (!(function->modifiers & MODIFIER_IMPLICIT)) {
        check_arguments(c, at,
                        (Signature){name->text, function->parameters, function->parameter_count,
                                    function->required, function->modifiers & MODIFIER_ELLIPSIS},
                        arguments);
    }
    Node *node = call_node(c, at, NODE_CALL, function->result, arguments);
    if (callee.inherited || !declaration_is_virtual(c, declaration)) {
        node->callee = callee_number(c, &declaration->fixed_call, (Callee){name, declaration});
    } else {
        node->callee = callee_number(c, &name->virtual_call, (Callee){name, NULL});
        node->checked = !type_is(node->type, TYPE_MIXED) && node->type.base != TYPE_VOID;
    }
    return node;
}

static const Kfun *find_kfun(Compilation *c, const Name *name)
{
    const Kfun *kfun = c->host.find_kfun(name->text, name->length);
    return kfun && !kfun->hidden && !recipe_denies_kfun(&c->recipe, name) ? kfun : NULL;
}

static const char *program_of(const Declaration *declaration)
{
    return declaration->function->program->name->text;
}

static Node *call_inherited(Compilation *c, SourcePosition at, CallName callee, Choice choice,
                            Arguments arguments)
{
    const char *name = callee.name->text;
    if (choice.rival) {
        compile_error(c, at, "%s() is inherited from both %s and %s; choose one with label::%s()",
                      name, program_of(choice.rival), program_of(choice.winner), name);
        callee.name->excused = true;
        return node_error(c, at);
    }
    if (callee.inherited && (choice.winner->function->modifiers & MODIFIER_UNDEFINED)) {
        compile_error(c, at, "the inherited %s() is only a prototype in %s", name,
                      program_of(choice.winner));
        return node_error(c, at);
    }
    return call_function(c, at, callee, choice.winner, arguments);
}

static bool is_callable(const Compilation *c, const Declaration *declaration)
{
    return declaration &&
           (c->body.unchecked || !(declaration->function->modifiers & MODIFIER_IMPLICIT));
}

Node *check_call(Compilation *c, SourcePosition at, CallName callee, Arguments arguments)
{
    Name *name = callee.name;
    if (callee.label && !callee.label->labelled) {
        report_unknown_inherit(c, at, callee.label);
        return node_error(c, at);
    }
    if (!callee.inherited && is_callable(c, name->own)) {
        return call_function(c, at, callee, name->own, arguments);
    }
    Choice choice = callee.label ? inherit_choose_under(c, callee.label, name) : name->visible;
    if (is_callable(c, choice.winner)) {
        return call_inherited(c, at, callee, choice, arguments);
    }
    const Kfun *kfun = find_kfun(c, name);
    if (kfun) {
        return call_kfun(c, at, kfun, arguments);
    }
    if (c->body.unchecked && !callee.inherited) {
        return call_function(c, at, callee, declare_implicit(c, at, name), arguments);
    }
    if (callee.label) {
        const Program *program = c->ancestors.items[callee.label->labelled - 1].program;
        compile_error(c, at, "%s, inherited as %s, has no function %s()", program->name->text,
                      callee.label->text, name->text);
    } else if (callee.inherited && name->own) {
        compile_error(c, at, "there is no inherited function or kfun %s()", name->text);
    } else {
        report_unknown_function(c, at, name);
    }
    return node_error(c, at);
}

Node *check_send(Compilation *c, SourcePosition at, Node *object, Name *name, Arguments arguments)
{
    Node *function = node_string(c, at, name->text, name->length);
    arguments.list = list_prepend(object, list_prepend(function, arguments.list));
    arguments.line = c->reader.token.position.line;
    return check_call(c, at, (CallName){.name = NAME_OF(c, "call_other")}, arguments);
}

Node *check_new(Compilation *c, SourcePosition at, Node *path, Arguments arguments)
{
    Name *name = NAME_OF(c, "new_object");
    if (!name->own && !name->visible.winner) {
        compile_error(c, at,
                      "new needs a function new_object(string path, ...), which the auto "
                      "object normally defines");
        return node_error(c, at);
    }
    arguments.list = list_prepend(path, arguments.list);
    arguments.line = c->reader.token.position.line;
    return check_call(c, at, (CallName){.name = name}, arguments);
}
