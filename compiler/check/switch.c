/* Checks a switch: collects its labels, and sorts them into the order of a SwitchTable. */
#include "compiler/check/expression.h"
#include "compiler/check/fold.h"
#include "compiler/check/statement.h"
#include "compiler/diagnostics.h"

Node *switch_open(Compilation *c, SourcePosition at, Node *subject)
{
    subject = check_value(c, subject);
    Type type = subject->type;
    if (!c->body.unchecked && !node_is_error(subject) && !type_is(type, TYPE_INT) &&
        !type_is(type, TYPE_STRING) && !type_is(type, TYPE_MIXED)) {
        compile_error(c, subject->position, "cannot switch on %s, only on an int or a string",
                      type_text(c, type));
        subject = node_error(c, at);
    }
    Scope *scope = check_scope_open(c, at);
    scope->break_to = jump_target_new(c);
    scope->selection = arena_alloc(&c->tree, sizeof *scope->selection);
    scope->selection->scope = scope;
    return subject;
}

/* The switch that a label here belongs to, which learns of the blocks that it has to enter. */
static Switch *enclosing_switch(Compilation *c, SourcePosition at, const char *keyword)
{
    Switch *selection = c->body.scope->selection;
    if (selection == NULL) {
        compile_error(c, at, "%s is not inside a switch", keyword);
        return NULL;
    }
    if (c->body.scope->guards != selection->scope->guards) {
        compile_error(c, at, "%s cannot jump into a catch, try or rlimits block", keyword);
        return NULL;
    }
    for (Scope *scope = c->body.scope; scope != selection->scope && !scope->is_entered;
         scope = scope->outer) {
        scope->is_entered = true;
        scope->next_entered = selection->entered;
        selection->entered = scope;
    }
    return selection;
}

static bool check_bound(Compilation *c, const Node *bound, bool in_range)
{
    if (node_is_error(bound)) {
        return false;
    }
    if (!node_is_constant(bound)) {
        compile_error(c, bound->position, "a case label must be a constant");
        return false;
    }
    if (bound->kind == NODE_FLOAT || (in_range && bound->kind != NODE_INT)) {
        compile_error(c, bound->position, "this case label is %s, expected %s",
                      type_text(c, bound->type), in_range ? "int in a range" : "int or string");
        return false;
    }
    return true;
}

JumpTarget *check_case(Compilation *c, SourcePosition at, Node *low, Node *high)
{
    Switch *selection = enclosing_switch(c, at, "case");
    if (selection == NULL || !check_bound(c, low, high) || (high && !check_bound(c, high, true))) {
        return NULL;
    }
    bool reversed = high && high->integer < low->integer;
    Case *label = arena_alloc(&c->tree, sizeof *label);
    *label = (Case){
        .low = reversed ? high : low,
        .high = high && !reversed ? high : low,
        .number = selection->count++,
        .target = {.guards = selection->scope->guards},
        .next = selection->latest,
    };
    selection->latest = label;
    return &label->target;
}

JumpTarget *check_default(Compilation *c, SourcePosition at)
{
    Switch *selection = enclosing_switch(c, at, "default");
    if (selection == NULL) {
        return NULL;
    }
    if (selection->otherwise) {
        compile_error(c, at, "this switch already has a default");
    }
    selection->otherwise = jump_target_new(c);
    return selection->otherwise;
}

/* Below typechecking level 2, the label 0 suits both kinds of switch. */
static bool suits_kind(const Compilation *c, const Case *label, bool on_strings)
{
    if (on_strings) {
        return label->low == label->high &&
               (label->low->kind == NODE_STRING || node_is_nil(c, label->low));
    }
    return label->low->kind == NODE_INT;
}

/* The subject's type decides the kind, or else the first label that suits only one. */
static bool check_kinds(Compilation *c, Switch *selection, const Node *subject)
{
    bool is_typed = !c->body.unchecked &&
                    (type_is(subject->type, TYPE_INT) || type_is(subject->type, TYPE_STRING));
    bool decided = is_typed;
    selection->on_strings = is_typed && subject->type.base == TYPE_STRING;
    for (size_t i = 0; i < selection->count; i++) {
        const Case *label = selection->cases[i];
        if (!decided && suits_kind(c, label, true) != suits_kind(c, label, false)) {
            selection->on_strings = suits_kind(c, label, true);
            decided = true;
        }
        if (!suits_kind(c, label, selection->on_strings)) {
            compile_error(c, label->low->position, "this case label is %s, but %s %s",
                          type_text(c, label->low->type),
                          is_typed ? "the switch is on" : "an earlier one is",
                          selection->on_strings ? "string" : "int");
            return false;
        }
    }
    return true;
}

static int compare_cases(const void *left, const void *right)
{
    const Case *a = *(const Case *const *)left;
    const Case *b = *(const Case *const *)right;
    int order = constant_compare(a->low, b->low);
    return order ? order : (a->number > b->number) - (a->number < b->number);
}

static void sort_cases(Compilation *c, Switch *selection)
{
    qsort((void *)selection->cases, selection->count, sizeof(Case *), compare_cases);
    for (size_t i = 1; i < selection->count; i++) {
        const Case *below = selection->cases[i - 1];
        const Case *above = selection->cases[i];
        if (constant_compare(below->high, above->low) >= 0) {
            SourcePosition later = (above->number > below->number ? above : below)->low->position;
            SourcePosition earlier = (above->number > below->number ? below : above)->low->position;
            bool is_range = below->low != below->high || above->low != above->high;
            compile_error(c, later, "this case label %s the one at %s",
                          is_range ? "overlaps" : "repeats", position_text(c, earlier, later));
        }
    }
}

static void check_start(Compilation *c, const Node *body)
{
    while (body && (body->kind == NODE_BLOCK || body->kind == NODE_DO)) {
        body = body->kind == NODE_DO ? body->right : body->list.first;
    }
    if (body && body->kind != NODE_LABEL) {
        compile_error(c, body->position,
                      "this statement comes before the first case of its switch");
    }
}

Node *switch_close(Compilation *c, SourcePosition at, Node *subject, Node *body)
{
    Scope *scope = check_scope_close(c);
    Switch *selection = scope->selection;
    if (!c->body.damaged) {
        check_start(c, body);
    }
    selection->cases = (Case **)arena_alloc(&c->tree, selection->count * sizeof(Case *));
    for (Case *label = selection->latest; label; label = label->next) {
        selection->cases[label->number] = label;
    }
    if (check_kinds(c, selection, subject)) {
        sort_cases(c, selection);
    }
    Node *node = node_with(c, NODE_SWITCH, type_of(TYPE_VOID), at, subject, body, NULL);
    node->scope = scope;
    return node;
}
