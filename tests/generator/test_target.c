#include "tests/generator/fixture.h"

static void architectures_have_their_facts(void **state)
{
    static const struct {
        const char *name, *processor;
        enum ks_backend backend;
        int64_t wave_size, shared_kib, flops_16;
    } rows[] = {
        {"gfx942:sramecc+:xnack-", "gfx942", KS_BACKEND_HIP, 64, 64, 2048},
        {"GFX950", "gfx950", KS_BACKEND_HIP, 64, 160, 4096},
        {"gfx1100", "gfx1100", KS_BACKEND_HIP, 32, 64, 0},
        {"sm_90", "sm_90a", KS_BACKEND_CUDA, 32, 227, 4096},
        {"sm_80", "sm_80", KS_BACKEND_CUDA, 32, 163, 2048},
        {"sm_130", "sm_130", KS_BACKEND_CUDA, 32, 48, 0},
        {"x86-64-v3", "x86-64-v3", KS_BACKEND_CPU, 1, 0, 0},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        struct ks_target target = fixture_target(rows[i].name);

        assert_string_equal(target.processor, rows[i].processor);
        assert_int_equal(target.backend, rows[i].backend);
        assert_int_equal(target.wave_size, rows[i].wave_size);
        assert_int_equal(target.max_shared_bytes, rows[i].shared_kib * 1024);
        assert_int_equal(target.unit_flops_16, rows[i].flops_16);
    }
    assert_string_equal(fixture_target("gfx90a:xnack-").arch, "gfx90a:xnack-");
    assert_int_equal(fixture_target("cpu").backend, KS_BACKEND_CPU);
}

static void malformed_architectures_are_refused(void **state)
{
    static const char *const names[] = {"",         "h100",    "sm_", "sm_90 -G",
                                        "gfx942\n", "gfx942:", "gfx"};
    struct ks_target target;
    struct ks_error err;

    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        assert_int_equal(ks_target_parse(names[i], &target, &err), -1);
        assert_contains(err.text, "unknown architecture");
    }
}

static void types_and_back_ends_go_by_any_spelling(void **state)
{
    assert_string_equal(ks_type_find("BFloat16")->name, "bf16");
    assert_string_equal(ks_type_find("int64")->c_name, "long long");
    assert_int_equal(ks_type_find("fp8_e4m3fnuz")->format.encoding, KS_FNUZ);
    assert_null(ks_type_find("fp8"));
    assert_int_equal(ks_backend_find("HIP"), KS_BACKEND_HIP);
    assert_int_equal(ks_backend_find("gpu"), -1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(architectures_have_their_facts),
        cmocka_unit_test(malformed_architectures_are_refused),
        cmocka_unit_test(types_and_back_ends_go_by_any_spelling),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
