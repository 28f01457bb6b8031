/* The preprocessor through its interface: tokens, positions, messages, limits and recordings. */
#include "test/unit/runner.h"
#include "test/unit/source_fixture.h"

static const char *const FILES[] = {"/include/one.h",
                                    "#define ONE 1\nfirst\n",
                                    "/lib/outer.h",
                                    "#include \"../lib/./inner.h\"",
                                    "/lib/inner.h",
                                    "__FILE__",
                                    "/saved.h",
                                    "\ufeff#define SAVED \\\r\n 2 // no newline",
                                    "/self.h",
                                    "#include \"self.h\"\n",
                                    "/empty.h",
                                    "",
                                    NULL};

typedef struct {
    const char *source;
    const char *expected;
} Example;

/* Sources, and their tokens on one line. */
static const Example EXPANSIONS[] = {
    {"", ""},
    {"a+++b 1..2 1...2 1.5..2 0x1e+1 a<-1", "a ++ + b 1 .. 2 1 ... 2 1.5 .. 2 0x1e + 1 a <- 1"},
    {"ANSWER __DGD__ __LINE__ __FILE__", "42 1 1 \"/main.c\""},
    {"#define f(a) a*g\n#define g(a) f(a)\nf(2)(9)", "2 * 9 * g"},
    {"#define a b\n#define b a\n#define I(x) x\nI(a) I(I(b))", "a b"},
    {"#define f(x) x\nf\n#define Q 1\n(Q)", "f ( 1 )"},
    {"#define C(a, b) [a ## b]\nC(,) C(x,) C(,y) C(x y,z w)", "[ ] [ x ] [ y ] [ x yz w ]"},
    {"#define C(a, b, c) a##b##c\nC(1,e,3) C(0x,f,f) C(a,,c) C(x,1a,)", "1e3 0xff ac x1a"},
    {"#define C(a, b) a ## b\nC(+,x) C(-,>)", "+ x ->"},
    {"#define S(x) #x\nS( a  \"\\n\" $ ) S()", "\"a \\\"\\\\n\\\" $\" \"\""},
    {"#define int float\n#define UNUSED it's $ 09\nint", "float"},
    {"#if (-9223372036854775807 - 1) / -1 < 0 && 1 << 64\nyes\n#endif", "yes"},
    {"#define D defined(X)\n#define X\n#if D\nyes\n#endif", "yes"},
    {"#if 0\n\"/*\"\n#elif 1\nyes\n#elif 1 / 0\n#else\n#endif", "yes"},
    {"#include <one.h>\n#include \"one.h\"\nONE", "first first 1"},
    {"#define H <one.h>\n#include H", "first"},
    {"#include <.//one.h>", "first"},
    {"#include \"lib/outer.h\"", "\"/lib/inner.h\""},
    {"#include \"/../empty.h\"\nx", "x"},
    {"#include \"saved.h\"\r\nSAVED \"caf\u00e9 \\\r\nau lait\"", "2 \"caf\u00e9 au lait\""},
};

/* Sources, and all that is reported about them. */
static const Example ERRORS[] = {
    {"a\n  $ b @", "/main.c:2:3: stray '$'\n/main.c:2:7: stray '@'\n"},
    {"x = \"open;\n", "/main.c:1:5: string is not closed on its line: \"open;\n"},
    {"'\u00e9'", "/main.c:1:1: character constant '\\xc3\\xa9' must hold exactly one byte\n"},
    {"a\u00a0b", "/main.c:1:2: stray '\\xc2\\xa0': a no-break space; use a plain one\n"},
    {"\xff\xfei", "/main.c:1:1: file is in UTF-16; save it as UTF-8\n"},
    {"089", "/main.c:1:1: '089' starts with 0, so it is octal and cannot hold an 8 or a 9\n"},
    {"9223372036854775808", "/main.c:1:1: '9223372036854775808' is too large for an int\n"},
    {"1e999", "/main.c:1:1: '1e999' is too large for a float\n"},
    {"\n/* a\nb\n", "/main.c:3:1: the comment that starts on line 2 is not closed\n"},
    {"// one\rint two;\r", "/main.c:1:1: lines end in CR alone; save the file with LF or CR LF\n"},
    {"#error no  100%s\r\n", "/main.c:1:2: #error no 100%s\n"},
    {"#if 1\n#if 0\n#endif", "/main.c:3:7: the #if on line 1 has no #endif in this file\n"},
    {"#if (1\n#endif", "/main.c:1:7: expected ')' in #if, found the end of the line\n"},
    {"#define M(a) a\nM(1, 2)", "/main.c:2:7: macro M takes 1 argument, not 2\n"},
    {"#define M(a) a\nM(1\n\n", "/main.c:2:2: the call of macro M has no closing ')'\n"},
    {"#include <one.h>\n#define ONE 2",
     "/main.c:2:14: macro ONE is already defined differently at /include/one.h:1\n"},
    {"#include <two.h>\n$",
     "/main.c:1:10: cannot include '<two.h>': no such file, or access is denied\n"},
    {"#include \"self.h\"", "/self.h:1:10: includes are nested more than 64 deep\n"},
};

/* A source is `head`, then `opening` n times, `middle`, and `closing` n times. */
static const struct {
    const char *head, *opening, *middle, *closing;
    int most;
    const char *refusal;
} LIMITS[] = {
    {"", "#if 1\n", "", "#endif\n", 1000, "#if is nested more than 1000 deep"},
    {"#if 0\n#elif ", "(", "1", ")", 199, "#if expression is nested more than 200 deep"},
    {"#if ", "!", "1", "", 199, "#if expression is nested more than 200 deep"},
    {"#if ", "0?0:", "1", "", 199, "#if expression is nested more than 200 deep"},
    {"#define I(x) x\n", "I(", "1", ")", 201, "macro calls are nested more than 200 deep"},
    {"#define M(", "a,", "a) 1", "", 254, "macro M has more than 255 parameters"},
    {"", "#include \"empty.h\"\n", "", "", 10000, "more than 10000 includes"},
    {"#include \"", "/", "empty.h\"", "", 1016, "the name in #include is longer than 1023 bytes"},
};

/* Macros whose expansion doubles with each of the 60 calls of D. */
static const Example EXPLOSIONS[] = {
    {"#define D(x) x x\n", "macros expand to more than 2000000 tokens"},
    {"#define C(x) x ## x\n#define D(x) C(x)\n", "larger than 32 MiB"},
    {"#define S(x) #x\n#define D(x) S(x)\n", "larger than 32 MiB"},
};

static const char PROGRAM[] = "#include <one.h>\n"
                              "#define TWICE(x) x + \\\n x\n"
                              "int f() { return TWICE(ONE) - -0x10; } /* one\n two */ 'a'\n"
                              "#pragma unconstrained_float\n"
                              "#line 1000000000 \"a\\\"b\\n.y\"\n"
                              "\n\n\n\n\n\n\n\n\n\n\n\n1.5e3 \"\\0\\0007\\\\\\r\\n\\\"\" // end\n";

static void repeat(Buffer *buffer, const char *text, int count)
{
    for (int i = 0; i < count; i++) {
        buffer_append(buffer, text, strlen(text));
    }
}

static void assert_reported(const char *source, const char *message)
{
    SourceFixture fixture;
    preprocessor_text(source_fixture_open(&fixture, FILES, source));
    const char *errors = buffer_text(&fixture.errors);
    ck_assert_msg(message != NULL ? strstr(errors, message) != NULL : *errors == '\0',
                  "reported: %.200s", errors);
    source_fixture_free(&fixture);
}

/* Returns how many tokens there were. */
static int assert_same_tokens(Preprocessor *left, Preprocessor *right)
{
    for (int count = 0;; count++) {
        Token one = preprocessor_next(left);
        Token other = preprocessor_next(right);
        ck_assert_int_eq(one.kind, other.kind);
        ck_assert_uint_eq(preprocessor_pragmas(left), preprocessor_pragmas(right));
        if (one.kind == TOKEN_END) {
            ck_assert_int_eq(preprocessor_error_count(left) + preprocessor_error_count(right), 0);
            return count;
        }
        ck_assert_str_eq(one.position.file, other.position.file);
        ck_assert_int_eq(one.position.line, other.position.line);
        ck_assert_int_eq(one.integer, other.integer);
        ck_assert_uint_eq(one.length, other.length);
        ck_assert(one.length == 0 || memcmp(one.text, other.text, one.length) == 0);
    }
}

START_TEST(expands)
{
    SourceFixture fixture;
    Buffer joined = {0};
    SourceText text =
        preprocessor_text(source_fixture_open(&fixture, FILES, EXPANSIONS[_i].source));
    char *lines = memory_text(text.bytes, text.length);

    for (char *rest = lines, *line; (line = strsep(&rest, "\n")) != NULL;) {
        if (*line != '\0' && *line != '#') {
            buffer_printf(&joined, "%s%s", joined.count != 0 ? " " : "", line);
        }
    }
    ck_assert_str_eq(buffer_text(&fixture.errors), "");
    ck_assert_str_eq(buffer_text(&joined), EXPANSIONS[_i].expected);
    free(lines);
    VECTOR_FREE(joined);
    source_fixture_free(&fixture);
}
END_TEST

START_TEST(reports)
{
    SourceFixture fixture;
    preprocessor_text(source_fixture_open(&fixture, FILES, ERRORS[_i].source));
    ck_assert_str_eq(buffer_text(&fixture.errors), ERRORS[_i].expected);
    source_fixture_free(&fixture);
}
END_TEST

START_TEST(tokens_have_values_and_places)
{
    SourceFixture fixture;
    Preprocessor *preprocessor = source_fixture_open(
        &fixture, NULL,
        "#define N(x) x\nwhile na\\\nme\n  name N(0xffffffffffffffff) .25 '\\xff' \"a\\0b\"");

    ck_assert_int_eq(preprocessor_next(preprocessor).kind, TOKEN_WHILE);
    Token name = preprocessor_next(preprocessor);
    Token token = preprocessor_next(preprocessor);
    ck_assert_str_eq(name.text, "name");
    ck_assert_ptr_eq(name.text, token.text);
    ck_assert_int_eq(token.position.line, 4);
    ck_assert_int_eq(token.position.column, 3);
    token = preprocessor_next(preprocessor);
    ck_assert_int_eq(token.integer, -1);
    ck_assert_int_eq(token.position.column, 8);
    ck_assert_double_eq(preprocessor_next(preprocessor).real, 0.25);
    ck_assert_int_eq(preprocessor_next(preprocessor).integer, 255);
    token = preprocessor_next(preprocessor);
    ck_assert_uint_eq(token.length, 3);
    ck_assert_mem_eq(token.text, "a\0b", 4);
    ck_assert_int_eq(preprocessor_next(preprocessor).kind, TOKEN_END);
    ck_assert_int_eq(preprocessor_next(preprocessor).kind, TOKEN_END);
    source_fixture_free(&fixture);
}
END_TEST

START_TEST(a_windows_file_reads_like_a_clean_one)
{
    SourceFixture clean;
    SourceFixture saved;
    Buffer source = {0};

    buffer_printf(&source, "\ufeff");
    for (const char *cursor = PROGRAM; cursor[1] != '\0'; cursor++) {
        buffer_printf(&source, *cursor == '\n' ? "\r%c" : "%c", *cursor);
    }
    ck_assert_int_eq(assert_same_tokens(source_fixture_open(&clean, FILES, PROGRAM),
                                        source_fixture_open(&saved, FILES, buffer_text(&source))),
                     18);
    VECTOR_FREE(source);
    source_fixture_free(&clean);
    source_fixture_free(&saved);
}
END_TEST

START_TEST(a_recording_replays)
{
    SourceFixture recorded;
    SourceFixture fresh;
    SourceFixture replay;

    preprocessor_record(source_fixture_open(&recorded, FILES, PROGRAM));
    while (preprocessor_next(recorded.preprocessor).kind != TOKEN_END) {
    }
    preprocessor_open_recording(source_fixture_start(&replay, NULL), "/main.c",
                                preprocessor_recording(recorded.preprocessor));
    ck_assert_int_eq(
        assert_same_tokens(source_fixture_open(&fresh, FILES, PROGRAM), replay.preprocessor), 18);
    ck_assert_uint_eq(preprocessor_pragmas(replay.preprocessor), PRAGMA_UNCONSTRAINED_FLOAT);
    ck_assert_int_eq(replay.callbacks, 0);
    source_fixture_free(&recorded);
    source_fixture_free(&fresh);
    source_fixture_free(&replay);
}
END_TEST

START_TEST(each_limit_is_exact)
{
    for (int count = LIMITS[_i].most; count <= LIMITS[_i].most + 1; count++) {
        Buffer source = {0};
        repeat(&source, LIMITS[_i].head, 1);
        repeat(&source, LIMITS[_i].opening, count);
        repeat(&source, LIMITS[_i].middle, 1);
        repeat(&source, LIMITS[_i].closing, count);
        repeat(&source, "\n#endif", strstr(LIMITS[_i].head, "#if") != NULL);
        assert_reported(buffer_text(&source), count > LIMITS[_i].most ? LIMITS[_i].refusal : NULL);
        VECTOR_FREE(source);
    }
}
END_TEST

START_TEST(runaway_macros_are_refused)
{
    Buffer source = {0};
    repeat(&source, EXPLOSIONS[_i].source, 1);
    repeat(&source, "D(", 60);
    repeat(&source, "a", 1);
    repeat(&source, ")", 60);
    assert_reported(buffer_text(&source), EXPLOSIONS[_i].expected);
    VECTOR_FREE(source);
}
END_TEST

START_TEST(a_file_of_errors_is_given_up)
{
    Buffer source = {0};
    repeat(&source, "$", 1000);
    assert_reported(buffer_text(&source), "1:50: stray '$' (giving up after 50 errors)\n");
    VECTOR_FREE(source);
}
END_TEST

/* The sanitizer build's leak check is half of this test. */
START_TEST(any_callback_may_leave)
{
    static SourceFixture fixture;

    source_fixture_start(&fixture, FILES);
    fixture.leaving_callback = _i;
    if (setjmp(fixture.exit) == 0) {
        static const char SOURCE[] =
            "#include \"lib/outer.h\"\n#define M(a) \\\n a\n#if M(M(1, 2))\n#endif\n$";
        preprocessor_open(fixture.preprocessor, "/main.c",
                          &(SourceText){SOURCE, sizeof SOURCE - 1});
        preprocessor_text(fixture.preprocessor);
    }
    ck_assert_int_eq(fixture.callbacks, _i);
    source_fixture_free(&fixture);
}
END_TEST

/* Any mix of fragments ends, and what has no error replays. */
START_TEST(fragments_in_any_order)
{
    static const char *const FRAGMENTS[] = {"\n#define A",
                                            "\n#define F(x,y)",
                                            "\n#define G(x)",
                                            "\n#undef A",
                                            "\n#if",
                                            "\n#else\n",
                                            "\n#endif\n",
                                            "\n#include",
                                            "\n#line",
                                            "<one.h>",
                                            " A",
                                            " F(",
                                            " G(",
                                            " G",
                                            "x",
                                            " y",
                                            ")",
                                            ")",
                                            ",",
                                            "\n",
                                            "\n",
                                            "#",
                                            "##",
                                            "0x",
                                            "1",
                                            ".",
                                            "\"",
                                            "'",
                                            "\\",
                                            "/",
                                            "*",
                                            " defined",
                                            " __LINE__",
                                            "\"s\"",
                                            "\r"};
    unsigned seed = 1;

    for (int round = 0; round < 3000; round++) {
        SourceFixture first;
        SourceFixture again;
        SourceFixture replay;
        Buffer source = {0};
        for (int count = 1 + round % 24; count > 0; count--) {
            repeat(&source, FRAGMENTS[rand_r(&seed) % COUNT_OF(FRAGMENTS)], 1);
        }
        SourceText text =
            preprocessor_text(source_fixture_open(&first, FILES, buffer_text(&source)));
        if (first.errors.count == 0) {
            preprocessor_open_recording(source_fixture_start(&replay, NULL), "/main.c", text);
            assert_same_tokens(source_fixture_open(&again, FILES, source.items),
                               replay.preprocessor);
            source_fixture_free(&again);
            source_fixture_free(&replay);
        }
        source_fixture_free(&first);
        VECTOR_FREE(source);
    }
}
END_TEST

int main(void)
{
    TCase *tests = tcase_create("preprocessor");

    tcase_set_timeout(tests, 60);
    tcase_add_loop_test(tests, expands, 0, COUNT_OF(EXPANSIONS));
    tcase_add_loop_test(tests, reports, 0, COUNT_OF(ERRORS));
    tcase_add_test(tests, tokens_have_values_and_places);
    tcase_add_test(tests, a_windows_file_reads_like_a_clean_one);
    tcase_add_test(tests, a_recording_replays);
    tcase_add_loop_test(tests, each_limit_is_exact, 0, COUNT_OF(LIMITS));
    tcase_add_loop_test(tests, runaway_macros_are_refused, 0, COUNT_OF(EXPLOSIONS));
    tcase_add_test(tests, a_file_of_errors_is_given_up);
    tcase_add_loop_test(tests, any_callback_may_leave, 1, 6);
    tcase_add_test(tests, fragments_in_any_order);
    return run_tests(tests);
}
