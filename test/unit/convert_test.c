/* Numbers to and from text: the edges of each range, and agreement with the C library. */
#include "test/unit/runner.h"
#include "vm/convert.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>

static void check_int(int64_t number)
{
    char expected[NUMBER_TEXT_SIZE];
    char text[NUMBER_TEXT_SIZE];
    (void)snprintf(expected, sizeof expected, "%" PRId64, number);
    size_t length = convert_int_to_text(number, text);
    text[length] = '\0';
    ck_assert_str_eq(text, expected);

    int64_t read;
    ck_assert(convert_text_to_int(text, length, &read));
    ck_assert_int_eq(read, number);
}

START_TEST(ints_of_every_length_go_to_text_and_back)
{
    check_int(INT64_MAX);
    check_int(INT64_MIN);
    for (int64_t power = 1000000000000000000; power != 0; power /= 10) {
        for (int64_t near = power - 1; near <= power + 1; near++) {
            check_int(near);
            check_int(-near);
        }
    }
}
END_TEST

START_TEST(ints_out_of_range_are_refused)
{
    static const char *const texts[] = {"9223372036854775808", "-9223372036854775809",
                                        "18446744073709551617", "-", "1-"};
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        int64_t number;
        ck_assert_msg(!convert_text_to_int(texts[i], strlen(texts[i]), &number), "%s", texts[i]);
    }
}
END_TEST

START_TEST(floats_are_laid_out_by_size)
{
    static const struct {
        double number;
        const char *text;
    } cases[] = {
        {-0.0, "0"},
        {-2.5, "-2.5"},
        {0.999999999999999, "1"},
        {1234567890123.25, "1234567890123.3"},
        {99999999999999.5, "1e+14"},
        {1200000.00000000047, "1200000"},
        {0.0012345678901234, "0.0012345678901234"},
        {0.00012345678901, "1.2345678901e-4"},
        {1e-13, "0.0000000000001"},
        {1e-14, "1e-14"},
        {-DBL_MAX, "-1.7976931348623e+308"},
        {-DBL_TRUE_MIN, "-4.9406564584125e-324"},
        {-INFINITY, "-inf"},
        {-NAN, "nan"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        char text[NUMBER_TEXT_SIZE];
        text[convert_float_to_text(cases[i].number, text)] = '\0';
        ck_assert_str_eq(text, cases[i].text);
    }
}
END_TEST

START_TEST(a_float_ends_where_lpc_says)
{
    static const struct {
        const char *text;
        size_t length;
    } cases[] = {{"1e", 1},  {"1.e+x", 2}, {"-.5e-1;", 6}, {"0x10", 1}, {"inf", 0},
                 {"nan", 0}, {"-.", 0},    {".e1", 0},     {" 1", 0},   {"1e999", 0}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        double number;
        ck_assert_uint_eq(convert_scan_float(cases[i].text, strlen(cases[i].text), &number),
                          cases[i].length);
    }
}
END_TEST

START_TEST(a_long_float_is_read_to_its_length_and_no_further)
{
    char text[1000];
    memset(text, '0', sizeof text);
    text[sizeof text - 3] = '.';
    text[sizeof text - 2] = '5';
    text[sizeof text - 1] = '9';
    double number;
    ck_assert(convert_text_to_float(text, sizeof text - 1, &number));
    ck_assert_double_eq(number, 0.5);
}
END_TEST

START_TEST(floats_round_to_ints_within_range)
{
    int64_t number;
    ck_assert(convert_float_to_int(-2.5, &number) && number == -3);
    ck_assert(convert_float_to_int(-0x1p63, &number) && number == INT64_MIN);
    ck_assert(!convert_float_to_int(0x1p63, &number));
    ck_assert(!convert_float_to_int(-INFINITY, &number));
}
END_TEST

int main(void)
{
    TCase *tests = tcase_create("convert");
    tcase_add_test(tests, ints_of_every_length_go_to_text_and_back);
    tcase_add_test(tests, ints_out_of_range_are_refused);
    tcase_add_test(tests, floats_are_laid_out_by_size);
    tcase_add_test(tests, a_float_ends_where_lpc_says);
    tcase_add_test(tests, a_long_float_is_read_to_its_length_and_no_further);
    tcase_add_test(tests, floats_round_to_ints_within_range);
    return run_tests(tests);
}
