/* The configuration file: what it may hold, and what is said about its faults. */
#include "config/config.h"
#include "config/keys.h"
#include "test/unit/runner.h"

#include <check.h>
#include <stdlib.h>
#include <string.h>

#define COUNT(array) (int)(sizeof(array) / sizeof((array)[0]))
#define REQUIRED "directory = \"/\"; auto_object = \"/auto\"; driver_object = \"/driver\";\n"

static char messages[16384];

static FILE *open_messages(void)
{
    memset(messages, 0, sizeof messages);
    return fmemopen(messages, sizeof messages - 1, "w");
}

static Config *parse_bytes(const char *path, const char *text, size_t length)
{
    FILE *faults = open_messages();
    Config *config = config_parse(path, text, length, faults);
    fclose(faults);
    return config;
}

static Config *parse(const char *text)
{
    return parse_bytes("c", text, strlen(text));
}

static Config *load(const char *path)
{
    FILE *faults = open_messages();
    Config *config = config_load(path, faults);
    fclose(faults);
    return config;
}

START_TEST(absent_keys_have_defaults)
{
    Config *config = parse(REQUIRED);
    ck_assert_str_eq(messages, "");
    ck_assert_str_eq(config->create, "create");
    ck_assert_str_eq(config->include_dirs.items[0], "/include");
    ck_assert_ptr_null(config->include_dirs.items[1]);
    ck_assert_int_eq(config->typechecking, 2);
    ck_assert_int_eq(config->string_size, 1048576);
    ck_assert_int_eq(config->checkpoint_interval, 0);
    ck_assert_uint_eq(config->telnet_port.count + config->hotboot.count, 0);
    config_free(config);
}
END_TEST

START_TEST(ports_keep_their_order)
{
    Config *config = parse(REQUIRED "binary_port = ([ \"*\" : 2, \"::1\" : 1, ]);"
                                    "telnet_port = 23; metrics_port = 9; datagram_port = ([]);");
    ck_assert_uint_eq(config->binary_port.count, 2);
    ck_assert_ptr_null(config->binary_port.items[0].address);
    ck_assert_int_eq(config->binary_port.items[0].number, 2);
    ck_assert_str_eq(config->binary_port.items[1].address, "::1");
    ck_assert_ptr_null(config->telnet_port.items[0].address);
    ck_assert_str_eq(config->metrics_port.items[0].address, "127.0.0.1");
    ck_assert_uint_eq(config->datagram_port.count, 0);
    config_free(config);
}
END_TEST

START_TEST(strings_have_escapes_and_accents)
{
    Config *config =
        parse(REQUIRED "hotboot = ({ \"a\\\"\\\\\\t\\x41\\101\\q\", \"é /* ; */\" });");
    ck_assert_uint_eq(config->hotboot.count, 2);
    ck_assert_str_eq(config->hotboot.items[0], "a\"\\\tAAq");
    ck_assert_str_eq(config->hotboot.items[1], "é /* ; */");
    ck_assert_ptr_null(config->hotboot.items[2]);
    config_free(config);
}
END_TEST

static const char *const spellings[] = {
    REQUIRED "users = 16;",
    REQUIRED "users=0x10;\r\n",
    REQUIRED "users = 020; // é\r",
    "\xef\xbb\xbf" REQUIRED "\n\n\tusers\xc2\xa0= /* \xe9\n */ 16\n;\n\n",
    "// a comment\rusers = 16;\r" REQUIRED,
    REQUIRED "users = 1; users = 16;",
    "#define A 16 /* x */\r\n# define B A\n" REQUIRED "users = B;",
    REQUIRED "modules = ([ ]); cache_size = 50; users = 16;",
};

START_TEST(every_spelling_reads_alike)
{
    Config *config = parse(spellings[_i]);
    ck_assert_str_eq(messages, "");
    ck_assert_int_eq(config->users, 16);
    config_free(config);
}
END_TEST

static const char *const faulty[][2] = {
    {"usres = 1;", "c:2: usres: unknown key; did you mean users?\n"},
    {"Users = 1;", "c:2: Users: unknown key; did you mean users?\n"},
    {"colour = 1;", "c:2: colour: unknown key\n"},
    {"users 1;", "c:2: users: expected '=', found '1'\n"},
    {"users = 1\neditors = 2;", "c:2: users: expected ';' before the next key\n"},
    {"users = 1\n\n", "c:2: users: expected ';' before the end of the file\n"},
    {"users = \"1\";", "c:2: users: expected a number, found '\"1\"'\n"},
    {"users = -1;", "c:2: users: -1 is not between 0 and 1000000\n"},
    {"typechecking = 99999999999999999999;",
     "c:2: typechecking: 99999999999999999999 is not between 0 and 2\n"},
    {"users = 1.5;", "c:2: users: a number must be whole, without a unit or separators\n"},
    {"users = 10k;", "c:2: users: a number must be whole, without a unit or separators\n"},
    {"create = make;", "c:2: create: expected a string in double quotes, found 'make'\n"},
    {"create = “a”;", "c:2: create: a string stands between plain double quotes (\")\n"},
    {"create = \"a;\nusers = 1;", "c:2: create: the string has no closing quote on its line\n"},
    {"create = \"a\\", "c:2: create: the string has no closing quote on its line\n"},
    {"create = \"a\\0\";", "c:2: create: the string holds a zero byte\n"},
    {"dump_file = \"\";", "c:2: dump_file: the string is empty\n"},
    {"include_dirs = ({ });", "c:2: include_dirs: the list is empty\n"},
    {"hotboot = \"a\";", "c:2: hotboot: expected ({ \"string\", ... }), found '\"a\"'\n"},
    {"hotboot = ({ \"a\" \"b\" });", "c:2: hotboot: expected ',' or '})', found '\"b\"'\n"},
    {"telnet_port = 65536;", "c:2: telnet_port: 65536 is not between 1 and 65535\n"},
    {"telnet_port = ([ \"a\" ]);", "c:2: telnet_port: expected ':' and a port number, found ']'\n"},
    {"modules = ([ \"jit\" : \"\" ]);",
     "c:2: modules: cannot load \"jit\": extension modules are not supported; remove this key\n"},
    {"directory = \"/no/such\";",
     "c:2: directory: cannot use \"/no/such\": No such file or directory\n"},
    {"directory = \"/dev/null\";", "c:2: directory: cannot use \"/dev/null\": Not a directory\n"},
    {"/* open\nusers = 1;", "c:2: the comment is never closed with */\n"},
    {"# it's a note\nusers = 1;",
     "c:2: the only directive is #define, and a comment starts with // or /*\n"},
    {"#define A 1 + 1\nusers = 1;", "c:2: #define takes a name and one number or string\n"},
    {"\r\n\r;", "c:4: expected a key, found ';'\n"},
    {"users = x;\neditors = 1\nobjcts = 5;", "c:2: users: expected a number, found 'x'\n"
                                             "c:3: editors: expected ';' before the next key\n"
                                             "c:4: objcts: unknown key; did you mean objects?\n"},
};

START_TEST(a_fault_is_named_once)
{
    char text[256];
    snprintf(text, sizeof text, REQUIRED "%s", faulty[_i][0]);
    ck_assert_ptr_null(parse(text));
    ck_assert_str_eq(messages, faulty[_i][1]);
}
END_TEST

START_TEST(required_keys_are_missed_unless_misspelt)
{
    ck_assert_ptr_null(parse("directroy = \"/\"; auto_object = \"a\";"));
    ck_assert_str_eq(messages, "c:1: directroy: unknown key; did you mean directory?\n"
                               "c: driver_object: this key is required\n");
}
END_TEST

START_TEST(what_is_no_configuration_is_refused_briefly)
{
    ck_assert_ptr_null(parse_bytes("c", "\xff\xfeu\0s\0", 6));
    ck_assert_ptr_nonnull(strstr(messages, "UTF-16"));
    static char large[(1 << 20) + 1];
    memset(large, ';', sizeof large);
    ck_assert_ptr_null(parse_bytes("c", large, sizeof large));
    ck_assert_str_eq(messages, "c: larger than the 1 MiB that a configuration may be\n");
    ck_assert_ptr_null(parse_bytes("c", large, sizeof large - 1));
    ck_assert_ptr_nonnull(strstr(messages, "too many faults"));
    ck_assert_ptr_null(load("docs"));
    ck_assert_str_eq(messages, "docs: cannot read the configuration: Is a directory\n");
    ck_assert_ptr_null(load("absent"));
    ck_assert_str_eq(messages,
                     "absent: cannot read the configuration: No such file or directory\n");
}
END_TEST

START_TEST(every_cut_of_a_file_loads_or_is_explained)
{
    static const char text[] =
        "#define P 23\n" REQUIRED "telnet_port = ([ \"\\x41\" : P ]); /* c */"
        "hotboot = ({ \"a\\\"\", \"b\" }); // d";
    for (size_t length = 0; length < sizeof text; length++) {
        Config *config = parse_bytes("c", text, length);
        ck_assert((config == NULL) == (messages[0] != '\0'));
        config_free(config);
    }
}
END_TEST

START_TEST(a_relative_directory_starts_at_the_file)
{
    Config *config = load("bench/bm002/test.dgd");
    char *expected = realpath("bench/bm002/src", NULL);
    ck_assert_str_eq(config->directory, expected);
    ck_assert_str_eq(config->dump_file, "../snapshot");
    free(expected);
    config_free(config);
}
END_TEST

START_TEST(the_manual_has_every_key)
{
    static char manual[65536];
    FILE *file = fopen("docs/configuration.md", "r");
    ck_assert_uint_gt(fread(manual, 1, sizeof manual - 1, file), 0);
    fclose(file);
    for (const ConfigKey *key = config_keys; key->name != NULL; key++) {
        char name[64];
        snprintf(name, sizeof name, "`%s`", key->name);
        ck_assert_msg(strstr(manual, name) != NULL, "%s is not documented", name);
    }
}
END_TEST

int main(void)
{
    TCase *tests = tcase_create("config");
    tcase_add_test(tests, absent_keys_have_defaults);
    tcase_add_test(tests, ports_keep_their_order);
    tcase_add_test(tests, strings_have_escapes_and_accents);
    tcase_add_loop_test(tests, every_spelling_reads_alike, 0, COUNT(spellings));
    tcase_add_loop_test(tests, a_fault_is_named_once, 0, COUNT(faulty));
    tcase_add_test(tests, required_keys_are_missed_unless_misspelt);
    tcase_add_test(tests, what_is_no_configuration_is_refused_briefly);
    tcase_add_test(tests, every_cut_of_a_file_loads_or_is_explained);
    tcase_add_test(tests, a_relative_directory_starts_at_the_file);
    tcase_add_test(tests, the_manual_has_every_key);
    return run_tests(tests);
}
