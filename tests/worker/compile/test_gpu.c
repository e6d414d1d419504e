/* GPU compilers, which need no GPU. Only a clang that knows gfx942 is required. */
#include <string.h>

#include "tests/worker/compile/rig.h"
#include "util/blobs.h"
#include "util/file.h"
#include "worker/compile/module.h"

struct compiler {
    const char *name, *arch, *header;
    const char *own_macro; /* a condition that holds only under this compiler */
};

static const struct compiler nvrtc = {"nvrtc", "sm_90a", "cuda_fp16.h", "__CUDA_ARCH__ == 900"};
static const struct compiler nvcc = {"nvcc", "sm_80", "cuda_runtime.h", "__CUDA_ARCH__ == 800"};
static const struct compiler hiprtc = {"hiprtc", "gfx942:sramecc+:xnack-", "hip/hip_fp16.h",
                                       "__gfx942__"};
/* The default, where there is no hiprtc. */
static const struct compiler clang = {NULL, "gfx942", "hip/hip_runtime.h", "__gfx942__"};

static const char *try_plan(struct rig *rig, const struct compiler *compiler, const char *yaml)
{
    if (compiler->name)
        yaml = test_format("%scompiler: %s\n", yaml, compiler->name);
    else
        g_setenv("KSWEEP_HIPRTC", test_format("%s/no-hiprtc.so", rig->folder), TRUE);
    return rig_try_plan(rig, yaml, compiler->arch);
}

/* Skips the test if a compiler that is not required is absent. */
static void plan(struct rig *rig, const struct compiler *compiler, const char *source,
                 const char *more)
{
    test_write(rig->folder, "src/scale.cu", source);
    const char *problem = try_plan(
        rig, compiler,
        test_format("source: src/scale.cu\nentry: scale\n"
                    "arguments:\n"
                    "  - {name: y, type: fp32, shape: [n], role: out}\n"
                    "  - {name: count, type: i32, value: n}\n%s%s",
                    strstr(more, "library") ? "" : "launch: {grid: [1], block: [64]}\n", more));

    if (problem && compiler->name && strstr(problem, "not found"))
        skip();
    if (problem)
        fail_msg("%s", problem);
}

static void check_module(struct rig *rig, const struct compiler *compiler)
{
    static const char source[] =
        "#include <%s>\n"
        "template <int size> __device__ void turn(float *y, int n) {\n"
        "    __shared__ float tile[size];\n"
        "    tile[threadIdx.x] = y[blockIdx.x * blockDim.x + gridDim.x];\n"
        "    __syncthreads();\n"
        "    atomicAdd(y, tile[n]);\n"
        "}\n"
        "extern \"C\" __global__ void scale_reference(float *y, int n) { turn<64>(y, n); }\n"
        "#if form == 0\n"
        "__global__ void __launch_bounds__(64) scale(float *__restrict__ y, const int n)\n"
        "{ turn<256>(y, n); }\n"
        "#elif form == 1\n__global__ void scale(float *y, long long n) {}\n"
        "#elif form == 2\n__global__ void scale(float *y) {}\n"
        "#elif form == 3\n__global__ void scale(float *y, float n) {}\n"
        "#endif\n";

    plan(rig, compiler, test_format(source, compiler->header),
         "reference: scale_reference\nparameters: {form: [0, 1, 2, 3]}\n");
    rig_submit(rig, KS_UNIT_SUPPORT, 3);
    assert_contains(rig_find(rig, 1)->cause, "parameter 2 of scale must be int");
    assert_contains(rig_find(rig, 2)->cause, "scale must have 2 parameters");
    assert_contains(rig_find(rig, 3)->cause, "parameter 2 of scale must be int");
    assert_null(strstr(rig_find(rig, 3)->log, rig->folder));
    assert_null(strstr(rig->pin.flags, "=/"));
    assert_null(strstr(rig->pin.flags, "-I/"));

    struct ks_built entry = *rig_find(rig, 0), reference = *rig_find(rig, KS_UNIT_REFERENCE);
    assert_string_equal(rig_find(rig, KS_UNIT_SUPPORT)->log, "");
    assert_string_equal(entry.log, "");
    assert_string_equal(entry.artifact.symbol, "_Z5scalePfi");
    assert_int_equal(entry.artifact.resources.shared_bytes, 1024);
    assert_int_equal(entry.artifact.resources.spill_bytes, 0);
    assert_in_range(entry.artifact.resources.registers, 2, 32);
    assert_string_equal(reference.artifact.symbol, "scale_reference");
    assert_int_equal(reference.artifact.resources.shared_bytes, 256);
}

/* A run-time compiler's branches must be followed by a preprocessor that is not its own. */
static void check_sharing(struct rig *rig, const struct compiler *compiler)
{
    static const char source[] = "%s\n"
                                 "__global__ void scale(float *y, int n) {\n"
                                 "#if %s\n*y = used;\n#else\n*y = unused;\n#endif\n}\n";
    /* Conditions that hold, though the preprocessor cannot know it. */
    static const char *const doubtful[][2] = {
        {"#define JOIN(a, b) a##b", "JOIN(__CUDA_, ARCH__) || JOIN(__H, IP__)"},
        {"#ifdef __HIP__\n#define OWN __has_builtin(__builtin_amdgcn_s_barrier)\n#else\n"
         "#include <cuda_fp16.h>\n#define OWN defined(__CUDA_FP16_H__)\n#endif",
         "OWN"},
    };
    static const char parameters[] = "parameters: {used: [1, 2], unused: [1, 2]}\n";

    plan(rig, compiler, test_format(source, "", compiler->own_macro), parameters);
    rig_submit(rig, 0, 3);
    assert_int_equal(rig_compiled(rig), 2);
    assert_string_equal(rig_find(rig, 0)->artifact.id, rig_find(rig, 1)->artifact.id);
    assert_string_not_equal(rig_find(rig, 0)->artifact.id, rig_find(rig, 2)->artifact.id);

    for (size_t i = 0; i < G_N_ELEMENTS(doubtful); i++) {
        plan(rig, compiler, test_format(source, doubtful[i][0], doubtful[i][1]),
             test_format("parameters: {used: [1%zu, 2%zu], unused: [1]}\n", i, i));
        rig_submit(rig, 0, 1);
        assert_int_equal(rig_compiled(rig), 2);
    }
}

static void test_nvrtc(void **state)
{
    check_module(*state, &nvrtc);
    check_sharing(*state, &nvrtc);
}

static void test_nvcc(void **state)
{
    check_module(*state, &nvcc);
}

static void skip_hiprtc_under_asan(void)
{
#ifdef __SANITIZE_ADDRESS__
    /* ASan's dlopen ignores hiprtc's RUNPATH, so hiprtc misses its own compiler and crashes. */
    skip();
#endif
}

static void test_hiprtc(void **state)
{
    struct rig *rig = *state;

    skip_hiprtc_under_asan();
    check_module(rig, &hiprtc);
    check_sharing(rig, &hiprtc);
    /* Some versions crash on this. */
    assert_contains(rig_try_plan(rig, "family: gemm\ncompiler: hiprtc\n", "gfx999"), "hiprtc: ");
    assert_null(rig->notice);
}

/* The whole object also holds a name that is new each time. */
static const char *instructions(const struct ks_built *build)
{
    g_autofree char *path = ks_blob_path(build->artifact.blob);

    return rig_output(test_format("readelf -x .text -x .rodata %s", path));
}

static void test_hiprtc_makes_the_same_code_with_its_header_precompiled(void **state)
{
    static const char source[] =
        "#include <hip/hip_fp16.h>\n"
        "__global__ void scale(float *y, int n) {\n"
        "    static_assert(factor != 3, \"not three\");\n"
        "    atomicAdd(y, __shfl_xor(expf(__half2float(__float2half(y[n])) * factor), 1));\n"
        "}\n";
    struct rig *rig = *state;
    const char *code[2];

    skip_hiprtc_under_asan();
    for (int is_precompiled = 0; is_precompiled < 2; is_precompiled++) {
        g_autofree char *cache = ks_cache_root();

        ks_file_remove_tree(cache);
        rig_restart(rig, 1);
        plan(rig, &hiprtc, source, "parameters: {factor: [5, 7, 3]}\n");
        if (is_precompiled)
            rig_build(rig, 1);
        struct ks_built build = rig_build(rig, 0);
        assert_false(build.cached);
        code[is_precompiled] = instructions(&build);
        assert_int_equal(*rig_output(test_format("find %s -name builtin.pch", rig->folder)) != 0,
                         is_precompiled);
    }
    assert_contains(code[0], "0x0");
    assert_string_equal(code[0], code[1]);
    rig_reject(rig, 2, "not three");
}

static void test_nvrtc_sees_a_header_change_in_a_folder_of_its_flags(void **state)
{
    struct rig *rig = *state;
    const char *outside = test_folder();

    for (int value = 1; value <= 2; value++) {
        test_write(outside, "far.h", test_format("#define FAR %d\n", value));
        plan(rig, &nvrtc, "#include <far.h>\n__global__ void scale(float *y, int) { *y = FAR; }\n",
             test_format("flags: [-I%s]\n", outside));
        assert_false(rig_build(rig, 0).cached);
        assert_true(rig_build(rig, 0).cached);
    }
}

static void test_nvrtc_takes_common_headers(void **state)
{
    plan(*state, &nvrtc,
         "#include <cstddef>\n#include <cstdint>\n#include <math.h>\n#include <stdint.h>\n"
         "#include <cuda_runtime.h>\n#include <cuda_bf16.h>\n#include <mma.h>\n"
         "#include <cuda/std/cstdint>\n#include <cuda/std/cfloat>\n#include <cuda/std/cmath>\n"
         "namespace mine { __global__ void scale(float *y, std::int32_t n)\n"
         "{ *y = expf(uint64_t(n) + std::size_t(1)); } }\n"
         "using mine::scale;\n",
         "");
    assert_string_equal(rig_build(*state, 0).artifact.symbol, "_ZN4mine5scaleEPfi");
}

static void check_standard_headers(struct rig *rig, const struct compiler *compiler)
{
    plan(rig, compiler,
         "#include <assert.h>\n#include <cfloat>\n#include <cmath>\n#include <limits.h>\n"
         "#include <stdint.h>\n#include <stdio.h>\n#include <stdlib.h>\n"
         "static_assert(FLT_MAX == 3.40282347e38F && FLT_EPSILON == 1.19209290e-7F, \"\");\n"
         "static_assert(DBL_MAX == 1.7976931348623157e308 && INFINITY > DBL_MAX, \"\");\n"
         "static_assert(INT_MIN == -2147483648LL && UINT64_MAX == uint64_t(-1), \"\");\n"
         "__global__ void scale(float *y, std::int32_t n) {\n"
         "    assert(y != NULL);\n"
         "    *y = n ? std::exp(y[1]) * M_PI + std::abs(uint8_t(n) - 3) : NAN;\n"
         "}\n",
         "flags: [-std=c++11]\n");
    assert_string_equal(rig_build(rig, 0).artifact.symbol, "_Z5scalePfi");
}

static void test_nvrtc_has_the_standard_constants(void **state)
{
    check_standard_headers(*state, &nvrtc);
}

static void test_nvrtc_is_given_one_dialect(void **state)
{
    struct rig *rig = *state;

    plan(rig, &nvrtc, "", "");
    assert_contains(rig->pin.flags, "-std=c++17");
    plan(rig, &nvrtc, "", "flags: [--std=c++14]\n");
    assert_null(strstr(rig->pin.flags, "c++17"));
}

static void test_hiprtc_has_the_standard_constants(void **state)
{
    skip_hiprtc_under_asan();
    check_standard_headers(*state, &hiprtc);
}

static void test_a_source_with_host_code_goes_to_nvcc(void **state)
{
    static const char *const cases[][2] = {
        {"#include <cstdint>\n// scale<<<1, 64>>>(y, n)\n/*\n#include <vector>\n*/", "nvrtc"},
        {"#ifndef __CUDACC__\n#include <vector>\n#endif", "nvrtc"},
        {"#if 1\n#endif\n#include <vector>", "nvcc"},
        {"void start(float *y) { scale<<<1, 64>>>(y, 1); }", "nvcc"},
    };
    struct rig *rig = *state;

    plan(rig, &nvrtc, "", ""); /* skips without the toolkit */
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        test_write(rig->folder, "src/scale.cu",
                   test_format("__global__ void scale(float *y, int n) {}\n%s\n", cases[i][0]));
        assert_null(rig_try_plan(rig,
                                 "source: src/scale.cu\nentry: scale\nlaunch: {grid: 1, block: 1}\n"
                                 "arguments: [{name: y, type: fp32, shape: [n], role: out}]\n",
                                 nvrtc.arch));
        assert_contains(rig->pin.compiler, cases[i][1]);
    }
}

static void test_nvcc_library_gets_the_stream_and_its_host_macros(void **state)
{
    struct rig *rig = *state;
    void *buffer = NULL;
    int n = 10;

    plan(rig, &nvcc,
         "__global__ void kernel(float *y) { *y = 1; }\n"
         "int scale(float *y, int n, cudaStream_t stream) {\n"
         "    if (y) kernel<<<1, 1, 0, stream>>>(y);\n"
         "#ifndef __CUDA_ARCH__\n    n += extra;\n#endif\n"
         "    return n + *(int *)stream;\n"
         "}\n",
         "artifact: library\nparameters: {extra: [1, 2]}\n");
    rig_submit(rig, 0, 1);
    for (int unit = 0; unit <= 1; unit++)
        assert_int_equal(rig_call(rig_find(rig, unit), (void *[]){&buffer, &n}, &n), 21 + unit);
}

static void test_clang(void **state)
{
    check_module(*state, &clang);
    assert_contains(((struct rig *)*state)->pin.compiler, "clang");
}

/* A number of the first kernel in a code object, found without parsing it. */
static int64_t noted(GBytes *code, const char *key)
{
    size_t size;
    const void *data = g_bytes_get_data(code, &size);
    const unsigned char *at = memmem(data, size, key, strlen(key));

    assert_non_null(at);
    at += strlen(key);
    return *at == 0xcc ? at[1] : *at == 0xcd ? at[1] << 8 | at[2] : *at;
}

static void test_gemm_for_gfx942(void **state)
{
    struct rig *rig = *state;
    const char *problem =
        try_plan(rig, &clang,
                 "family: gemm\nparameters: {block_m: 128, block_n: 128, block_k: 32, warp_m: 64,\n"
                 "  warp_n: [32, 64], stages: 2, split_k: 1}\n");

    if (problem)
        fail_msg("%s", problem);
    rig_submit(rig, KS_UNIT_REFERENCE, 1);
    assert_int_equal(rig_compiled(rig), 3);
    for (int unit = 0; unit <= 1; unit++) {
        struct ks_artifact gemm = rig_build(rig, unit).artifact;
        g_autoptr(GBytes) code = ks_blob_get(gemm.blob);

        assert_string_equal(gemm.symbol, "gemm");
        assert_non_null(memmem(g_bytes_get_data(code, NULL), g_bytes_get_size(code), "gfx942", 6));
        /* The sums alone take 32 or 64 registers. */
        assert_in_range(gemm.resources.registers, 32 << unit, 512);
        assert_int_equal(gemm.resources.registers, noted(code, ".vgpr_count"));
        assert_int_equal(gemm.resources.shared_bytes, noted(code, ".group_segment_fixed_size"));
        assert_int_equal(gemm.resources.spill_bytes, 4 * noted(code, ".vgpr_spill_count"));
    }
    assert_int_equal(rig_build(rig, KS_UNIT_REFERENCE).artifact.resources.shared_bytes,
                     2 * 16 * 65 * sizeof(double));
}

static void test_spills_are_read_and_damaged_objects_are_safe(void **state)
{
    struct rig *rig = *state;

    plan(rig, &clang,
         "__global__ void scale(float *y, int n) {\n"
         "    volatile float *own = y + threadIdx.x;\n"
         "    float held[200];\n"
         "#pragma unroll\n    for (int i = 0; i < 200; i++) held[i] = *own;\n"
         "#pragma unroll\n    for (int i = 0; i < 200; i++) *own = held[i];\n"
         "}\n",
         "");
    struct ks_artifact artifact = rig_build(rig, 0).artifact;
    size_t size;
    g_autofree unsigned char *code = g_bytes_unref_to_data(ks_blob_get(artifact.blob), &size);

    /* A block of 1,024 threads leaves each 128 registers. */
    assert_in_range(artifact.resources.spill_bytes, 4 * (200 - 128), 4 * 200);
    for (size_t i = 0; i < size; i++) {
        code[i] ^= 0xff;
        ks_module_symbol((struct ks_bytes){code, size}, "scale", NULL);
        ks_module_resources((struct ks_bytes){code, size}, artifact.symbol, "");
        code[i] ^= 0xff;
    }
    assert_null(ks_module_symbol((struct ks_bytes){code, 100}, "scale", NULL));
    assert_null(ks_module_symbol((struct ks_bytes){code, size}, "scal", NULL));
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        RIG_TEST(test_nvrtc),
        RIG_TEST(test_nvrtc_sees_a_header_change_in_a_folder_of_its_flags),
        RIG_TEST(test_nvrtc_takes_common_headers),
        RIG_TEST(test_nvrtc_has_the_standard_constants),
        RIG_TEST(test_a_source_with_host_code_goes_to_nvcc),
        RIG_TEST(test_nvcc),
        RIG_TEST(test_nvcc_library_gets_the_stream_and_its_host_macros),
        RIG_TEST(test_hiprtc),
        RIG_TEST(test_nvrtc_is_given_one_dialect),
        RIG_TEST(test_hiprtc_has_the_standard_constants),
        RIG_TEST(test_hiprtc_makes_the_same_code_with_its_header_precompiled),
        /* The rest hide hiprtc. */
        RIG_TEST(test_clang),
        RIG_TEST(test_gemm_for_gfx942),
        RIG_TEST(test_spills_are_read_and_damaged_objects_are_safe),
    };

    rig_serve_if_compiler(argc, argv);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
