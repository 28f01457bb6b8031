/* Recipes: a replay gives the same program, now and in later releases, or says what is damaged. */
#include "test/unit/compile_fixture.h"
#include "test/unit/runner.h"

static const char HEIR[] =
    "#pragma unconstrained_float\n"
    "#define TWICE(x) ((x) + (x))\n"
    "inherit base \"/base\";\n"
    "private inherit \"/tool\";\n"
    "object \"/thing\" thing;\n"
    "\n"
    "int f(int n)\n"
    "{\n"
    "    rlimits (n; 1) { rlimits (n; 2) { n = TWICE(base::f(n)); } }\n"
    "#line 70 \"/elsewhere.h\"\n"
    "    return help(0.1, \"\\0\\xff\\\"\\n\") + thing <- \"/other\" + tool();\n"
    "}\n";

static Buffer fault;

static void teardown(void)
{
    VECTOR_FREE(fault);
    compile_teardown();
}

static Program *compile_family(void)
{
    compile_source("/auto", "static int help(float x, string s) { return strlen(s); }");
    compile_source("/base", "int count; int f(int n) { return count += n; }");
    compile_source("/tool", "int tool() { return 1; }");
    Program *heir = compile_source("/heir", HEIR);
    ck_assert_msg(heir != NULL, "%s", compile_errors());
    return heir;
}

static Program *replay_text(const Program *original, SourceText recipe, size_t inherit_count,
                            KfunFinder *find_kfun)
{
    fault.count = 0;
    return compile_adopt(compiler_replay(original->name->text, recipe, original->inherits,
                                         inherit_count, find_kfun, &fault));
}

static SourceText recipe_of(const Program *program)
{
    return (SourceText){program->recipe, program->recipe_size};
}

static void assert_replays(const Program *original, KfunFinder *find_kfun)
{
    const Program *copy =
        replay_text(original, recipe_of(original), original->inherit_count, find_kfun);
    ck_assert_msg(copy != NULL, "%s", buffer_text(&fault));
    ck_assert_str_eq(compile_listing(copy), compile_listing(original));
    ck_assert_uint_eq(copy->recipe_size, original->recipe_size);
    ck_assert_mem_eq(copy->recipe, original->recipe, original->recipe_size);
    ck_assert_uint_eq(copy->part_count, original->part_count);
    ck_assert_uint_eq(copy->total_variables, original->total_variables);
    ck_assert_int_eq(copy->unconstrained_float, original->unconstrained_float);
    for (uint32_t i = 0; i < original->part_count; i++) {
        ck_assert_int_eq(copy->parts[i].is_private, original->parts[i].is_private);
    }
}

START_TEST(replay_gives_the_same_program)
{
    const Program *heir = compile_family();
    ck_assert(heir->unconstrained_float);
    ck_assert_uint_eq(heir->inherit_count, 3);
    for (uint32_t i = 0; i < heir->part_count; i++) {
        assert_replays(heir->parts[i].program, compile_find_kfun);
    }
}
END_TEST

START_TEST(replay_ignores_later_settings)
{
    vm_settings.typechecking = 1;
    const Program *program = compile_source("/old", "string f(int n) { return n ? \"text\" : 0; }");
    vm_settings.typechecking = 2;
    vm_settings.string_size = 2;
    assert_replays(program, compile_find_kfun);
}
END_TEST

/* A release in which every name is a kfun. */
static const Kfun *find_any_kfun(const char *name, size_t length)
{
    static const Kfun added = {.name = "added", .result = {.base = TYPE_VOID}};
    const Kfun *kfun = compile_find_kfun(name, length);
    return kfun ? kfun : &added;
}

START_TEST(new_kfuns_capture_no_call)
{
    vm_settings.typechecking = 0;
    const Program *program =
        compile_source("/loose", "f() { return later(never(strlen(\"a\")), never()); }\n"
                                 "later(a, b) { return f(); }\n");
    ck_assert_msg(program != NULL, "%s", compile_errors());
    assert_replays(program, find_any_kfun);
}
END_TEST

/* As released. Snapshots hold such text, so this test never changes. */
START_TEST(version_1_is_read)
{
    static const char recipe[] =
        "hydra recipe 1\nL1:0\nA4:none\nF6:/old.c\n"
        "T6:/class\nU4:late\nR1:1\n"
        "S81:#line 7 \"/old.c\"\n"
        "f ( o ) { rlimits ( 1 ; 1 ) { return late ( o <- \"c\" ) ; } }   \n"
        "\n";
    Program *program = compile_adopt(compiler_replay(
        "/old", (SourceText){recipe, sizeof recipe - 1}, NULL, 0, find_any_kfun, &fault));
    ck_assert_msg(program != NULL, "%s", buffer_text(&fault));
    const char *listing = compile_listing(program);
    ck_assert_ptr_nonnull(strstr(listing, "line 7    RLIMITS r1 r2 0\n"));
    ck_assert_ptr_nonnull(strstr(listing, "\"/class\"\n"));
    ck_assert_uint_eq(program->undefined_count, 1);
    ck_assert_str_eq(program->undefined[0]->name->text, "late");
}
END_TEST

START_TEST(newer_version_is_named)
{
    static const char recipe[] = "hydra recipe 2\n";
    ck_assert_ptr_null(compiler_replay("/new", (SourceText){recipe, sizeof recipe - 1}, NULL, 0,
                                       compile_find_kfun, &fault));
    ck_assert_str_eq(buffer_text(&fault), "its recipe is of a newer version");
}
END_TEST

START_TEST(missing_inherits_are_refused)
{
    const Program *heir = compile_family();
    for (size_t count = 0; count < heir->inherit_count; count++) {
        ck_assert_ptr_null(replay_text(heir, recipe_of(heir), count, compile_find_kfun));
        ck_assert_uint_gt(fault.count, 0);
    }
}
END_TEST

START_TEST(damage_gives_a_fault_or_a_program)
{
    const Program *heir = compile_family();
    char *bytes = memory_text(heir->recipe, heir->recipe_size);
    for (size_t at = 0; at < heir->recipe_size; at++) {
        ck_assert_ptr_null(
            replay_text(heir, (SourceText){bytes, at}, heir->inherit_count, compile_find_kfun));
        ck_assert_uint_gt(fault.count, 0);

        bytes[at] ^= 1;
        const Program *program = replay_text(heir, (SourceText){bytes, heir->recipe_size},
                                             heir->inherit_count, compile_find_kfun);
        ck_assert_int_eq(program == NULL, fault.count > 0);
        bytes[at] ^= 1;
    }
    free(bytes);
}
END_TEST

int main(void)
{
    TCase *tests = tcase_create("replay");
    tcase_add_checked_fixture(tests, compile_setup, teardown);
    tcase_add_test(tests, replay_gives_the_same_program);
    tcase_add_test(tests, replay_ignores_later_settings);
    tcase_add_test(tests, new_kfuns_capture_no_call);
    tcase_add_test(tests, version_1_is_read);
    tcase_add_test(tests, newer_version_is_named);
    tcase_add_test(tests, missing_inherits_are_refused);
    tcase_add_test(tests, damage_gives_a_fault_or_a_program);
    return run_tests(tests);
}
