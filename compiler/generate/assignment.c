/*
 * Generates what stores in lvalues: assignments and sscanf().
 *
 * An element's container and index are evaluated first, into a Place. Storing into a string makes
 * a new string, which is then written back to the place that the old one came from.
 */
#include "compiler/generate/generate.h"

enum {
    SSCANF_INPUTS = 2,
    SSCANF_VALUES = 2, /* where the matched values begin, after the result and their count */
};

typedef struct Place {
    const Node *lvalue;
    Register container;
    Register index;       /* unless that is a small constant */
    struct Place *origin; /* of a container that may be a string, unless it is a local */
    bool is_copy;         /* the container is a copy of a local that may change meanwhile */
    Register mark;        /* if not 0, the container is private (private.c) */
    struct Place *earlier;
} Place;

static void place_load(Compilation *c, const Place *place, Register to)
{
    const Node *lvalue = place->lvalue;
    if (lvalue->kind != NODE_INDEX) {
        generate_into(c, lvalue, to);
        return;
    }
    if (node_is_small(lvalue->right)) {
        EMIT(c, lvalue->line, INDEX_K, .a = to, .b = place->container,
             .k = (int32_t)lvalue->right->integer);
    } else {
        EMIT(c, lvalue->line, INDEX, .a = to, .b = place->container, .d = place->index);
    }
    generate_check(c, lvalue->line, to, lvalue->type);
}

/* `later` are the locals that change before the store. `outermost` is false for an origin. */
static Place *place_prepare(Compilation *c, const Node *lvalue, uint64_t later, bool outermost)
{
    Place *place = arena_alloc(&c->tree, sizeof *place);
    place->lvalue = lvalue;
    if (lvalue->kind != NODE_INDEX) {
        return place;
    }
    const Node *container = lvalue->left;
    if (outermost && node_may_be_string(container) &&
        (container->kind == NODE_GLOBAL || container->kind == NODE_INDEX)) {
        place->origin = place_prepare(c, container, later | lvalue->right->writes, false);
        place->container = temporary(c);
        place_load(c, place->origin, place->container);
    } else if (container->kind == NODE_LOCAL || !node_may_be_string(container)) {
        place->container = generate_kept(c, container, later | lvalue->right->writes);
        place->is_copy =
            node_may_be_string(container) && place->container != container->local->slot;
    } else {
        place->container = generate_pushed(c, container); /* a changed string goes nowhere */
    }
    if (!node_is_small(lvalue->right)) {
        place->index = generate_kept(c, lvalue->right, later);
    }
    return place;
}

static void store_element(Compilation *c, int line, const Place *place, Register container,
                          Register value)
{
    const Node *index = place->lvalue->right;
    if (node_is_small(index)) {
        EMIT(c, line, STORE_K, .a = container, .c = value, .k = (int32_t)index->integer);
    } else if (place->mark != 0 && !place->is_copy) {
        EMIT(c, line, STORE_PRIVATE, .a = container, .b = place->index, .c = value,
             .d = place->mark);
    } else {
        EMIT(c, line, STORE, .a = container, .b = place->index, .c = value);
    }
}

/* Stores in the local itself if that still has the value that was copied. */
static void store_in_copy(Compilation *c, int line, const Place *place, Register value)
{
    Register local = place->lvalue->left->local->slot;
    Label changed = label_new(c);
    Label done = label_new(c);
    EMIT(c, line, IF_UNEQUAL, .a = local, .b = place->container, .jump = changed);
    store_element(c, line, place, local, value);
    EMIT(c, line, JUMP, .jump = done);
    label_bind(c, changed);
    store_element(c, line, place, place->container, value);
    label_bind(c, done);
}

static void place_store(Compilation *c, int line, const Place *place, Register value);

/* Whether reading it once more cannot call an overloaded operator. */
static bool can_reread(const Node *lvalue)
{
    return lvalue->kind != NODE_INDEX || lvalue->left->type.stars > 0 ||
           type_is(lvalue->left->type, TYPE_MAPPING);
}

/* A changed string goes back to its origin, unless that has been given another value meanwhile. */
static void store_and_write_back(Compilation *c, int line, const Place *place, Register value)
{
    Label only_store = label_new(c);
    Label done = label_new(c);
    EMIT(c, line, IF_NOT_STRING, .a = place->container, .jump = only_store);
    if (can_reread(place->origin->lvalue)) {
        int top = c->emitter.top;
        Register current = temporary(c);
        place_load(c, place->origin, current);
        EMIT(c, line, IF_UNEQUAL, .a = current, .b = place->container, .jump = only_store);
        c->emitter.top = top;
    }
    store_element(c, line, place, place->container, value);
    place_store(c, line, place->origin, place->container);
    EMIT(c, line, JUMP, .jump = done);
    label_bind(c, only_store);
    store_element(c, line, place, place->container, value);
    label_bind(c, done);
}

static void place_store(Compilation *c, int line, const Place *place, Register value)
{
    const Node *lvalue = place->lvalue;
    if (lvalue->kind == NODE_LOCAL) {
        emit_move(c, line, lvalue->local->slot, value);
        emit_note_write(c, lvalue->local->slot);
    } else if (lvalue->kind == NODE_GLOBAL) {
        EMIT(c, line, SET_GLOBAL, .a = value, .b = (uint16_t)lvalue->global->part,
             .k = (int32_t)lvalue->global->index);
    } else if (place->is_copy) {
        store_in_copy(c, line, place, value);
    } else if (place->origin) {
        store_and_write_back(c, line, place, value);
    } else {
        store_element(c, line, place, place->container, value);
    }
}

/* The locals that a list of lvalues changes, up to `end`, apart from strings that it stores in. */
static uint64_t list_writes(const Node *first, const Node *end)
{
    uint64_t writes = 0;
    for (const Node *lvalue = first; lvalue != end; lvalue = lvalue->next) {
        writes |= lvalue->writes;
        writes |= lvalue->kind == NODE_LOCAL ? register_bit(lvalue->local->slot) : 0;
    }
    return writes;
}

/* Returns the last, since that is stored first. */
static const Place *prepare_list(Compilation *c, const Node *first, const Node *end, uint64_t later)
{
    Place *last = NULL;
    for (const Node *lvalue = first; lvalue != end; lvalue = lvalue->next) {
        Place *place = place_prepare(c, lvalue, later, true);
        place->earlier = last;
        last = place;
    }
    return last;
}

static Register generate_unpack(Compilation *c, const Node *node)
{
    uint64_t later = list_writes(node->list.first, NULL) | node->right->writes;
    const Place *place = prepare_list(c, node->list.first, NULL, later);
    Register array = generate_kept(c, node->right, node->writes);
    Register element = temporary(c);
    int32_t index = (int32_t)node->list.count;
    EMIT(c, node->line, CHECK_UNPACK, .a = array, .k = index);
    for (; place; place = place->earlier) {
        EMIT(c, node->line, INDEX_K, .a = element, .b = array, .k = --index);
        generate_check(c, node->line, element, place->lvalue->type);
        place_store(c, node->line, place, element);
    }
    return array;
}

static Register assign(Compilation *c, const Node *node, bool wanted, Register mark)
{
    const Node *lvalue = node->left;
    bool wants_old = wanted && node->kind == NODE_POSTFIX;
    Place *place = place_prepare(c, lvalue, node->right->writes, true);
    place->mark = mark;
    Register old = 0;
    if (node->third || wants_old) {
        old = temporary(c);
        place_load(c, place, old);
    }
    if (node->third) {
        node->third->saved = old;
    }
    Register value = 0;
    if (lvalue->kind == NODE_LOCAL) {
        value = lvalue->local->slot;
        generate_into(c, node->right, value);
    } else {
        value = generate_operand(c, node->right);
    }
    place_store(c, lvalue->kind == NODE_INDEX ? lvalue->line : node->line, place, value);
    return wants_old ? old : value;
}

Register generate_assignment(Compilation *c, const Node *node, bool wanted)
{
    return node->kind == NODE_UNPACK ? generate_unpack(c, node) : assign(c, node, wanted, 0);
}

/* `value` is a sum or range of the local that it is assigned to. */
static void replace_private(Compilation *c, const Node *value, Register mark)
{
    Register local = generate_operand(c, value->left);
    const Node *last = value->third;
    Register first = value->right ? generate_kept(c, value->right, last ? last->writes : 0) : mark;
    if (value->kind == NODE_BINARY) {
        EMIT(c, value->line, ADD_PRIVATE, .a = local, .b = first, .d = mark);
    } else {
        Register second = last ? generate_operand(c, last) : mark;
        EMIT(c, value->line, RANGE_PRIVATE, .a = local, .b = first, .c = second, .d = mark);
    }
}

void generate_expression_statement(Compilation *c, const Node *node)
{
    int top = c->emitter.top;
    Register string_mark = private_mark(c, private_string_store(node));
    Register replaced_mark = private_mark(c, private_replacement(node));
    if (string_mark != 0) {
        assign(c, node, false, string_mark);
    } else if (replaced_mark != 0) {
        replace_private(c, node->right, replaced_mark);
    } else {
        generate_effect(c, node);
    }
    c->emitter.top = top;
}

/* The array that is spread over the end of a call to sscanf(). */
typedef struct Spread {
    const Node *node;
    Type element;
    Register array;
    int32_t skipped; /* elements that serve as the text or the format */
    int32_t lvalues; /* the most that can be matched */
} Spread;

static int32_t most_matches(const Node *format)
{
    if (format == NULL || format->kind != NODE_STRING) {
        return MAX_SPREAD_LVALUES;
    }
    int32_t count = 0;
    for (size_t i = 0; i < format->text->length && count < MAX_SPREAD_LVALUES; i++) {
        count += format->text->bytes[i] == '%';
    }
    return count;
}

/* Evaluates the array. Anything else is handed to a real spread, for the sake of its error. */
static void generate_spread(Compilation *c, const Node *call, Spread *spread)
{
    spread->array = generate_pushed(c, spread->node);
    Label valid = label_new(c);
    Register scratch = temporary(c);
    EMIT(c, call->line, TYPEOF, .a = scratch, .b = spread->array);
    EMIT(c, call->line, IF_EQUAL_K, .a = scratch, .k = TAG_ARRAY, .jump = valid);
    emit_move(c, call->line, scratch, spread->array);
    EMIT(c, call->line, CALL_KFUN, .a = scratch, .b = SPREADS + 1, .kfun = call->kfun);
    label_bind(c, valid);
    c->emitter.top = scratch;
}

/* The number of lvalues: the fixed ones, and as many elements as there are and can be matched. */
static void count_lvalues(Compilation *c, int line, Register to, int32_t fixed,
                          const Spread *spread)
{
    Label done = label_new(c);
    if (spread->node) {
        EMIT(c, line, SIZEOF, .a = to, .b = spread->array);
        EMIT(c, line, ADD_K, .a = to, .b = to, .k = fixed - spread->skipped);
        EMIT(c, line, IF_LESS_K, .a = to, .k = fixed + spread->lvalues, .jump = done);
    }
    EMIT(c, line, LOAD_INT, .a = to, .integer = fixed + spread->lvalues);
    label_bind(c, done);
}

/* Assigns the values that were matched, last first. */
static void store_matches(Compilation *c, int line, Register base, const Place *place,
                          int32_t fixed, const Spread *spread)
{
    for (int32_t index = fixed + spread->lvalues - 1; index >= 0; index--) {
        Label unmatched = label_new(c);
        Register value = (Register)(base + SSCANF_VALUES + index);
        EMIT(c, line, IF_LESS_K, .a = base + 1, .k = index + 1, .jump = unmatched);
        if (index >= fixed) {
            generate_check(c, line, value, spread->element);
            EMIT(c, line, STORE_K, .a = spread->array, .c = value,
                 .k = index - fixed + spread->skipped);
        } else {
            generate_check(c, line, value, place->lvalue->type);
            place_store(c, line, place, value);
            place = place->earlier;
        }
        label_bind(c, unmatched);
    }
}

Register generate_sscanf(Compilation *c, const Node *node)
{
    Emitter *e = &c->emitter;
    Spread spread = {.node = node->spreads ? node->list.last : NULL};
    Register inputs = (Register)e->top;
    int32_t given = 0;
    const Node *first = node->list.first;
    for (; given < SSCANF_INPUTS && first != spread.node; given++, first = first->next) {
        generate_pushed(c, first);
    }
    uint64_t later = list_writes(first, NULL);
    const Place *last = prepare_list(c, first, spread.node, later);
    int32_t fixed = (int32_t)node->list.count - given - node->spreads;
    if (spread.node) {
        spread.element = type_element(spread.node->type);
        spread.skipped = SSCANF_INPUTS - given;
        spread.lvalues = most_matches(node->list.first->next);
        generate_spread(c, node, &spread);
    }

    /* The call needs the topmost registers, so the inputs move if the lvalues have taken any. */
    if (e->top == inputs + SSCANF_INPUTS && !spread.node) {
        e->top = inputs;
    }
    Register base = (Register)e->top;
    for (int32_t i = 0; i < SSCANF_INPUTS; i++) {
        Register input = temporary(c);
        if (i < given) {
            emit_move(c, node->line, input, (Register)(inputs + i));
        } else {
            EMIT(c, node->line, INDEX_K, .a = input, .b = spread.array, .k = i - given);
        }
    }
    count_lvalues(c, node->line, temporary(c), fixed, &spread);
    for (int32_t i = 1; i < fixed + spread.lvalues; i++) {
        temporary(c);
    }
    EMIT(c, node->line, CALL_KFUN, .a = base, .b = SSCANF_INPUTS + 1, .kfun = node->kfun);
    store_matches(c, node->line, base, last, fixed, &spread);
    e->top = base + 1;
    return base;
}
