/*
 * The runs of instructions that the interpreter does in one dispatch. They are declared by family:
 * each member of one, followed by each member of another. Any instruction may stand anywhere in a
 * run, and none is needed for correctness. Each costs about a hundred bytes of machine code and
 * some compile time, so the families hold only what is common in LPC.
 *
 * A family calls X(..., member) for each member.
 */
#ifndef VM_RUNS_H
#define VM_RUNS_H

// clang-format off
#define OPERANDS(X, ...) \
    X(__VA_ARGS__, MOVE) X(__VA_ARGS__, LOAD_INT) X(__VA_ARGS__, LOAD_STRING) FETCHES(X, __VA_ARGS__)
#define FETCHES(X, ...) X(__VA_ARGS__, GET_GLOBAL) X(__VA_ARGS__, INDEX) X(__VA_ARGS__, INDEX_K)
#define CALLS(X, ...) X(__VA_ARGS__, CALL) X(__VA_ARGS__, CALL_NAMED) X(__VA_ARGS__, CALL_KFUN)
#define STORES(X, ...) X(__VA_ARGS__, STORE) X(__VA_ARGS__, STORE_K) X(__VA_ARGS__, SET_GLOBAL)
#define INT_OPERATIONS(X, ...) \
    X(__VA_ARGS__, ADD_INT) X(__VA_ARGS__, SUBTRACT_INT) X(__VA_ARGS__, ADD_K) \
    X(__VA_ARGS__, MULTIPLY_K) X(__VA_ARGS__, MODULO_K)
#define FLOAT_OPERATIONS(X, ...) \
    X(__VA_ARGS__, ADD_FLOAT) X(__VA_ARGS__, SUBTRACT_FLOAT) X(__VA_ARGS__, MULTIPLY_FLOAT)
#define INT_TESTS(X, ...) \
    X(__VA_ARGS__, IF_EQUAL_K) X(__VA_ARGS__, IF_UNEQUAL_K) X(__VA_ARGS__, IF_LESS_K) \
    X(__VA_ARGS__, IF_AT_LEAST_K) X(__VA_ARGS__, IF_LESS_INT) X(__VA_ARGS__, IF_AT_MOST_INT)
#define OTHER_TESTS(X, ...) \
    X(__VA_ARGS__, IF_TRUE) X(__VA_ARGS__, IF_FALSE) X(__VA_ARGS__, IF_NIL) X(__VA_ARGS__, IF_NOT_NIL)
#define LOOP_TESTS(X, ...) \
    X(__VA_ARGS__, LOOP_IF_LESS_K) X(__VA_ARGS__, LOOP_IF_AT_LEAST_K) \
    X(__VA_ARGS__, LOOP_IF_LESS_INT) X(__VA_ARGS__, LOOP_IF_AT_MOST_INT)

/* An operand leads to another, or to its use. */
#define AFTER_OPERAND(X, op) \
    OPERANDS(X, op) CALLS(X, op) STORES(X, op) X(op, ADD) X(op, ADD_K) X(op, RETURN)

/* What is fetched may also be tested, or calculated with. */
#define AFTER_FETCH(X, op) \
    AFTER_OPERAND(X, op) INT_TESTS(X, op) OTHER_TESTS(X, op) FLOAT_OPERATIONS(X, op) \
    X(op, ADD_INT) X(op, SUBTRACT_INT) X(op, SIZEOF)

#define AFTER_INT(X, op) \
    INT_OPERATIONS(X, op) X(op, STORE) X(op, SET_GLOBAL) X(op, INDEX) X(op, CALL) X(op, RETURN)

#define AFTER_FLOAT(X, op) FLOAT_OPERATIONS(X, op) X(op, INDEX_K) X(op, STORE_K) X(op, STORE)

/* The next statement begins. */
#define AFTER_STATEMENT(X, op) FETCHES(X, op) X(op, MOVE) X(op, ADD_K)

/* The same where a test has not jumped. */
#define AFTER_TEST(X, op) OPERANDS(X, op) X(op, ADD_K) X(op, RETURN)

/* Instrumented builds would take minutes to compile the runs, which hold no code of their own. */
#ifndef HYDRA_FUSE_RUNS
#define FUSED_PAIRS(X)
#define FUSED_TRIPLES(X)
#else

#define FUSED_PAIRS(X) \
    AFTER_OPERAND(X, MOVE) AFTER_OPERAND(X, LOAD_INT) AFTER_OPERAND(X, LOAD_STRING) \
    AFTER_FETCH(X, GET_GLOBAL) AFTER_FETCH(X, INDEX) AFTER_FETCH(X, INDEX_K) \
    AFTER_INT(X, ADD_INT) AFTER_INT(X, SUBTRACT_INT) AFTER_INT(X, ADD_K) \
    AFTER_INT(X, MULTIPLY_K) AFTER_INT(X, MODULO_K) \
    AFTER_FLOAT(X, ADD_FLOAT) AFTER_FLOAT(X, SUBTRACT_FLOAT) AFTER_FLOAT(X, MULTIPLY_FLOAT) \
    FLOAT_OPERATIONS(X, LOAD_FLOAT) \
    INT_TESTS(X, ADD_K) INT_TESTS(X, ADD_INT) INT_TESTS(X, SIZEOF) INT_TESTS(X, STRLEN) \
    LOOP_TESTS(X, ADD_K) LOOP_TESTS(X, ADD_INT) LOOP_TESTS(X, INDEX) \
    AFTER_STATEMENT(X, STORE) AFTER_STATEMENT(X, STORE_K) AFTER_STATEMENT(X, SET_GLOBAL) \
    AFTER_TEST(X, IF_TRUE) AFTER_TEST(X, IF_FALSE) AFTER_TEST(X, IF_NIL) \
    AFTER_TEST(X, IF_EQUAL_K) AFTER_TEST(X, IF_UNEQUAL_K) AFTER_TEST(X, IF_LESS_K) \
    AFTER_TEST(X, IF_AT_LEAST_K) AFTER_TEST(X, IF_LESS_INT) AFTER_TEST(X, IF_AT_MOST_INT) \
    X(SET_GLOBAL, RETURN_NIL) X(STORE, RETURN_NIL) X(SET_GLOBAL, SET_GLOBAL) X(LOAD_NIL, STORE) \
    X(LOAD_STRING, IF_EQUAL) X(LOAD_STRING, IF_UNEQUAL) X(TYPEOF, IF_EQUAL_K) \
    X(TYPEOF, IF_UNEQUAL_K) X(SIZEOF, ADD_K) X(STRLEN, ADD_K) \
    X(MOVE, CHECK) X(CHECK, MOVE) X(CHECK, RETURN) CALLS(X, THIS_OBJECT)

#define FUSED_TRIPLES(X) \
    /* the step of a loop, with its test */ \
    X(ADD_K, SIZEOF, LOOP_IF_LESS_INT) X(ADD_K, STRLEN, LOOP_IF_LESS_INT) \
    X(ADD_K, INDEX, LOOP_IF_LESS_INT) \
    /* the same after the last statement of its body */ \
    X(STORE, ADD_K, LOOP_IF_LESS_K) X(STORE, ADD_K, LOOP_IF_LESS_INT) \
    X(ADD_INT, ADD_K, LOOP_IF_LESS_K) X(ADD_INT, ADD_K, LOOP_IF_LESS_INT) \
    /* op= on a variable */ \
    X(GET_GLOBAL, ADD_K, SET_GLOBAL) X(GET_GLOBAL, ADD_INT, SET_GLOBAL) \
    X(GET_GLOBAL, SUBTRACT_INT, SET_GLOBAL) \
    /* an assignment by sscanf() */ \
    X(IF_LESS_K, CHECK, MOVE) \
    /* the last two arguments of a call */ \
    CALLS(X, MOVE, MOVE) CALLS(X, MOVE, LOAD_INT) CALLS(X, MOVE, LOAD_STRING) \
    CALLS(X, LOAD_STRING, MOVE) CALLS(X, LOAD_STRING, LOAD_INT) CALLS(X, GET_GLOBAL, MOVE) \
    CALLS(X, INDEX, MOVE)
#endif
// clang-format on

#endif
