/*
 * Finds the strings, arrays and mappings that a loop may change in place.
 *
 * `s[i] = c`, `m += n` and `a = a[1 ..]` make a new value, since others may hold the old one.
 * Values are not counted, so a loop of them would be quadratic. But if a loop never uses a local as
 * a whole, only indexes and measures it, then nobody else can hold a copy that the loop itself has
 * made. Such a local gets two registers, which the VM uses to recognise that copy (vm/private.h).
 */
#include "compiler/generate/generate.h"

enum {
    TALLEST_LOOP = 64 /* so that nested loops are not searched a thousand times over */
};

typedef struct Visit {
    const Node *node;
    bool is_statement;
} Visit;

typedef struct Search {
    VECTOR(Visit) unvisited;
    uint64_t edited, exposed;
    uint64_t appended, stored; /* arrays, for which only the two together are costly */
} Search;

static bool is_local(const Node *node, int base)
{
    return node->kind == NODE_LOCAL && type_is(node->local->declared, base);
}

const Node *private_string_store(const Node *node)
{
    bool stores = (node->kind == NODE_ASSIGN || node->kind == NODE_POSTFIX) &&
                  node->left->kind == NODE_INDEX && is_local(node->left->left, TYPE_STRING);
    return stores ? node->left->left : NULL;
}

static bool is_local_array(const Node *node)
{
    return node->kind == NODE_LOCAL && node->local->declared.stars != 0;
}

const Node *private_replacement(const Node *node)
{
    if (node->kind != NODE_ASSIGN) {
        return NULL;
    }
    const Node *local = node->left;
    const Node *value = node->right;
    bool adds = value->kind == NODE_BINARY && value->operation == OPERATOR_ADD;
    bool suits = is_local_array(local) ? adds || value->kind == NODE_RANGE
                                       : adds && is_local(local, TYPE_MAPPING);
    return suits && !value->checked && value->left->kind == NODE_LOCAL &&
                   value->left->local == local->local &&
                   !(value->writes & register_bit(local->local->slot))
               ? local
               : NULL;
}

static bool is_measure(const Node *node)
{
    return node->kind == NODE_KFUN && !node->spreads && node->list.count == 1 &&
           node->list.first->kind == NODE_LOCAL &&
           (strcmp(node->kfun->name, "strlen") == 0 || strcmp(node->kfun->name, "sizeof") == 0 ||
            strcmp(node->kfun->name, "map_sizeof") == 0);
}

static void plan(Search *search, const Node *node, bool is_statement)
{
    if (node != NULL) {
        *VECTOR_ADD(search->unvisited) = (Visit){node, is_statement};
    }
}

static void visit(Search *search, const Node *node, bool is_statement)
{
    if (is_statement && private_replacement(node)) {
        bool appends = is_local_array(node->left) && node->right->kind == NODE_BINARY;
        *(appends ? &search->appended : &search->edited) |= register_bit(node->left->local->slot);
        plan(search, node->right->right, false);
        plan(search, node->right->third, false);
        return;
    }
    if ((node->kind == NODE_ASSIGN || node->kind == NODE_POSTFIX) &&
        node->left->kind == NODE_INDEX && is_local_array(node->left->left)) {
        search->stored |= register_bit(node->left->left->local->slot);
    }
    if (is_statement && private_string_store(node)) {
        search->edited |= register_bit(private_string_store(node)->local->slot);
    }
    if (node->kind == NODE_LOCAL) {
        search->exposed |= register_bit(node->local->slot);
    } else if (node->kind == NODE_LABEL) {
        search->exposed = UINT64_MAX; /* a jump into the loop would pass its preparation */
    } else if (!is_measure(node)) {
        bool has_statements = node->kind >= NODE_BLOCK;
        if ((node->kind != NODE_INDEX && node->kind != NODE_ASSIGN) ||
            node->left->kind != NODE_LOCAL) {
            plan(search, node->left, has_statements);
        }
        plan(search, node->right, has_statements);
        plan(search, node->third, has_statements);
        for (const Node *item = node->list.first; item; item = item->next) {
            plan(search, item, has_statements);
        }
    }
}

uint64_t private_begin(Compilation *c, const Node *loop)
{
    Emitter *e = &c->emitter;
    Search search = {0};
    plan(&search, loop->depth <= TALLEST_LOOP ? loop : NULL, true);
    while (search.unvisited.count != 0) {
        Visit next = search.unvisited.items[--search.unvisited.count];
        visit(&search, next.node, next.is_statement);
    }
    VECTOR_FREE(search.unvisited);
    uint64_t added =
        (search.edited | (search.appended & search.stored)) & ~search.exposed & ~e->private_locals;
    for (uint64_t left = added; left != 0; left &= left - 1) {
        Register mark = e->private_marks[__builtin_ctzll(left)] = temporary(c);
        temporary(c);
        EMIT(c, loop->position.line, LOAD_NIL, .a = mark);
    }
    e->private_locals |= added;
    return added;
}

void private_end(Compilation *c, uint64_t added)
{
    c->emitter.private_locals &= ~added;
    c->emitter.top -= 2 * __builtin_popcountll(added);
}

Register private_mark(const Compilation *c, const Node *local)
{
    const Emitter *e = &c->emitter;
    return local && (e->private_locals & register_bit(local->local->slot))
               ? e->private_marks[local->local->slot % TRACKED_REGISTERS]
               : 0;
}
