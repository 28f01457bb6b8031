/* Telnet input does not depend on where packets end or on a hotboot between any two bytes. */
#include "net/telnet.h"
#include "test/unit/runner.h"

#include <string.h>

#define SPAN(literal) ((Span){literal, sizeof(literal) - 1})

static Bytes lines;
static Bytes replies;

static void clear(void)
{
    bytes_clear(&lines);
    bytes_clear(&replies);
}

static void expect_bytes(Span got, Span wanted)
{
    ck_assert_uint_eq(got.length, wanted.length);
    ck_assert(got.length == 0 || memcmp(got.first, wanted.first, got.length) == 0);
}

static void expect_line(Span wanted)
{
    ck_assert_uint_ne(lines.length, 0);
    expect_bytes(bytes_first_record(&lines), wanted);
    bytes_drop_record(&lines);
}

static Terminal *reboot(Terminal *old)
{
    Bytes state = {0};
    terminal_save(old, &state);
    terminal_free(old);
    Terminal *terminal = terminal_create();
    Reader reader = {.rest = bytes_span(&state)};
    terminal_load(terminal, &reader);
    ck_assert(!reader.failed && reader.rest.length == 0);
    bytes_clear(&state);
    return terminal;
}

START_TEST(a_hotboot_at_any_byte_changes_nothing)
{
    Span input = SPAN("onx\be\r\n\377\376\003tw\377\377o\r\0\377\372\030x\377\377\r\n\377\360"
                      "\377\373\042thr\377\361ee\rrest");
    for (size_t cut = 0; cut <= input.length; cut++) {
        Terminal *terminal = terminal_create();
        terminal_receive(terminal, (Span){input.first, cut}, &lines, &replies);
        terminal = reboot(terminal);
        terminal_receive(terminal, (Span){input.first + cut, input.length - cut}, &lines, &replies);
        terminal_finish(terminal, &lines);
        expect_line(SPAN("one"));
        expect_line(SPAN("tw\377o"));
        expect_line(SPAN("three"));
        expect_line(SPAN("rest"));
        ck_assert_uint_eq(lines.length, 0);
        expect_bytes(bytes_span(&replies), SPAN("\377\374\003\377\372\042\001\001\377\360"));
        ck_assert(terminal_wants_go_ahead(terminal));
        terminal_free(terminal);
        clear();
    }
}
END_TEST

/* Among them are those that libtelnet would parse, and the one that starts compression. */
START_TEST(no_subnegotiation_has_any_effect)
{
    Terminal *terminal = terminal_create();
    for (int option = 0; option < 255; option++) {
        const char input[] = {'a', '\377', '\372', (char)option, 1, 2, '\377', '\360', 'b', '\n'};
        terminal_receive(terminal, (Span){input, sizeof input}, &lines, &replies);
        expect_line(SPAN("ab"));
    }
    ck_assert_uint_eq(lines.length + replies.length, 0);
    terminal_free(terminal);
}
END_TEST

START_TEST(random_bytes_give_the_same_in_any_pieces)
{
    static const char alphabet[] = "\377\377\377\360\372\373\374\375\376\364\003\006\042\r\n\0\bx";
    static char input[50000];
    unsigned seed = 1;
    for (size_t i = 0; i < sizeof input; i++) {
        input[i] = alphabet[(size_t)rand_r(&seed) % (sizeof alphabet - 1)];
    }
    Terminal *whole = terminal_create();
    terminal_receive(whole, (Span){input, sizeof input}, &lines, &replies);
    terminal_free(whole);
    ck_assert(lines.length > 100 && replies.length > 100);

    Bytes other_lines = {0};
    Bytes other_replies = {0};
    Terminal *terminal = terminal_create();
    for (size_t start = 0; start < sizeof input; start += 5) {
        terminal_receive(terminal, (Span){input + start, 5}, &other_lines, &other_replies);
    }
    terminal_free(terminal);
    expect_bytes(bytes_span(&other_lines), bytes_span(&lines));
    expect_bytes(bytes_span(&other_replies), bytes_span(&replies));
    bytes_clear(&other_lines);
    bytes_clear(&other_replies);
}
END_TEST

START_TEST(output_never_splits_a_pair)
{
    ck_assert_uint_eq(terminal_put_text(&replies, SPAN("a\n\377b"), 4), 2);
    expect_bytes(bytes_span(&replies), SPAN("a\r\n"));
    ck_assert_uint_eq(terminal_put_text(&replies, SPAN("\377b"), 3), 2);
    expect_bytes(bytes_span(&replies), SPAN("a\r\n\377\377b"));
}
END_TEST

int main(void)
{
    TCase *tests = tcase_create("telnet");
    tcase_add_checked_fixture(tests, NULL, clear);
    tcase_add_test(tests, a_hotboot_at_any_byte_changes_nothing);
    tcase_add_test(tests, no_subnegotiation_has_any_effect);
    tcase_add_test(tests, random_bytes_give_the_same_in_any_pieces);
    tcase_add_test(tests, output_never_splits_a_pair);
    return run_tests(tests);
}
