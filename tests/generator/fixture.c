#include "tests/generator/fixture.h"

const char *fixture_write(const char *text)
{
    const char *folder = test_folder();

    test_write(folder, "k.c", "");
    test_write(folder, "k.cu", "/* block_size_x, tile */");
    return test_write(folder, "c.yaml", text);
}

struct ks_campaign *fixture_load(const char *path)
{
    struct ks_error err;
    struct ks_campaign *campaign = ks_campaign_load(path, &err);

    assert_succeeds(campaign ? 0 : -1, err);
    return campaign;
}

struct ks_target fixture_target(const char *arch)
{
    struct ks_target target;
    struct ks_error err;

    assert_succeeds(ks_target_parse(arch, &target, &err), err);
    return target;
}

struct ks_family *fixture_family(const struct ks_campaign *campaign, const char *arch)
{
    struct ks_target target = fixture_target(arch);
    struct ks_error err;
    struct ks_family *family = ks_family_open(&campaign->sweeps[0].spec, &target, &err);

    assert_succeeds(family ? 0 : -1, err);
    return family;
}

struct ks_family *fixture_open(const char *text, const char *arch)
{
    g_autoptr(ks_campaign) campaign = fixture_load(fixture_write(text));

    return fixture_family(campaign, arch);
}

const char *fixture_macros(const struct ks_family *family, int64_t instance)
{
    g_autoptr(GString) text = g_string_new(NULL);
    struct ks_error err;

    assert_succeeds(ks_family_macros(family, instance, text, &err), err);
    return test_format("%s", text->str);
}

void fixture_assert_refusals(const struct refusal *rows, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const char *path = fixture_write(rows[i].text);
        struct ks_error err;
        g_autoptr(ks_campaign) campaign = ks_campaign_load(path, &err);

        if (campaign)
            fail_msg("this was accepted:\n%s", rows[i].text);
        assert_int_equal(err.code, EINVAL);
        assert_contains(err.text, rows[i].cause);
        if (!g_str_has_prefix(err.text, test_format("%s:%d: ", path, rows[i].line)))
            fail_msg("line %d is not blamed: %s", rows[i].line, err.text);
    }
}
