/*
 * The syntax tree of one function, with names resolved, types known and constants folded.
 *
 * The generator recurses over it, so a node's `depth` is limited. What people and programs write
 * in long runs does not count as depth, and is walked in a loop: the left operands of arithmetic,
 * the operands of && || and the comma, else-if and ?: chains, and labels in a row.
 */
#ifndef COMPILER_TREE_H
#define COMPILER_TREE_H

#include "compiler/types.h"
#include "vm/operator.h"

typedef struct Node Node;

typedef enum NodeKind {
    /* Constants. */
    NODE_NIL,
    NODE_INT,
    NODE_FLOAT,
    NODE_STRING,

    /* Other expressions. */
    NODE_ERROR,
    NODE_LOCAL,
    NODE_GLOBAL,
    NODE_OLD_VALUE,   /* of the element that the enclosing op= or ++ changes */
    NODE_INDEX,       /* left[right] */
    NODE_RANGE,       /* left[right .. third]; either bound may be NULL */
    NODE_ARRAY,       /* of the list */
    NODE_MAPPING,     /* of the list, in which keys and values alternate */
    NODE_NARROW,      /* left, as a value of this node's type */
    NODE_CAST,        /* left, converted to int, float or string */
    NODE_INSTANCE_OF, /* left <- name */
    NODE_UNARY,       /* operation left */
    NODE_BINARY,      /* left operation right, apart from comparisons */
    NODE_COMPARE,     /* left operation right, for < <= > >= */
    NODE_EQUAL,       /* left == right */
    NODE_NOT,         /* !left */
    NODE_AND,         /* of the list */
    NODE_OR,
    NODE_COMMA,
    NODE_CHOICE,  /* left ? right : third */
    NODE_ASSIGN,  /* left = right; third is the NODE_OLD_VALUE within right, if any */
    NODE_POSTFIX, /* the same, but its value is the old one */
    NODE_UNPACK,  /* ({ list }) = right */
    NODE_CALL,    /* callee(list) */
    NODE_KFUN,    /* kfun(list) */
    NODE_SEND,    /* the kfun call_other(list); if `name` is set, the list leaves it out */
    NODE_SSCANF,  /* kfun(list), where all after the first two are lvalues */
    NODE_CATCH,   /* catch(left) */

    /* Statements. An expression is one too, and NULL is the empty one. */
    NODE_BLOCK,   /* the list, after setting the variables of `scope` */
    NODE_IF,      /* if (left) right else third */
    NODE_WHILE,   /* for (; left; third) right */
    NODE_DO,      /* the same without a test before the first round */
    NODE_SWITCH,  /* switch (left) right */
    NODE_LABEL,   /* target: left */
    NODE_JUMP,    /* to target: a break, continue or goto */
    NODE_RETURN,  /* left, which may be NULL */
    NODE_TRY,     /* left, and right after an error, whose text goes to `local` if there is one */
    NODE_RLIMITS, /* rlimits (left; right) third */
} NodeKind;

typedef struct NodeList {
    Node *first, *last;
    size_t count;
} NodeList;

/* Bytes in the tree's arena. `room` more may be appended in place. */
typedef struct Text {
    char *bytes;
    size_t length;
    size_t room;
} Text;

/* A parameter or local variable. */
typedef struct Local {
    Name *name;
    Type type;     /* what expressions see: mixed in an unchecked function */
    Type declared; /* which gives its first value */
    SourcePosition position;
    Register slot;
    bool is_preset; /* the call or the CATCH gives it a value */
    bool is_read_only;
    struct Scope *scope;
    struct Local *hidden; /* what the name meant before */
    struct Local *next;   /* in the same scope */
} Local;

/* A place that statements jump to. */
typedef struct JumpTarget {
    int guards;  /* the catch and rlimits blocks around it */
    Label label; /* the generator's; 0 until it needs one */
} JumpTarget;

typedef struct Case {
    Node *low, *high; /* constants */
    size_t number;    /* in source order */
    JumpTarget target;
    struct Case *next;
} Case;

typedef struct Switch {
    struct Scope *scope;
    Case *latest;
    Case **cases; /* in the order of a SwitchTable, once the switch has ended */
    size_t count;
    JumpTarget *otherwise;
    bool on_strings;
    struct Scope *entered; /* the blocks that its labels jump into */
} Switch;

/* A block, or a statement that changes where break, continue or case belong. */
typedef struct Scope {
    struct Scope *outer;
    struct Scope *block; /* the innermost that is a block: perhaps this one */
    int depth;
    int guards;
    JumpTarget *break_to, *continue_to;
    Switch *selection;

    Local *locals;
    NodeList statements;
    struct GotoLabel *labels;
    struct Goto *gotos; /* whose label has not come yet */
    int first_register;
    int braces; /* Reader.blocks inside it */
    bool has_statement;
    bool is_entered;
    struct Scope *next_entered;
} Scope;

struct Node {
    uint8_t kind;
    uint8_t operation; /* an Operator */
    bool checked;      /* its value is tested against `type` when it has been computed */
    bool spreads;      /* the last argument is followed by ... */
    bool trusted;      /* an rlimits that need not ask the driver */
    uint16_t depth;
    int line;        /* for call_trace(): where the reader stood when the construct ended */
    uint64_t writes; /* the register_bit() of each local that evaluating it may change */
    SourcePosition position;
    Type type;
    Node *left, *right, *third;
    NodeList list;
    Node *next; /* in a list */
    union {
        int64_t integer;
        double real;
        Text *text;
        Local *local;
        const Global *global;
        const String *name;
        const Kfun *kfun;
        uint32_t callee;
        Scope *scope;
        JumpTarget *target;
        Node *user;     /* of a NODE_BINARY: the generator's way back up a chain */
        Register saved; /* of a NODE_OLD_VALUE: where the generator has put it */
    };
};

Node *node_new(Compilation *c, NodeKind kind, Type type, SourcePosition position);

/* The same with children, any of which may be NULL. */
Node *node_with(Compilation *c, NodeKind kind, Type type, SourcePosition position, Node *left,
                Node *right, Node *third);
Node *node_of_list(Compilation *c, NodeKind kind, Type type, SourcePosition position,
                   NodeList list);

/* Adds to the end of a node's list. */
void node_append(Compilation *c, Node *parent, Node *child);

Node *node_error(Compilation *c, SourcePosition position);
Node *node_int(Compilation *c, SourcePosition position, int64_t integer);
Node *node_float(Compilation *c, SourcePosition position, double real);

/* The bytes are not copied. */
Node *node_string(Compilation *c, SourcePosition position, const char *bytes, size_t length);

NodeList list_append(NodeList list, Node *node);
NodeList list_prepend(Node *node, NodeList list);

static inline bool node_is_constant(const Node *node)
{
    return node->kind <= NODE_STRING;
}

static inline bool node_is_error(const Node *node)
{
    return node->type.base == TYPE_ERROR;
}

/* The literal nil, which below typechecking level 2 is the constant 0. */
static inline bool node_is_nil(const Compilation *c, const Node *node)
{
    return node->kind == NODE_NIL ||
           (c->typechecking < 2 && node->kind == NODE_INT && node->integer == 0);
}

/* Whether the value may be a string, which a store into it replaces. */
static inline bool node_may_be_string(const Node *node)
{
    return type_is(node->type, TYPE_STRING) || type_is(node->type, TYPE_MIXED);
}

#endif
