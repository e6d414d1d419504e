/* CK's FMHA files: which there are, in which order, and that they fit together. */
#include <string.h>

#include "tests/support/testing.h"

#include "generator/ck_fmha.h"
#include "generator/fnmatch.h"

#define EXPECTED KS_TEST_ROOT "/../shared/data/ck/fmha_expected.tsv"

struct output {
    GPtrArray *names, *texts;
    GString *warnings;
};

static struct output output;

static int take_file(void *context, const char *name, const GString *text, struct ks_error *err)
{
    g_ptr_array_add(output.names, g_strdup(name));
    g_ptr_array_add(output.texts, text ? g_strdup(text->str) : NULL);
    return 0;
}

static void take_warning(void *context, const char *text)
{
    g_string_append_printf(output.warnings, "%s\n", text);
}

/* Fills `output`, and returns the number of files. */
static size_t generate(struct ks_ck_fmha_request request)
{
    struct ks_error err;

    g_ptr_array_set_size(output.names, 0);
    g_ptr_array_set_size(output.texts, 0);
    g_string_truncate(output.warnings, 0);
    assert_succeeds(
        ks_ck_fmha_generate(&request, &(struct ks_ck_fmha_sink){take_file, take_warning}, &err),
        err);
    return output.names->len;
}

static size_t list(const char *apis, int receipt, const char *filter)
{
    return generate((struct ks_ck_fmha_request){apis, filter, "simplified", receipt, true});
}

static size_t count_names(const char *pattern)
{
    size_t count = 0;

    for (size_t i = 0; i < output.names->len; i++)
        count += ks_fnmatch(output.names->pdata[i], pattern);
    return count;
}

/* The files are exactly those that the patterns match, one each and in this order. */
#define assert_names(...) check_names((const char *[]){__VA_ARGS__, NULL})
static void check_names(const char *const *patterns)
{
    assert_int_equal(output.names->len, g_strv_length((char **)patterns));
    for (size_t i = 0; patterns[i]; i++)
        if (!ks_fnmatch(output.names->pdata[i], patterns[i]))
            fail_msg("file %zu is %s, not %s", i, (char *)output.names->pdata[i], patterns[i]);
}

static int compare_names(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

static void test_every_recorded_list_of_ck_is_matched(void **state)
{
    g_autofree char *table = NULL;

    if (!g_file_get_contents(EXPECTED, &table, NULL, NULL))
        skip();

    g_auto(GStrv) rows = g_strsplit(g_strchomp(table), "\n", -1);
    assert_true(g_strv_length(rows) > 1);
    for (char **row = rows + 1; *row; row++) {
        g_auto(GStrv) cells = g_strsplit(*row, "\t", -1);
        size_t count = generate(
            (struct ks_ck_fmha_request){cells[0], strcmp(cells[3], "-") ? cells[3] : "", cells[2],
                                        g_ascii_strtoll(cells[1], NULL, 10), true});
        g_autoptr(GString) text = g_string_new(NULL);

        g_ptr_array_sort(output.names, compare_names);
        for (size_t i = 0; i < count; i++)
            g_string_append_printf(text, "%s\n", (char *)output.names->pdata[i]);

        g_autofree char *hash = g_compute_checksum_for_string(G_CHECKSUM_SHA256, text->str, -1);
        assert_string_equal(test_format("%s\t%s\t%s\t%s\t%zu\t%s", cells[0], cells[1], cells[2],
                                        cells[3], count, hash),
                            *row);
    }
}

static void test_each_api_has_as_many_kernels_as_ck(void **state)
{
    assert_int_equal(list("fwd", 0, ""), 1171);
    assert_int_equal(count_names("*_fp8_group_*"), 0);
    assert_int_equal(list("fwd_splitkv", 0, ""), 694);
    assert_int_equal(count_names("*_combine_*"), 99);
    assert_int_equal(list("fwd_appendkv", 0, ""), 196);
    assert_int_equal(list("bwd", 0, ""), 7825);
    assert_int_equal(count_names("*_dot_do_o_*"), 48);
    assert_int_equal(count_names("*_convert_dq_*"), 96);
    assert_string_equal(output.warnings->str, "");
}

static void test_receipts_and_the_mask_mode_change_the_set(void **state)
{
    assert_int_equal(list("fwd", 1, ""), 1171 + 288);
    assert_int_equal(list("fwd", 2, ""), 385);
    assert_int_equal(count_names("*_vr_*_alibi_*"), 192);
    assert_int_equal(list("fwd", 4, ""), 385);
    assert_int_equal(count_names("*_vr_*_bias_*"), 192);
    assert_int_equal(list("bwd", 3, ""), 48 + 96 + 960 + 1);
    assert_int_equal(list("bwd", 400, ""), 561);
    assert_int_equal(count_names("*_group_*"), 560);
    assert_int_equal(generate((struct ks_ck_fmha_request){"fwd", "", "generic", 0, true}), 1756);
    assert_int_equal(count_names("*_mc_*"), 585);
}

static void test_variants_come_in_the_order_of_dispatch(void **state)
{
    list("fwd", 0, "*_d256_bf16_batch_*_bias_mask_lse_dropout_*");
    assert_names("*_vr_npad_*", "*_vc_npad_*", "*_vr_psskddv_*", "*_vc_psskddv_*", "*_api.cpp");
    list("fwd", 0, "*_d64_bf16_batch_*_bias_mask_lse_dropout_*");
    assert_names("*_vr_npad_*", "*_vr_psskddv_*", "*_vc_npad_*", "*_vc_psskddv_*", "*_api.cpp");
    list("fwd", 1, "*_d64_bf16_batch_*_alibi_mask_lse_dropout_*");
    assert_names("*_async_vr_psddv_*", "*_async_vr_psskddv_*", "*_async_vc_psddv_*",
                 "*_async_vc_psskddv_*", "*_qr_vr_psskddv_*", "*_qr_vc_psddv_*", "*_api.cpp");
}

static void test_a_filter_is_split_by_api_and_then_by_kind(void **state)
{
    list("bwd,fwd_appendkv,fwd_splitkv", 0,
         "*d32_fp16*npad@*d64_bf16*npad_det*@none@extra,*d64_fp8*,*d64_fp8*@*d128_fp8*_alibi_mask*,"
         "extra");
    assert_names("fmha_bwd_dot_do_o_d32_fp16_batch_o2_npad.cpp",
                 "fmha_bwd_convert_dq_d64_bf16_b64x128_batch_o2_npad_deterministic.cpp",
                 "fmha_bwd_api.cpp", "fmha_fwd_appendkv_d64_fp8_b64x64x64x64_vc_psskddv.cpp",
                 "fmha_fwd_appendkv_api.cpp", "fmha_fwd_splitkv_combine_d64_fp8_*",
                 "fmha_fwd_splitkv_d128_fp8_*", "fmha_fwd_splitkv_api.cpp");
    assert_int_equal(list("fwd,fwd_appendkv", 0, "*@*"), 1 + 196);
    assert_int_equal(list("bwd", 0, "none"), 7825 - 48);
}

static void test_an_api_named_twice_is_listed_once_with_both_filters(void **state)
{
    assert_int_equal(list("fwd,fwd", 0, ""), 1171);
    list("fwd_appendkv,fwd_appendkv", 0, "*d256_fp8*,*d64_fp8*");
    assert_names("*_d64_*", "*_d256_*", "*_api.cpp");
}

static void test_a_receipt_without_effect_is_warned_of(void **state)
{
    assert_int_equal(list("fwd", 101, ""), 1171);
    assert_contains(output.warnings->str, "receipt 101 has no effect on fwd;");
    list("fwd,bwd", 300, "");
    assert_string_equal(
        output.warnings->str,
        "warning: receipt 300 has no effect on fwd; those that have are 1, 2, 3, 4, 100, 200\n");
}

static void test_only_missing_helpers_that_are_called_are_warned_of(void **state)
{
    list("bwd", 3, "none@*_ps_*@*_d64_fp16_batch_*_npad_*");
    assert_string_equal(output.warnings->str,
                        "warning: fmha_bwd_api.cpp will not link, since it calls kernels that the "
                        "filter leaves out:\n"
                        "  fmha_bwd_dot_do_o_d64_fp16_batch_o2_ps\n"
                        "  fmha_bwd_dot_do_o_d64_fp16_batch_o2_npad\n"
                        "  fmha_bwd_convert_dq_d64_fp16_b64x128_batch_o2_npad_ndeterministic\n");
    list("fwd_splitkv", 0, "*fp16*@*d64_fp8*");
    assert_true(g_str_has_suffix(
        output.warnings->str,
        ":\n  fmha_fwd_splitkv_combine_d64_fp8_batch_b32_unused_npad_nlse_squant\n"));
    list("fwd_splitkv", 0, "*fp16*@*fp16*");
    assert_string_equal(output.warnings->str, "");
}

/* Each kernel has a key of its own, and the API file calls no other, but each main kernel's. */
static void check_keys(const char *api, int receipt, const char *mask)
{
    g_autoptr(GHashTable) defined = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) called = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GRegex) key =
        g_regex_new("(?:ksweep::\\w+Key|\\w+_traits_)(<(?:[^<>]|(?1))*+>)", G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    size_t count = generate((struct ks_ck_fmha_request){api, "", mask, receipt}) - 1;

    for (g_regex_match(key, output.texts->pdata[count], 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL))
        g_hash_table_add(called, g_match_info_fetch(match, 0));
    for (size_t i = 0; i < count; i++) {
        const char *name = output.names->pdata[i];
        const char *start = strstr(output.texts->pdata[i], "using Key = ") + strlen("using Key = ");
        char *own = g_strndup(start, strcspn(start, ";"));

        assert_true(g_hash_table_add(defined, own));
        if (!g_hash_table_remove(called, own) && !strstr(name, "_combine_"))
            fail_msg("nothing calls %s", name);
    }
    assert_int_equal(g_hash_table_size(called), 0);
}

static void test_api_files_and_kernels_agree_on_keys(void **state)
{
    check_keys("fwd", 1, "generic");
    check_keys("fwd_splitkv", 0, "simplified");
    check_keys("fwd_appendkv", 0, "simplified");
    check_keys("bwd", 0, "simplified");
}

static void test_a_split_kernel_has_a_mask_that_can_be_split(void **state)
{
    generate((struct ks_ck_fmha_request){"fwd_splitkv", "none@*d64_fp8*_nbias_mc_*", "generic"});
    assert_contains(output.texts->pdata[0],
                    "using Mask = ck_tile::SimplifiedGenericAttentionMask<true>;");
    assert_contains(output.texts->pdata[1], "ck_tile::GenericAttentionMask<true, false>");
}

static void test_patterns_match_as_in_python(void **state)
{
    static const struct {
        const char *name, *pattern;
        bool matches;
    } rows[] = {
        {"", "", true},
        {"", "**", true},
        {"a", "", false},
        {"", "?", false},
        {"abc", "a?c", true},
        {"abc", "ab", false},
        {"abc", "ABC", false},
        {"abab", "*ab", true},
        {"_nbias", "*_bias*", false},
        {"_nbias", "*bias*", true},
        {"b", "[abc]", true},
        {"b", "[a-c]", true},
        {"b", "[c-a]", false},
        {"b", "[!abc]", false},
        {"d", "[!a-c]", true},
        {"b", "[^a]", false},
        {"^", "[^a]", true},
        {"-", "[a-]", true},
        {"-", "[a-c-e]", true},
        {"d", "[a-c-e]", false},
        {"]", "[]]", true},
        {"a", "[!]]", true},
        {"[a", "[a", true},
        {"[]", "[]", true},
        {"[!", "[!", true},
        {"a", "\\a", false},
        {"\\x", "\\*", true},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++)
        if (ks_fnmatch(rows[i].name, rows[i].pattern) != rows[i].matches)
            fail_msg("'%s' against '%s'", rows[i].name, rows[i].pattern);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_every_recorded_list_of_ck_is_matched),
        cmocka_unit_test(test_each_api_has_as_many_kernels_as_ck),
        cmocka_unit_test(test_receipts_and_the_mask_mode_change_the_set),
        cmocka_unit_test(test_variants_come_in_the_order_of_dispatch),
        cmocka_unit_test(test_a_filter_is_split_by_api_and_then_by_kind),
        cmocka_unit_test(test_an_api_named_twice_is_listed_once_with_both_filters),
        cmocka_unit_test(test_a_receipt_without_effect_is_warned_of),
        cmocka_unit_test(test_only_missing_helpers_that_are_called_are_warned_of),
        cmocka_unit_test(test_api_files_and_kernels_agree_on_keys),
        cmocka_unit_test(test_a_split_kernel_has_a_mask_that_can_be_split),
        cmocka_unit_test(test_patterns_match_as_in_python),
    };

    output = (struct output){g_ptr_array_new_with_free_func(g_free),
                             g_ptr_array_new_with_free_func(g_free), g_string_new(NULL)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
