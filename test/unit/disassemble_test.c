/* The code that the generator writes, as the disassembler lists it. */
#include "test/unit/compile_fixture.h"
#include "test/unit/runner.h"

/* The instructions of a program's last function, without their numbers and lines. */
static const char *instructions(const char *source)
{
    static char text[1024];
    const Program *program = compile_source("/main", source);
    ck_assert_msg(program != NULL, "%s", compile_errors());
    const char *line = compile_listing(program);
    for (const char *next = line; (next = strstr(next, " registers\n")) != NULL;) {
        line = next += strlen(" registers\n");
    }
    size_t length = 0;
    for (; *line; line = strchr(line, '\n') + 1) {
        const char *name = line + strcspn(line, "ABCDEFGHIJKLMNOPQRSTUVWXYZ");
        length += (size_t)snprintf(text + length, sizeof text - length, "%s%.*s",
                                   length ? " | " : "", (int)strcspn(name, "\n"), name);
        ck_assert_uint_lt(length, sizeof text);
    }
    return text;
}

static const struct {
    const char *source;
    const char *code;
} EXAMPLES[] = {
    /* A counted loop has one test, and only a variable that is read first gets a first value. */
    {"int f() { int i, sum; for (i = 0; i < 9; i++) sum += 3 * i; return sum; }",
     "LOAD_INT r1 0 | LOAD_INT r0 0 | MULTIPLY_K r2 r0 3 | ADD_INT r1 r1 r2 | ADD_K r0 r0 1 | "
     "IF_LESS_K r0 9 @2 | RETURN r1"},
    /* A private function's result is trusted; one that an heir can replace is not. */
    {"int h(); private int g() { return h() + g(); }",
     "CALL r0 0 0 (int) ; h | CALL r1 0 1 ; g | ADD_INT r0 r0 r1 | RETURN r0"},
    /* An operand is copied only if it changes before it is used. */
    {"int f(int i, int j) { return i - j++; }",
     "MOVE r2 r1 | ADD_K r1 r1 1 | SUBTRACT_INT r2 r0 r2 | RETURN r2"},
    {"int f(int i) { return i - i++; }",
     "MOVE r1 r0 | MOVE r2 r0 | ADD_K r0 r0 1 | SUBTRACT_INT r1 r1 r2 | RETURN r1"},
    /* An element goes straight into a local, unless a catch could see it there unchecked. */
    {"void f(int *a) { int n; n = a[1]; }", "INDEX_K r1 r0 1 (int) | RETURN_NIL"},
    {"void f(int *a) { int n; catch { n = a[1]; } }",
     "CATCH r2 @4 | INDEX_K r2 r0 1 (int) | MOVE r1 r2 | LEAVE | RETURN_NIL"},
    /* A check stays apart where a jump leads to it. */
    {"void f(mixed x) { int n; n = x ? x : x[0]; }",
     "IF_FALSE r0 @3 | MOVE r1 r0 | JUMP @4 | INDEX_K r1 r0 0 | CHECK r1 (int) | RETURN_NIL"},
    /* A local that a loop never uses as a whole is changed in place. */
    {"void f(string s, int i) { for (;;) s[i] = i; }",
     "LOAD_NIL r2 | STORE_PRIVATE r0 r1 r1 r2 | JUMP @1"},
    {"void f(int *a, int *b, int i) { for (;;) { a += b; a = a[i ..]; } }",
     "LOAD_NIL r3 | ADD_PRIVATE r0 r1 r3 | RANGE_PRIVATE r0 r2 r3 r3 | JUMP @1"},
    {"void f(string s, string t, int i) { for (;;) { s[i] = i; t = s; } }",
     "STORE r0 r2 r2 | MOVE r1 r0 | JUMP @0"},
    {"int *f(int *a, int n) { return a + ({ n }); }", "APPEND r2 r0 r1 | RETURN r2"},
    {"int f(float x, mixed y) { while (x >= 0.5 && y != nil) if (y) break; return 0; }",
     "LOAD_FLOAT r2 0.5 | IF_AT_MOST_FLOAT r2 r0 0 @7 | IF_NIL r1 @7 | IF_TRUE r1 @7 | "
     "LOAD_FLOAT r2 0.5 | IF_AT_MOST_FLOAT r2 r0 0 @7 | IF_NOT_NIL r1 @3 | LOAD_INT r2 0 | "
     "RETURN r2"},
    {"string f(string s) { return s + \"a\\n\" + (\"\\\"\" + 1.5); }",
     "LOAD_STRING r1 \"a\\x0a\\\"1.5\" | ADD r1 r0 r1 | RETURN r1"},
    {"string s; void f(mixed x) { s[0] = -x; }",
     "GET_GLOBAL r1 0 0 ; s | UNARY r2 r0 14 ; - | CHECK r2 (int) | IF_NOT_STRING r1 @9 | "
     "GET_GLOBAL r3 0 0 ; s | IF_UNEQUAL r3 r1 @9 | STORE_K r1 r2 0 | SET_GLOBAL r1 0 0 ; s | "
     "RETURN_NIL | STORE_K r1 r2 0 | RETURN_NIL"},
    {"void f(int i) { switch (i) { case 7 .. 5: i++; default: case -1: ; } }",
     "SWITCH_INT r0 -1:@2 5..7:@1 default:@2 | ADD_K r0 r0 1 | RETURN_NIL"},
    {"void f(string s) { switch (s) { case \"b\": case nil: s = s[1 ..]; } }",
     "SWITCH_STRING r0 nil:@1 \"b\":@1 default:@3 | LOAD_INT r1 1 | RANGE r0 r1 r0 1 | RETURN_NIL"},
    {"mixed f(object o) { return call_other(o, \"g\", status(o)[2]); }",
     "MOVE r1 r0 | MOVE r2 r0 | LOAD_INT r3 2 | CALL_KFUN r2 2 status_field | "
     "CALL_NAMED r1 1 \"g\" | RETURN r1"},
    {"atomic int f(int n) { rlimits (n; n) { return n; } }",
     "ATOMIC | RLIMITS r0 r0 1 | LEAVE | LEAVE | RETURN r0"},
};

START_TEST(code_is_tight)
{
    ck_assert_str_eq(instructions(EXAMPLES[_i].source), EXAMPLES[_i].code);
}
END_TEST

START_TEST(listing_gives_functions_and_lines)
{
    const Program *program = compile_source("/main", "int open();\n"
                                                     "string text(mixed x)\n"
                                                     "{\n"
                                                     "    return (string) x;\n"
                                                     "}\n");
    ck_assert_str_eq(compile_listing(program), "open: 0 parameters, 1 registers\n"
                                               "    0  line 1    UNDEFINED\n"
                                               "text: 1 parameters, 2 registers\n"
                                               "    0  line 4    CAST r1 r0 3 ; string\n"
                                               "    1  line 4    RETURN r1\n");
}
END_TEST

int main(void)
{
    TCase *tests = tcase_create("disassemble");
    tcase_add_checked_fixture(tests, compile_setup, compile_teardown);
    tcase_add_loop_test(tests, code_is_tight, 0, COUNT_OF(EXAMPLES));
    tcase_add_test(tests, listing_gives_functions_and_lines);
    return run_tests(tests);
}
