/* The built-in attention's constraints leave each shape some instances, and no more than a few
 * dozen. */
#include "generator/space.h"
#include "tests/generator/fixture.h"

enum { UNITS = 132, MOST_INSTANCES = 64 };

struct tally {
    const struct ks_problem *problem;
    int allowed;
};

static bool count_allowed(void *context, int64_t instance)
{
    struct tally *tally = context;
    struct ks_error err;
    const char *constraint;
    int allows = ks_problem_allows(tally->problem, instance, &constraint, &err);

    assert_succeeds(allows, err);
    tally->allowed += allows;
    return true;
}

static void check_shapes(const char *dtype, const char *arch)
{
    static const char *const widths[] = {"head_dim: [1, 32, 37, 64, 80, 96, 128, 160, 256, 575]",
                                         "head_dim: [64, 192], v_dim: [128, 512]",
                                         "head_dim: 576, v_dim: 512"};
    g_autoptr(GString) text = g_string_new(NULL);
    struct ks_error err;

    g_string_printf(text, "family: attention\ncausal: true\ndtype: %s\nshapes:\n", dtype);
    for (size_t i = 0; i < G_N_ELEMENTS(widths); i++)
        g_string_append_printf(
            text, "- {batch: 4, heads: 56, kv_heads: 8, seq_len: [1, 8191], kv_len: 8191, %s}\n",
            widths[i]);

    g_autoptr(ks_campaign) campaign = fixture_load(fixture_write(text->str));
    g_autoptr(ks_family) family = fixture_family(campaign, arch);
    for (size_t i = 0; i < campaign->sweeps->shape_count; i++) {
        const char *shape = campaign->sweeps->shapes[i].json;
        g_autoptr(ks_problem) problem = ks_problem_open(family, shape, UNITS, &err);
        struct tally tally = {problem, 0};

        assert_succeeds(problem ? 0 : -1, err);
        assert_succeeds(ks_space_walk(ks_family_space(family), count_allowed, &tally, &err), err);
        if (tally.allowed < 1 || tally.allowed > MOST_INSTANCES)
            fail_msg("%s on %s has %d instances for %s", dtype, arch, tally.allowed, shape);
    }
}

static void every_width_has_instances_on_every_gpu(void **state)
{
    static const char *const archs[] = {"sm_80", "sm_89", "sm_90a", "gfx942"};

    for (size_t i = 0; i < G_N_ELEMENTS(archs); i++) {
        check_shapes("bf16", archs[i]);
        check_shapes("fp32", archs[i]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_width_has_instances_on_every_gpu),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
