/* The family ck-fmha: its instances, which shapes they take, and its reference's arithmetic. */
#include <math.h>
#include <string.h>

#include "tests/generator/fixture.h"

#define KS_DEVICE static
#define KS_LOAD(buffer, index) ((const double *)(buffer))[index]
#include "kernels/ck-fmha/plain_attention.h"

#define SIZES "batch: 2, heads_q: 4, heads_k: 2, "
#define EVEN SIZES "seqlen_q: 256, seqlen_k: 256, hdim_q: 128, hdim_v: 128"

struct survey {
    struct ks_campaign *campaign;
    struct ks_family *family;
    struct ks_problem *problem;
    GString *allowed; /* each instance's hdim, mode, mask, pipeline and pads, as "128 batch nmask qr
                         0000, " */
    int64_t count;
};

static bool note_instance(void *context, int64_t index)
{
    struct survey *survey = context;
    struct ks_value values[KS_MAX_PARAMETERS];
    const char *constraint;
    struct ks_error err;
    int is_allowed = ks_problem_allows(survey->problem, index, &constraint, &err);

    assert_succeeds(is_allowed, err);
    ks_space_values(ks_family_space(survey->family), index, values);
    if (is_allowed)
        g_string_append_printf(survey->allowed, "%d %s %s %s %d%d%d%d, ", (int)values[0].integer,
                               values[1].string, values[2].string, values[5].string,
                               (int)values[6].integer, (int)values[7].integer,
                               (int)values[8].integer, (int)values[9].integer);
    return true;
}

static struct survey open_survey(const char *options, const char *shape)
{
    struct survey survey = {fixture_load(
        fixture_write(test_format("family: ck-fmha\n%s\nshapes: {%s}\n", options, shape)))};
    struct ks_error err;

    survey.family = fixture_family(survey.campaign, "gfx942");
    survey.problem =
        ks_problem_open(survey.family, survey.campaign->sweeps[0].shapes[0].json, 304, &err);
    if (!survey.problem)
        fail_msg("%s", err.text);
    survey.allowed = g_string_new(NULL);
    survey.count = ks_space_walk(ks_family_space(survey.family), note_instance, &survey, &err);
    assert_succeeds(survey.count, err);
    return survey;
}

static void close_survey(struct survey *survey)
{
    g_string_free(survey->allowed, TRUE);
    ks_problem_destroy(survey->problem);
    ks_family_destroy(survey->family);
    ks_campaign_destroy(survey->campaign);
}

static void test_filter_and_receipt_choose_among_cks_kernels(void **state)
{
    /* Of CK's 144 for one type and layout without dropout, 16 are groups with elementwise bias. */
    static const struct {
        const char *options;
        int count;
    } rows[] = {
        {"", 128},
        {"masks: generic", 192},
        {"receipt: 100", 96},
        {"receipt: 200", 32},
        {"filter: '*_d128_*_nbias_nmask_nlse_*'", 3},
        {"filter: '*_d128_*_nbias_nmask_nlse_*'\nreceipt: 1", 5},
        {"dtype: bf16\nv_layout: col\nfilter: "
         "fmha_fwd_d256_bf16_batch_b128x128x32x256x32x256_r4x1x1_r4x1x1_w32x32x16_w32x32x16_qr_vc_"
         "npad_alibi_mask_lse_ndropout_nsquant",
         1},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        struct survey survey = open_survey(rows[i].options, EVEN);

        assert_int_equal(survey.count, rows[i].count);
        close_survey(&survey);
    }
}

static void test_a_shape_admits_only_kernels_that_compute_it(void **state)
{
    static const struct {
        const char *options, *shape, *allowed;
    } rows[] = {
        {"", EVEN,
         "128 batch nmask qr_async 1011, 128 batch nmask qr_async 1111, 128 group nmask qr_async "
         "1111, 256 batch nmask qr 1111, 256 group nmask qr 1111, "},
        {"", EVEN ", bias: elementwise, mask: top_left, lse: true",
         "128 batch mask qr 0000, 128 batch mask qr 1111, 256 batch mask qr 1111, "},
        {"receipt: 100", SIZES "seqlen_q: 5, seqlen_k: 100, hdim_q: 128, hdim_v: 72",
         "128 batch nmask qr_async 1111, 256 batch nmask qr 1111, "},
        {"receipt: 100", SIZES "seqlen_q: 5, seqlen_k: 128, hdim_q: 60, hdim_v: 60",
         "256 batch nmask qr 1111, "},
        {"masks: generic\nfilter: '*d128*group*'", EVEN ", mask: top_left",
         "128 group mc qr_async 1111, 128 group mg qr_async 1111, "},
        {"masks: generic\nfilter: '*d128*group*'", EVEN ", mask: top_left, window_left: 9",
         "128 group mg qr_async 1111, "},
        {"", SIZES "seqlen_q: 2**21, seqlen_k: 256, hdim_q: 128, hdim_v: 128", ""},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        struct survey survey = open_survey(rows[i].options, rows[i].shape);

        assert_string_equal(survey.allowed->str, rows[i].allowed);
        close_survey(&survey);
    }
}

enum { BATCH = 2, HEADS_Q = 4, HEADS_K = 2, MOST = 7, HDIM_Q = 3, HDIM_V = 2 };

/* Pictures of which keys each query sees. */
static const struct mask_case {
    int mask, left, right, seqlen_q, seqlen_k;
    const char *rows[MOST];
} mask_cases[] = {
    {KS_MASK_NONE, 0, 0, 2, 4, {"xxxx", "xxxx"}},
    {KS_MASK_TOP_LEFT, -1, 0, 3, 5, {"x....", "xx...", "xxx.."}},
    {KS_MASK_TOP_LEFT, -1, 0, 4, 2, {"x.", "xx", "xx", "xx"}},
    {KS_MASK_BOTTOM_RIGHT, -1, 0, 3, 5, {"xxx..", "xxxx.", "xxxxx"}},
    {KS_MASK_BOTTOM_RIGHT, -1, 0, 4, 2, {"..", "..", "x.", "xx"}},
    {KS_MASK_TOP_LEFT, 1, 2, 4, 7, {"xxx....", "xxxx...", ".xxxx..", "..xxxx."}},
    {KS_MASK_TOP_LEFT, 0, 0, 4, 2, {"x.", ".x", "..", ".."}},
    {KS_MASK_BOTTOM_RIGHT, 1, -1, 3, 6, {"..xxxx", "...xxx", "....xx"}},
    {KS_MASK_BOTTOM_RIGHT, 9, 9, 2, 3, {"xxx", "xxx"}},
};

static void test_flops_count_only_visible_scores(void **state)
{
    static const char *const masks[] = {"none", "top_left", "bottom_right"};

    for (const struct mask_case *c = mask_cases; c < mask_cases + G_N_ELEMENTS(mask_cases); c++) {
        struct survey survey = open_survey(
            "", test_format(SIZES "seqlen_q: %d, seqlen_k: %d, hdim_q: 8, hdim_v: 16, mask: %s, "
                                  "window_left: %d, window_right: %d",
                            c->seqlen_q, c->seqlen_k, masks[c->mask], c->left, c->right));
        int visible = 0;

        for (int i = 0; i < c->seqlen_q * c->seqlen_k; i++)
            visible += c->rows[i / c->seqlen_k][i % c->seqlen_k] == 'x';
        assert_int_equal(ks_problem_facts(survey.problem)->flops, 2 * 4 * visible * 2 * (8 + 16));
        close_survey(&survey);
    }
}

/* The textbook's formula, on arrays that have their dimensions. */
static void check_query(const struct ks_attention *p, const struct mask_case *c, bool is_row_major,
                        int b, int i, int h)
{
    const double(*q)[c->seqlen_q][HEADS_Q][HDIM_Q] = p->q;
    const double(*k)[c->seqlen_k][HEADS_K][HDIM_Q] = p->k;
    const double(*v_rows)[c->seqlen_k][HEADS_K][HDIM_V] = p->v;
    const double(*v_columns)[HDIM_V][BATCH][c->seqlen_k] = p->v;
    const double(*biases)[HEADS_Q][c->seqlen_q][c->seqlen_k] = p->biases;
    const int diagonal = c->mask == KS_MASK_TOP_LEFT ? i : i + c->seqlen_k - c->seqlen_q;
    double sums[HDIM_V] = {0}, out[HDIM_V] = {0}, total = 0;
    double log_sum = attend(p, is_row_major, (struct ks_query){b, i, h}, out);

    for (int j = 0; j < c->seqlen_k; j++) {
        double score = p->bias == KS_BIAS_ELEMENTWISE ? biases[b][h][i][j]
                       : p->bias == KS_BIAS_ALIBI     ? -1.0 * p->slopes[h] * abs(diagonal - j)
                                                      : 0;

        for (int d = 0; d < HDIM_Q; d++)
            score += q[b][i][h][d] * k[b][j][h / 2][d] / sqrt(HDIM_Q);

        double weight = c->rows[i][j] == 'x' ? exp(score) : 0;
        total += weight;
        for (int d = 0; d < HDIM_V; d++)
            sums[d] += weight * (is_row_major ? v_rows[b][j][h / 2][d] : v_columns[h / 2][d][b][j]);
    }
    for (int d = 0; d < HDIM_V; d++)
        assert_true(fabs(out[d] - (total ? sums[d] / total : 0)) < 1e-12);
    if (p->bias == KS_BIAS_ALIBI && c->mask && c->left < 0 && c->right == 0)
        log_sum -= 1.0 * p->slopes[h] * diagonal;
    assert_true(total ? fabs(log_sum - log(total)) < 1e-12 : log_sum == -INFINITY);
}

static void test_the_reference_gives_the_textbooks_answer(void **state)
{
    static const float slopes[HEADS_Q] = {0.5F, 0.25F, 0.125F, 0.0625F};
    double numbers[4][BATCH * HEADS_Q * MOST * MOST];
    g_autoptr(GRand) random = g_rand_new_with_seed(1);

    for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++)
        for (size_t j = 0; j < G_N_ELEMENTS(*numbers); j++)
            numbers[i][j] = g_rand_double_range(random, -2, 2);
    for (const struct mask_case *c = mask_cases; c < mask_cases + G_N_ELEMENTS(mask_cases); c++) {
        for (int form = 0; form < 6; form++) {
            const struct ks_attention p = {
                NULL,   NULL,   numbers[0], numbers[1], numbers[2], numbers[3],  slopes,
                NULL,   NULL,   BATCH,      HEADS_Q,    HEADS_K,    c->seqlen_q, c->seqlen_k,
                HDIM_Q, HDIM_V, c->mask,    c->left,    c->right,   form / 2};

            for (int row = 0; row < BATCH * c->seqlen_q * HEADS_Q; row++)
                check_query(&p, c, form % 2, row / HEADS_Q / c->seqlen_q,
                            row / HEADS_Q % c->seqlen_q, row % HEADS_Q);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_filter_and_receipt_choose_among_cks_kernels),
        cmocka_unit_test(test_a_shape_admits_only_kernels_that_compute_it),
        cmocka_unit_test(test_flops_count_only_visible_scores),
        cmocka_unit_test(test_the_reference_gives_the_textbooks_answer),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
