#include "tests/workload/profile/fixture.h"

#include <inttypes.h>

#include "workload/profile/operation.h"

const char *fixture_file(const char *text)
{
    g_autofree char *json = g_strdelimit(g_strdup(text), "'", '"');

    return test_write(test_folder(), "profile", json);
}

struct ks_profile *fixture_read(const char *path)
{
    struct ks_error err;
    struct ks_profile *profile = ks_profile_read(path, &err);

    if (!profile)
        fail_msg("%s", err.text);
    return profile;
}

const char *fixture_refusal(const char *path)
{
    struct ks_error err = {0};
    g_autoptr(ks_profile) profile = ks_profile_read(path, &err);

    assert_null(profile);
    assert_int_equal(err.code, EINVAL);
    return test_format("%s", err.text);
}

const char *fixture_describe(const struct ks_profile *profile, size_t rank)
{
    assert_in_range(rank, 1, profile->hotspots->len);

    const struct ks_hotspot *hotspot = profile->hotspots->pdata[rank - 1];
    g_autoptr(GString) text = g_string_new(hotspot->operation.class);
    g_string_append_printf(text, "%s%s", text->len ? " " : "", hotspot->name);
    if (ks_operation_has_shape(&hotspot->operation))
        ks_operation_append(g_string_append_c(text, ' '), &hotspot->operation);
    return test_format("%s: %" PRId64 " ns, %" PRId64 " calls", text->str, hotspot->time_ns,
                       hotspot->calls);
}
