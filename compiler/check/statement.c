/*
 * Checks statements, and keeps the chain of scopes.
 *
 * A goto can leave blocks but never enter one, so it cannot skip the start of a variable or of a
 * catch. One whose label has not come yet waits in its block, and moves outward when that ends.
 */
#include "compiler/check/statement.h"
#include "compiler/check/declare.h"
#include "compiler/check/expression.h"
#include "compiler/check/fold.h"
#include "compiler/diagnostics.h"

typedef struct GotoLabel {
    Name *name;
    SourcePosition position;
    JumpTarget target;
    struct GotoLabel *next;
} GotoLabel;

typedef struct Goto {
    Name *name;
    Node *jump;
    struct Goto *next;
} Goto;

static Node *statement(Compilation *c, NodeKind kind, SourcePosition at, Node *left, Node *right,
                       Node *third)
{
    return node_with(c, kind, type_of(TYPE_VOID), at, left, right, third);
}

Scope *check_scope_open(Compilation *c, SourcePosition at)
{
    Scope *outer = c->body.scope;
    Scope *scope = arena_alloc(&c->tree, sizeof *scope);
    if (outer) {
        scope->outer = outer;
        scope->block = outer->block;
        scope->depth = outer->depth + 1;
        scope->guards = outer->guards;
        scope->break_to = outer->break_to;
        scope->continue_to = outer->continue_to;
        scope->selection = outer->selection;
    }
    if (scope->depth > MAX_NESTING) {
        compile_fatal(c, at, "this code is nested more than %d levels deep", MAX_NESTING);
    }
    scope->first_register = c->body.next_register;
    c->body.scope = scope;
    return scope;
}

/* Returns them in the opposite order. */
static Goto *reverse_gotos(Goto *gotos)
{
    Goto *reversed = NULL;
    while (gotos) {
        Goto *next = gotos->next;
        gotos->next = reversed;
        reversed = gotos;
        gotos = next;
    }
    return reversed;
}

static void resolve_gotos(Compilation *c, Scope *block)
{
    Goto *next = NULL;
    for (Goto *waiting = reverse_gotos(block->gotos); waiting; waiting = next) {
        next = waiting->next;
        Name *name = waiting->name;
        if (name->label) {
            waiting->jump->target = &name->label->target;
        } else if (block->outer) {
            waiting->next = block->outer->block->gotos;
            block->outer->block->gotos = waiting;
        } else if (!name->excused) {
            compile_error(c, waiting->jump->position,
                          "there is no label %s in this block or in one around it", name->text);
        }
    }
}

Scope *check_scope_close(Compilation *c)
{
    Scope *scope = c->body.scope;
    resolve_gotos(c, scope);
    for (const GotoLabel *label = scope->labels; label; label = label->next) {
        label->name->label = NULL;
    }
    for (const Local *local = scope->locals; local; local = local->next) {
        local->name->local = local->hidden;
    }
    /* A switch sets the variables of all the blocks that it enters at once, so they cannot share.
     */
    if (!scope->is_entered) {
        c->body.next_register = scope->first_register;
    }
    c->body.scope = scope->outer;
    return scope;
}

void scope_abandon(Compilation *c, const Scope *scope)
{
    while (c->body.scope != scope) {
        c->body.scope->gotos = NULL;
        check_scope_close(c);
    }
}

void block_open(Compilation *c, SourcePosition at)
{
    Scope *scope = check_scope_open(c, at);
    scope->block = scope;
}

void block_add(Compilation *c, Node *statement)
{
    Scope *block = c->body.scope;
    block->has_statement = true;
    if (statement) {
        block->statements = list_append(block->statements, statement);
    }
    c->unsettled = false;
}

void block_add_declaration(Compilation *c, SourcePosition at)
{
    if (c->body.scope->has_statement && !c->body.damaged) {
        compile_error(c, at, "declarations must come before the statements of their block");
    }
    c->unsettled = false;
}

Node *block_close(Compilation *c, SourcePosition at)
{
    Scope *block = check_scope_close(c);
    Node *node = node_of_list(c, NODE_BLOCK, type_of(TYPE_VOID), at, block->statements);
    node->scope = block;
    return node;
}

Node *check_if(Compilation *c, SourcePosition at, Node *condition, Node *yes, Node *no)
{
    return statement(c, NODE_IF, at, condition, yes, no);
}

Node *check_return(Compilation *c, SourcePosition at, Node *value)
{
    const Function *function = c->body.function;
    const char *name = function->name->text;
    Type result = function->result;
    if (value == NULL) {
        if (result.base != TYPE_VOID && result.base != TYPE_ERROR && !c->body.unchecked) {
            compile_error(c, at, "return needs a value, because %s() returns %s", name,
                          type_text(c, result));
        }
    } else if (result.base == TYPE_VOID) {
        compile_error(c, at, "%s() is void, so it cannot return a value", name);
    } else if (value_suits(c, value = check_value(c, value), result)) {
        value = value_as(c, value, result);
    } else {
        compile_error(c, at, "the result of %s() is %s, expected %s%s", name,
                      type_text(c, value->type), type_text(c, result),
                      mismatch_hint(value, result));
    }
    return statement(c, NODE_RETURN, at, value, NULL, NULL);
}

JumpTarget *jump_target_new(Compilation *c)
{
    JumpTarget *target = arena_alloc(&c->tree, sizeof *target);
    target->guards = c->body.scope->guards;
    return target;
}

void check_loop_open(Compilation *c, SourcePosition at)
{
    Scope *scope = check_scope_open(c, at);
    scope->break_to = jump_target_new(c);
    scope->continue_to = jump_target_new(c);
}

Node *check_loop_close(Compilation *c, SourcePosition at, NodeKind kind, Node *condition,
                       Node *step, Node *body)
{
    Node *node = statement(c, kind, at, condition, body, step);
    node->scope = check_scope_close(c);
    c->body.irregular |= node->scope->is_entered;
    return node;
}

/* Whether `start` sets a local to a constant for which the condition holds, as in most loops. */
static bool starts_true(Compilation *c, const Node *start, const Node *condition)
{
    if (start->kind == NODE_COMMA) {
        start = start->list.last;
    }
    if (start->kind != NODE_ASSIGN || start->left->kind != NODE_LOCAL ||
        start->right->kind != NODE_INT || condition == NULL || condition->kind != NODE_COMPARE ||
        condition->left->kind != NODE_LOCAL || condition->left->local != start->left->local ||
        condition->right->kind != NODE_INT) {
        return false;
    }
    return constant_truth(
        fold_binary(c, start->position, condition->operation, start->right, condition->right));
}

Node *check_for(Compilation *c, SourcePosition at, Node *start, Node *loop)
{
    if (start == NULL) {
        return loop;
    }
    if (starts_true(c, start, loop->left)) {
        loop->kind = NODE_DO;
    }
    NodeList both = list_append(list_append((NodeList){0}, start), loop);
    return node_of_list(c, NODE_BLOCK, type_of(TYPE_VOID), at, both);
}

static Node *jump_to(Compilation *c, SourcePosition at, JumpTarget *target)
{
    Node *node = node_new(c, NODE_JUMP, type_of(TYPE_VOID), at);
    node->target = target;
    return node;
}

Node *check_break(Compilation *c, SourcePosition at)
{
    if (c->body.scope->break_to == NULL) {
        compile_error(c, at, "break is not inside a loop or switch");
    }
    return jump_to(c, at, c->body.scope->break_to);
}

Node *check_continue(Compilation *c, SourcePosition at)
{
    if (c->body.scope->continue_to == NULL) {
        compile_error(c, at, "continue is not inside a loop");
    }
    return jump_to(c, at, c->body.scope->continue_to);
}

Node *check_goto(Compilation *c, SourcePosition at, Name *name)
{
    Scope *block = c->body.scope->block;
    Goto *waiting = arena_alloc(&c->tree, sizeof *waiting);
    *waiting = (Goto){.name = name, .jump = jump_to(c, at, NULL), .next = block->gotos};
    block->gotos = waiting;
    return waiting->jump;
}

JumpTarget *check_label(Compilation *c, SourcePosition at, Name *name)
{
    if (name->label) {
        compile_error(c, at, "label %s is already defined, at %s", name->text,
                      position_text(c, name->label->position, at));
        return &name->label->target;
    }
    Scope *block = c->body.scope->block;
    GotoLabel *label = arena_alloc(&c->tree, sizeof *label);
    *label = (GotoLabel){name, at, {.guards = block->guards}, block->labels};
    name->label = block->labels = label;
    c->body.irregular = true;
    return &label->target;
}

Node *check_labelled(Compilation *c, SourcePosition at, JumpTarget *target, Node *labelled)
{
    Node *node = statement(c, NODE_LABEL, at, labelled, NULL, NULL);
    node->target = target;
    return node;
}

void guard_open(Compilation *c, SourcePosition at)
{
    check_scope_open(c, at)->guards++;
}

Node *guard_close(Compilation *c, Node *body)
{
    check_scope_close(c);
    return body;
}

Local *handler_open(Compilation *c, SourcePosition at, Name *name)
{
    block_open(c, at);
    if (name == NULL) {
        return NULL;
    }
    Local *error = declare_local(c, at, name, type_of(TYPE_STRING));
    error->is_preset = error->is_read_only = true;
    return error;
}

Node *check_try(Compilation *c, SourcePosition at, Node *body, Local *error, Node *handler)
{
    Node *node = statement(c, NODE_TRY, at, body, handler, NULL);
    node->local = error;
    return node;
}

static void check_limit(Compilation *c, Node *limit, const char *what)
{
    limit = check_value(c, limit);
    if (!c->body.unchecked && !type_match(limit->type, type_of(TYPE_INT), NULL)) {
        compile_error(c, limit->position, "the %s limit of rlimits is %s, expected int", what,
                      type_text(c, limit->type));
    }
}

void check_limits(Compilation *c, Node *depth, Node *ticks)
{
    check_limit(c, depth, "depth");
    check_limit(c, ticks, "tick");
}

Node *check_rlimits(Compilation *c, SourcePosition at, Node *depth, Node *ticks, Node *body)
{
    Node *node = statement(c, NODE_RLIMITS, at, depth, ticks, body);
    node->line = at.line;
    node->trusted = !c->stopped && c->host.trust_rlimits(c->host.source.context);
    recipe_note_trust(&c->recipe, node->trusted);
    return node;
}
