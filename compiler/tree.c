/* Making nodes. A node sums up its children: how deep they go, and which locals they change. */
#include "compiler/tree.h"

#include "compiler/diagnostics.h"

Node *node_new(Compilation *c, NodeKind kind, Type type, SourcePosition position)
{
    if (c->tree.size > (size_t)MAX_TREE_MIB << 20) {
        compile_fatal(c, position, "this function is too large: its syntax tree passes %d MiB",
                      MAX_TREE_MIB);
    }
    Node *node = arena_alloc(&c->tree, sizeof *node);
    node->kind = kind;
    node->type = type;
    node->position = position;
    node->line = c->reader.token.position.line;
    return node;
}

/* Whether the generator reaches this child in a loop instead of by recursion. */
static bool continues_chain(const Node *parent, const Node *child)
{
    switch (parent->kind) {
    case NODE_BINARY:
        return child == parent->left && child->kind == NODE_BINARY;
    case NODE_CHOICE:
    case NODE_IF:
        return child == parent->third && child->kind == parent->kind;
    case NODE_LABEL:
        return child->kind == NODE_LABEL;
    default:
        return false;
    }
}

static void adopt(Compilation *c, Node *parent, const Node *child)
{
    if (child == NULL) {
        return;
    }
    parent->writes |= child->writes;
    int depth = child->depth + !continues_chain(parent, child);
    if (depth > MAX_NESTING) {
        compile_fatal(c, parent->position, "this code is nested more than %d levels deep",
                      MAX_NESTING);
    } else if (depth > parent->depth) {
        parent->depth = (uint16_t)depth;
    }
}

Node *node_with(Compilation *c, NodeKind kind, Type type, SourcePosition position, Node *left,
                Node *right, Node *third)
{
    Node *node = node_new(c, kind, type, position);
    node->left = left;
    node->right = right;
    node->third = third;
    adopt(c, node, left);
    adopt(c, node, right);
    adopt(c, node, third);
    return node;
}

Node *node_of_list(Compilation *c, NodeKind kind, Type type, SourcePosition position, NodeList list)
{
    Node *node = node_new(c, kind, type, position);
    node->list = list;
    for (const Node *item = list.first; item; item = item->next) {
        adopt(c, node, item);
    }
    return node;
}

void node_append(Compilation *c, Node *parent, Node *child)
{
    parent->list = list_append(parent->list, child);
    adopt(c, parent, child);
}

Node *node_error(Compilation *c, SourcePosition position)
{
    return node_new(c, NODE_ERROR, type_of(TYPE_ERROR), position);
}

Node *node_int(Compilation *c, SourcePosition position, int64_t integer)
{
    Node *node = node_new(c, NODE_INT, type_of(TYPE_INT), position);
    node->integer = integer;
    return node;
}

Node *node_float(Compilation *c, SourcePosition position, double real)
{
    Node *node = node_new(c, NODE_FLOAT, type_of(TYPE_FLOAT), position);
    node->real = real == 0.0 ? 0.0 : real; /* LPC has no -0 */
    return node;
}

Node *node_string(Compilation *c, SourcePosition position, const char *bytes, size_t length)
{
    Node *node = node_new(c, NODE_STRING, type_of(TYPE_STRING), position);
    node->text = arena_alloc(&c->tree, sizeof *node->text);
    *node->text = (Text){.bytes = (char *)bytes, .length = length};
    return node;
}

NodeList list_append(NodeList list, Node *node)
{
    node->next = NULL;
    *(list.last ? &list.last->next : &list.first) = node;
    list.last = node;
    list.count++;
    return list;
}

NodeList list_prepend(Node *node, NodeList list)
{
    node->next = list.first;
    return (NodeList){node, list.last ? list.last : node, list.count + 1};
}
