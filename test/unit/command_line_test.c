/* The command line: each mode, and each way to get it wrong. */
#include "config/command_line.h"
#include "test/unit/runner.h"

#include <string.h>

static char output[4096];
static char messages[4096];

/* The words of `text` are split at spaces. */
static CommandLine parse(const char *text)
{
    static char words[256];
    static char *argv[16];
    snprintf(words, sizeof words, "hydra %s", text);
    int argc = 0;
    char *rest = NULL;
    for (char *word = strtok_r(words, " ", &rest); word; word = strtok_r(NULL, " ", &rest)) {
        argv[argc++] = word;
    }
    output[0] = messages[0] = '\0';
    FILE *out = fmemopen(output, sizeof output, "w");
    FILE *faults = fmemopen(messages, sizeof messages, "w");
    CommandLine line = command_line_parse(argc, argv, out, faults);
    fclose(out);
    fclose(faults);
    return line;
}

START_TEST(serving_takes_a_config_and_snapshots)
{
    CommandLine line = parse("-8 world.conf new old --profile=stacks");
    ck_assert_int_eq(line.mode, COMMAND_SERVE);
    ck_assert_int_eq(line.executors, 8);
    ck_assert_str_eq(line.config, "world.conf");
    ck_assert_str_eq(line.snapshot, "new");
    ck_assert_str_eq(line.older, "old");
    ck_assert_str_eq(line.profile, "stacks");
    ck_assert(!line.cold);

    line = parse("--cold -- -odd");
    ck_assert(line.cold);
    ck_assert_int_ge(line.executors, 1);
    ck_assert_str_eq(line.config, "-odd");
    ck_assert_ptr_null(line.snapshot);
}
END_TEST

START_TEST(what_follows_run_and_check_is_theirs)
{
    CommandLine line = parse("-1 --profile p --run a.c --help -2");
    ck_assert_int_eq(line.mode, COMMAND_RUN);
    ck_assert_int_eq(line.executors, 1);
    ck_assert_str_eq(line.file, "a.c");
    ck_assert_int_eq(line.argument_count, 2);
    ck_assert_str_eq(line.arguments[0], "--help");

    line = parse("--check world.conf a.c b.c");
    ck_assert_int_eq(line.mode, COMMAND_CHECK);
    ck_assert_str_eq(line.config, "world.conf");
    ck_assert_int_eq(line.argument_count, 2);
    ck_assert_str_eq(line.arguments[1], "b.c");
}
END_TEST

START_TEST(other_modes)
{
    ck_assert_int_eq(parse("--verify s").mode, COMMAND_VERIFY);
    ck_assert_int_eq(parse("--kfuns").mode, COMMAND_KFUNS);
    ck_assert_int_eq(parse("--init w").mode, COMMAND_INIT);
    ck_assert_str_eq(parse("--init w").file, "w");
    ck_assert_int_eq(parse("--version").mode, COMMAND_DONE);
    ck_assert_str_eq(output, "hydra " HYDRA_VERSION "\n");
    ck_assert_int_eq(parse("c -h").mode, COMMAND_DONE);
    ck_assert_ptr_nonnull(strstr(output, "  --verify FILE   check a whole"));
}
END_TEST

static const char *const faulty[][2] = {
    {"", "name a configuration file"},
    {"-0 c", "-0: the number of executors must be between 1 and 256"},
    {"-257 c", "-257: the number of executors"},
    {"-2x c", "-2x: the number of executors"},
    {"--clod c", "unknown option --clod; did you mean --cold?"},
    {"-e c", "unknown option -e\n"},
    {"a b c d", "unexpected argument 'd'"},
    {"--verify a b", "unexpected argument 'b'"},
    {"c --init d", "unexpected argument 'c' before --init"},
    {"--verify", "--verify needs its FILE"},
    {"--profile --cold c", "--profile needs its FILE"},
    {"--cold=1 c", "--cold takes no argument"},
    {"--check c", "--check needs at least one FILE"},
    {"--init a --verify b", "--verify cannot be combined with --init"},
    {"--cold --verify b", "--cold cannot be combined with --verify"},
    {"--cold c s", "--cold starts afresh, so it cannot restore 's'"},
    {"--profile p --init d", "--profile cannot be combined with --init"},
};

START_TEST(faults_are_named)
{
    ck_assert_int_eq(parse(faulty[_i][0]).mode, COMMAND_INVALID);
    ck_assert_msg(strstr(messages, faulty[_i][1]) != NULL, "got %s", messages);
    ck_assert_str_eq(output, "");
}
END_TEST

int main(void)
{
    TCase *tests = tcase_create("command line");
    tcase_add_test(tests, serving_takes_a_config_and_snapshots);
    tcase_add_test(tests, what_follows_run_and_check_is_theirs);
    tcase_add_test(tests, other_modes);
    tcase_add_loop_test(tests, faults_are_named, 0, sizeof faulty / sizeof faulty[0]);
    return run_tests(tests);
}
