/* Compile errors: their place and wording, and that each mistake gives exactly one. */
#include "test/unit/compile_fixture.h"
#include "test/unit/runner.h"

static const struct {
    const char *source;
    const char *errors;
} EXAMPLES[] = {
    /* Names. */
    {"void f() { int count; cuont = 1; cuont++; }",
     "1:23: variable cuont is not declared; did you mean count?\n"},
    {"inherit \"/a\"; void f() { mvoe(nil); }",
     "1:26: function mvoe() is not declared above this call; did you mean move()?\n"},
    {"inherit \"/a\"; void f() { secret = 1; inner(); }",
     "1:26: variable secret of /a is private\n1:38: function inner() of /a is private\n"},
    {"inherit base \"/a\"; void f() { bsae::id(); base::f(); }",
     "1:31: no inherit has the label bsae; did you mean base::?\n"
     "1:43: /a, inherited as base, has no function f()\n"},
    {"void f(mixed x) { x = f; x(); x = NULL; }",
     "1:23: f is a function, not a variable; did you mean f()?\n"
     "1:26: x is a variable, not a function\n"
     "1:35: variable NULL is not declared; did you mean nil?\n"},
    {"int n;\nstring n;\nvoid f() { n = 1; n = \"s\"; }",
     "2:8: variable n is already declared, at line 1\n"},

    /* Types. */
    {"inherit \"/a\"; void f() { move(\"x\", 1); move(); }",
     "1:31: argument 1 of move() is string, expected object\n"
     "1:36: argument 2 of move() is int, expected string\n"
     "1:40: move() takes 1 or 2 arguments, but gets 0\n"},
    {"void f(float r) { r = 1; r *= 2; }",
     "1:21: cannot assign int to r, which is float; write the number with a decimal point\n"
     "1:28: operator * cannot take float and int; cast one side, since int and float never mix\n"},
    {"void f(string s, int *a) { if (s == 0) a += 1; }",
     "1:34: cannot compare string with int; did you mean nil?\n"
     "1:42: operator + cannot take int * and int; write ({ x }) for a single element\n"},
    {"void g() { return 1; } int h() { return g() + 1; }",
     "1:12: g() is void, so it cannot return a value\n"
     "1:41: g() is void, so it has no value to use\n"},
    {"int f() { return -(missing + 1.0)[2] * \"s\"; }", "1:20: variable missing is not declared\n"},
    {"object \"x\" o; void f() { o = 1; }", "1:8: \"x\" is not a valid object type\n"},
    {"int f() { return (int) \"1\\n2\"; }", "1:18: \"1?2\" cannot be converted to int\n"},
    {"void f(int i) { switch (i) {\ncase 1 .. 5:\ncase 3: ; } }",
     "3:6: this case label overlaps the one at line 2\n"},

    /* Inheritance. */
    {"inherit \"/a\";\ninherit \"/b\";",
     "2:1: id() is inherited from both /a and /b, so this program must define it\n"},
    {"inherit \"/a\"; string open(int n) { } void fixed() { }",
     "1:22: string open(int) does not match the prototype int open(int), inherited from /a\n"
     "1:43: fixed() cannot be redefined: it is nomask in /a\n"},
    {"inherit \"/none\"; void f() { g(); }", "1:9: cannot inherit \"/none\"\n"},

    /* Syntax, and going on after it. */
    {"void f(int a) {\n a = 1\n a = 2;\n a = b\n}\nvoid g() { g(1); }",
     "3:2: expected ';' at the end of line 2\n4:6: variable b is not declared\n"
     "6:12: g() takes 0 arguments, but gets 1\n"},
    {"void f(int i) { i = (i + 1; i = 2;\n i = i +;\n i = 3;\n f(i i); }",
     "1:27: expected ')' before ';'\n2:9: expected an expression before ';'\n"
     "4:6: expected ',' or ')' before 'i'\n"},
    {"int n = 1; int f() { return n; }",
     "1:7: a declaration cannot give a value; assign it in a function such as create()\n"},
    {"void f() { for (int i = 0; i < 3; i++) { i++; } }",
     "1:17: for cannot declare i; do that at the top of a block\n"},
    {"void f(int *a) { foreach (i : a) { i++; } }",
     "1:18: there is no foreach; use a for loop with an index\n"},
    {"void f() { char *x; int n; x = n; retrun 1; }",
     "1:12: char is not a type or a keyword\n"
     "1:35: retrun is not a type or a keyword; did you mean return?\n"},
    {"public void f() { }\nvoid g() { f(); }", "1:8: public is not a type or a modifier\n"},
    {"void f(int) { }\nvoid g() { f(1); }", "1:11: expected a name before ')'\n"},
    {"void f() {\n if (1) {\n}\nvoid g() { }\nvoid h() { }",
     "4:6: g() cannot be defined inside f(); is a '}' missing above?\n"},
    {"void f() {\n f();", "2:6: the file ends inside f(); is a '}' missing?\n"},
    {"int new;", "1:5: expected a name before the keyword 'new'\n"},
    {"string f() { return \"a\" \"b\"; }", "1:25: adjacent strings are not joined; use +\n"},
    {"int f() { return 089 + 1 +; }",
     "1:18: '089' starts with 0, so it is octal and cannot hold an 8 or a 9\n"},
};

START_TEST(each_mistake_gives_one_error)
{
    compile_source("/a", "private int secret; int open(int n); int id() { return 1; }"
                         "nomask void fixed() { } private void inner() { }"
                         "void move(object to, varargs string how) { }");
    compile_source("/b", "int id() { return 2; }");
    ck_assert_ptr_null(compile_source("/main", EXAMPLES[_i].source));
    ck_assert_str_eq(compile_errors(), EXAMPLES[_i].errors);
}
END_TEST

int main(void)
{
    TCase *tests = tcase_create("compile errors");
    tcase_add_checked_fixture(tests, compile_setup, compile_teardown);
    tcase_add_loop_test(tests, each_mistake_gives_one_error, 0, COUNT_OF(EXAMPLES));
    return run_tests(tests);
}
