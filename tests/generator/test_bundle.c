#include "tests/generator/fixture.h"

#include "generator/includes.h"
#include "generator/origin.h"
#include "util/embedded.h"

static const char *paths_of(const struct ks_spec *spec)
{
    const char *all = "";

    for (size_t i = 0; i < spec->file_count; i++)
        all = test_format("%s%s ", all, spec->files[i].path);
    return all;
}

static struct ks_campaign *load_project(const char *deep_header)
{
    const char *folder = test_folder();

    test_write(folder, "src/k.c",
               "#include <stdio.h>\r\n#if 0\n  #  include \"own.h\"\n#endif\n#include <lib/a.h>");
    test_write(folder, "src/own.h", "#include \"own.h\"\n#include \"absent.h\"\n");
    test_write(folder, "src/unused.h", "");
    test_write(folder, "src/table.inc", "");
    test_write(folder, "inc/lib/a.h", "#include \"../deep.h\"\n");
    test_write(folder, "inc/deep.h", deep_header);
    return fixture_load(test_write(folder, "src/f.yaml",
                                   CPU_HEAD ARGUMENTS
                                   "include: [../inc, /opt/x, ..]\nfiles: table.inc"));
}

static void a_bundle_holds_what_the_source_reaches(void **state)
{
    g_autoptr(ks_campaign) campaign = load_project("1");
    g_autoptr(ks_campaign) moved = load_project("1");
    g_autoptr(ks_campaign) edited = load_project("2");
    g_autoptr(ks_family) family = fixture_family(campaign, "cpu");
    const struct ks_recipe *recipe = &ks_family_facts(family)->recipe;

    assert_string_equal(paths_of(&campaign->sweeps[0].spec),
                        "inc/deep.h inc/lib/a.h src/k.c src/own.h src/table.inc ");
    assert_string_equal(recipe->source, "src/k.c");
    assert_string_equal(recipe->include[0], "inc");
    assert_string_equal(recipe->include[1], "/opt/x");
    assert_string_equal(recipe->include[2], ".");
    assert_string_equal(campaign->hash.hex, moved->hash.hex);
    assert_string_not_equal(campaign->hash.hex, edited->hash.hex);
}

static void an_include_may_leave_its_folder_and_return(void **state)
{
    const char *folder = test_folder();

    test_write(folder, "src/k.c", "#include \"../src/own.h\"");
    test_write(folder, "src/own.h", "");

    g_autoptr(ks_campaign) campaign =
        fixture_load(test_write(folder, "src/f.yaml", CPU_HEAD ARGUMENTS));
    assert_string_equal(paths_of(&campaign->sweeps[0].spec), "src/k.c src/own.h ");
}

static void a_built_in_family_takes_the_users_folders(void **state)
{
    const char *folder = test_folder();

    test_write(folder, "inc/stdint.h", "");

    g_autoptr(ks_campaign) campaign =
        fixture_load(test_write(folder, "c.yaml", "family: gemm\ninclude: inc"));
    g_autoptr(ks_family) family = fixture_family(campaign, "cpu");
    assert_string_equal(ks_family_facts(family)->recipe.include[0], "campaign");
    assert_contains(paths_of(&campaign->sweeps[0].spec), "campaign/stdint.h common/");
}

static void outside_headers_count_only_if_reached(void **state)
{
    static const char text[] = "#include <lib/a.h>\n";
    const struct ks_file file = {"k.c", {text, sizeof text - 1}};
    const struct ks_spec spec = {"", &file, 1};
    const char *folder = test_folder(), *include[] = {"relative", NULL, NULL};
    struct ks_hash first, later;
    struct ks_error err;

    assert_succeeds(ks_includes_hash_outside(&spec, include, &first, &err), err);
    assert_string_equal(first.hex, "");

    include[1] = folder;
    test_write(folder, "lib/a.h", "#include \"b.h\"\n");
    test_write(folder, "lib/b.h", "#include <lib/a.h>\n");
    assert_succeeds(ks_includes_hash_outside(&spec, include, &first, &err), err);
    test_write(folder, "lib/unused.h", "");
    assert_succeeds(ks_includes_hash_outside(&spec, include, &later, &err), err);
    assert_string_equal(first.hex, later.hex);
    test_write(folder, "lib/b.h", "");
    assert_succeeds(ks_includes_hash_outside(&spec, include, &later, &err), err);
    assert_string_not_equal(first.hex, later.hex);

    include[1] = test_format("%s/gone", folder);
    assert_int_equal(ks_includes_hash_outside(&spec, include, &later, &err), -1);
    assert_contains(err.text, "gone does not exist");
}

/* Some built-in sources are compiled only where ROCm is. */
static void what_a_built_in_file_includes_from_another_folder_is_there(void **state)
{
    for (const struct ks_embedded *file = ks_embedded_files; file->path; file++) {
        g_autoptr(GPtrArray) names =
            ks_includes_scan((struct ks_bytes){file->text, strlen(file->text)});

        for (guint i = 0; i < names->len; i++) {
            const char *name = names->pdata[i];

            if (g_str_has_prefix(name, "../") &&
                !ks_origin_is_file(test_format("<built-in>/%s/../%s", file->path, name)))
                fail_msg("%s includes %s", file->path, name);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(what_a_built_in_file_includes_from_another_folder_is_there),
        cmocka_unit_test(a_bundle_holds_what_the_source_reaches),
        cmocka_unit_test(an_include_may_leave_its_folder_and_return),
        cmocka_unit_test(a_built_in_family_takes_the_users_folders),
        cmocka_unit_test(outside_headers_count_only_if_reached),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
