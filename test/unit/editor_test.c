/* The editor's ropes, patterns, limits and hotboot bytes, without a server. */
#include "kernel/kfun/editor/encoding.h"
#include "test/unit/runner.h"

#include <regex.h>
#include <stdio.h>

static unsigned seed = 1;

static size_t below(size_t bound)
{
    return (size_t)rand_r(&seed) % bound;
}

/* Random cuts and joins, beside the same on a string with a letter for each line. */
START_TEST(rope_agrees_with_a_flat_text)
{
    Rope *rope = NULL;
    Buffer flat = {0};
    for (int round = 0; round < 3000; round++) {
        char letter = (char)('a' + below(26));
        rope = rope_join(rope, rope_of_line(&letter, 1));
        buffer_append(&flat, &letter, 1);

        size_t start = below(flat.count);
        size_t end = start + below(flat.count - start + 1);
        size_t cut = flat.count > 500 ? below(flat.count) : 0;
        Rope *old = rope;
        rope = rope_join(rope_slice(old, start, end), rope_slice(old, cut, flat.count));
        ck_assert(rope_line(old, start).text[0] == flat.items[start]);
        rope_release(old);

        Buffer next = {0};
        buffer_append(&next, flat.items + start, end - start);
        buffer_append(&next, flat.items + cut, flat.count - cut);
        VECTOR_FREE(flat);
        flat = next;
        ck_assert_uint_eq(rope_lines(rope), flat.count);
        ck_assert_uint_eq(rope_bytes(rope), 2 * flat.count);
    }
    for (size_t i = 0; i < flat.count; i++) {
        ck_assert(rope_line(rope, i).text[0] == flat.items[i]);
    }
    rope_release(rope);
    VECTOR_FREE(flat);
}
END_TEST

static Pattern pattern;
static Matcher matcher;

/* Whether there is a match, and where it starts, do not depend on how a matcher chooses. */
START_TEST(pattern_finds_what_posix_finds)
{
    static const char *const parts[] = {"a", "b", ".", "a*", "b*", ".*", "[ab]", "[^a]*", "c"};
    for (int round = 0; round < 2000; round++) {
        Buffer source = {0};
        for (size_t i = below(5) + 1; i > 0; i--) {
            buffer_printf(&source, "%s", parts[below(COUNT_OF(parts))]);
        }
        buffer_printf(&source, "%s", below(4) == 0 ? "$" : "");
        char text[9] = {0};
        for (size_t i = below(sizeof text); i > 0; i--) {
            text[i - 1] = (char)('a' + below(3));
        }
        regex_t posix;
        regmatch_t wanted;
        ck_assert_int_eq(regcomp(&posix, buffer_text(&source), 0), 0);
        bool exists = regexec(&posix, text, 1, &wanted, 0) == 0;
        ck_assert_ptr_null(pattern_compile(&pattern, buffer_text(&source), false));
        matcher_start(&matcher, &pattern, (Line){text, strlen(text)});
        ck_assert_msg(matcher_find(&matcher, 0) == exists, "%s in %s", source.items, text);
        ck_assert(!exists || matcher.extents[0].start == (size_t)wanted.rm_so);
        regfree(&posix);
        VECTOR_FREE(source);
    }
}
END_TEST

START_TEST(pattern_work_is_the_product_of_the_lengths)
{
    static char text[LINE_LIMIT + 1];
    char source[PATTERN_SIZE] = {0};
    memset(text, 'a', LINE_LIMIT);
    for (size_t i = 0; i < PATTERN_SIZE - 2; i++) {
        source[i] = "a*"[i % 2];
    }
    source[PATTERN_SIZE - 2] = 'b';
    ck_assert_ptr_null(pattern_compile(&pattern, source, false));
    matcher_start(&matcher, &pattern, (Line){text, LINE_LIMIT});
    ck_assert(!matcher_find(&matcher, 0));
    ck_assert_uint_le(matcher.work, (size_t)2 * PATTERN_SIZE * LINE_LIMIT);
}
END_TEST

static char reply[1024];

static const char *give(EditorSession *session, const char *line, int64_t work)
{
    EditorHost host = {.output_limit = sizeof reply - 1, .work_left = work};
    Command *command = command_new(session, &host, line, strlen(line));
    const Buffer *output = command_run(command);
    ck_assert_ptr_nonnull(output);
    snprintf(reply, sizeof reply, "%.*s", (int)output->count, output->count ? output->items : "");
    command_free(command);
    return reply;
}

static EditorSession *busy_session(void)
{
    static const char *const lines[] = {"a",        "one", "two",    "three", ".",  "2kq", "1y z",
                                        "set sw=2", "f n", "1s/o/0", "/thr/", "2c", "deux"};
    EditorSession *session = session_new();
    session->owner = UINT64_C(0x700000005);
    for (size_t i = 0; i < COUNT_OF(lines); i++) {
        give(session, lines[i], WORK_LIMIT);
    }
    return session;
}

START_TEST(a_command_out_of_work_stops_and_can_be_undone)
{
    EditorSession *session = busy_session();
    give(session, ".", WORK_LIMIT);
    ck_assert_str_eq(give(session, "g/^/s/$/!/", 2000), "Command stopped: too much work at once\n");
    ck_assert_str_eq(give(session, "%p", WORK_LIMIT), "0ne!\ndeux\nthree\n");
    give(session, "u", WORK_LIMIT);
    ck_assert_str_eq(give(session, "%p", WORK_LIMIT), "0ne\ndeux\nthree\n");
    session_free(session);
}
END_TEST

static Buffer encoded_session(void)
{
    SessionList sessions = {0};
    EditorSession *session = busy_session();
    LIST_INSERT_HEAD(&sessions, session, link);
    Buffer bytes = {0};
    sessions_encode(&sessions, &bytes);
    session_free(session);
    return bytes;
}

START_TEST(a_session_survives_encoding)
{
    Buffer bytes = encoded_session();
    SessionList sessions = {0};
    ck_assert(sessions_decode(&sessions, &bytes));
    EditorSession *session = LIST_FIRST(&sessions);
    ck_assert_ptr_null(LIST_NEXT(session, link));
    ck_assert_uint_eq(session->owner, UINT64_C(0x700000005));

    static const char *const steps[][2] = {
        {".", ""},
        {"%p", "0ne\ndeux\nthree\n"},
        {"u", "two\n"},
        {"'q=", "2\n"},
        {"//", "three\n"},
        {"2s", "tw0\n"},
        {"pu z", "one\n"},
        {">", "  one\n"},
        {"f", "\"n\" [Not edited] [Modified] line 3 of 4 --75%--\n"},
    };
    for (size_t i = 0; i < COUNT_OF(steps); i++) {
        ck_assert_str_eq(give(session, steps[i][0], WORK_LIMIT), steps[i][1]);
    }
    session_free(session);
    VECTOR_FREE(bytes);
}
END_TEST

START_TEST(damaged_bytes_are_refused)
{
    Buffer bytes = encoded_session();
    SessionList sessions = {0};
    for (size_t i = 0; i < bytes.count; i++) {
        ck_assert(!sessions_decode(&sessions, &(Buffer){.items = bytes.items, .count = i}));
        bytes.items[i] ^= 2;
        ck_assert(!sessions_decode(&sessions, &bytes));
        bytes.items[i] ^= 2;
    }
    ck_assert(LIST_EMPTY(&sessions));
    VECTOR_FREE(bytes);
}
END_TEST

int main(void)
{
    TCase *tests = tcase_create("editor");
    tcase_set_timeout(tests, 60);
    tcase_add_test(tests, rope_agrees_with_a_flat_text);
    tcase_add_test(tests, pattern_finds_what_posix_finds);
    tcase_add_test(tests, pattern_work_is_the_product_of_the_lengths);
    tcase_add_test(tests, a_command_out_of_work_stops_and_can_be_undone);
    tcase_add_test(tests, a_session_survives_encoding);
    tcase_add_test(tests, damaged_bytes_are_refused);
    return run_tests(tests);
}
