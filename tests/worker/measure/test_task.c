/* kernels/support/task.h, on the host. */
#include <math.h>
#include <stdbool.h>
#include <string.h>

#include "kernels/support/task.h"
#include "tests/support/testing.h"
#include "tests/worker/measure/formats.h"

#define COUNT 20000

/* As a GPU does it: `threads` shares, merged from the last to the first. */
static struct ks_tally run_shared(const struct ks_task *task, int threads)
{
    struct ks_tally sum = {0};

    for (int thread = threads; thread-- > 0;) {
        struct ks_tally part = ks_task_run(task, thread, threads);

        ks_tally_merge(&sum, &part);
    }
    return sum;
}

static double value_at(const struct ks_task *task, long long at)
{
    return ks_decode_element(task->format, ks_load(task->data, task->format.bytes, at));
}

static void offsets_follow_the_strides(void **state)
{
    static const struct {
        struct ks_task view;
        long long offsets[6];
    } cases[] = {
        {{.rank = 0}, {0, 1, 2, 3, 4, 5}},
        {{.rank = 1, .sizes = {6}, .strides = {3}}, {0, 3, 6, 9, 12, 15}},
        {{.rank = 2, .sizes = {2, 3}, .strides = {5, 1}}, {0, 1, 2, 5, 6, 7}},
        {{.rank = 2, .sizes = {2, 3}, .strides = {1, 2}}, {0, 2, 4, 1, 3, 5}},
        {{.rank = 2, .sizes = {2, 3}, .strides = {0, 1}}, {0, 1, 2, 0, 1, 2}},
        {{.rank = 8,
          .sizes = {2, 1, 1, 1, 1, 1, 1, 3},
          .strides = {1LL << 33, 9, 9, 9, 9, 9, 9, 1}},
         {0, 1, 2, 1LL << 33, (1LL << 33) + 1, (1LL << 33) + 2}},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        for (int element = 0; element < 6; element++)
            assert_int_equal(ks_task_offset(&cases[i].view, element), cases[i].offsets[element]);
}

static void gaps_between_rows_are_neither_written_nor_compared(void **state)
{
    unsigned char data[8] = {0}, expected[8] = {7, 7, 7, 1, 1, 7, 7, 7};
    struct ks_task task = {KS_TASK_UNIFORM, FORMAT("u8"),     data,      expected,
                           .count = 6,      .low = 7,         .high = 7, .rank = 2,
                           .sizes = {2, 3}, .strides = {5, 1}};

    run_shared(&task, 4);
    assert_memory_equal(data, "\7\7\7\0\0\7\7\7", 8);
    task.operation = KS_TASK_COMPARE;
    task.low = task.high = 0;
    assert_int_equal(run_shared(&task, 4).wrong, 0);
    data[5] = 9;
    assert_int_equal(run_shared(&task, 4).worst_at, 5);
}

static void fills_have_their_range_mean_and_deviation(void **state)
{
    static const struct {
        int operation;
        const char *type;
        double low, high, mean, deviation;
    } cases[] = {
        {KS_TASK_UNIFORM, "fp32", -1, 1, 0, 0.577}, {KS_TASK_UNIFORM, "fp64", 2, 3, 2.5, 0.289},
        {KS_TASK_UNIFORM, "bf16", -1, 1, 0, 0.577}, {KS_TASK_UNIFORM, "i8", -2, 1, -0.5, 1.118},
        {KS_TASK_UNIFORM, "u16", 0, 1, 0.5, 0.5},   {KS_TASK_UNIFORM, "i64", 5, 5, 5, 0},
        {KS_TASK_NORMAL, "fp16", -3.5, 3.5, 0, 1},  {KS_TASK_NORMAL, "e4m3fnuz", -3.5, 3.5, 0, 1},
    };
    g_autofree void *data = g_malloc(8 * COUNT);

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        struct ks_task task = {
            cases[i].operation,  FORMAT(cases[i].type), data, .count = COUNT, .seed = i,
            .low = cases[i].low, .high = cases[i].high};
        double sum = 0, squares = 0;

        ks_task_run(&task, 0, 1);
        for (int at = 0; at < COUNT; at++) {
            double value = value_at(&task, at);

            assert_true(value >= cases[i].low && value <= cases[i].high);
            sum += value;
            squares += pow(value - cases[i].mean, 2);
        }
        assert_float_equal(sum / COUNT, cases[i].mean, 0.03);
        assert_float_equal(sqrt(squares / COUNT), cases[i].deviation, 0.02);
    }
}

static void a_fill_depends_on_its_seed_and_not_on_the_threads(void **state)
{
    unsigned alone[100], shared[100];
    struct ks_task task = {KS_TASK_NORMAL, FORMAT("fp32"), alone, .count = 100, .seed = 1};

    run_shared(&task, 1);
    task.data = shared;
    run_shared(&task, 7);
    assert_memory_equal(alone, shared, sizeof alone);
    task.seed = 2;
    run_shared(&task, 7);
    for (int at = 0; at < 100; at++)
        assert_int_not_equal(alone[at], shared[at]);
}

static void poison_passes_for_no_answer(void **state)
{
    static const char *const types[] = {"fp64",     "fp32",     "fp16", "bf16", "e4m3", "e5m2",
                                        "e4m3fnuz", "e5m2fnuz", "i8",   "u8",   "i32",  "u64"};
    g_autofree void *data = g_malloc(8 * COUNT), *expected = g_malloc(8 * COUNT);

    for (size_t i = 0; i < G_N_ELEMENTS(types); i++) {
        struct ks_task task = {KS_TASK_UNIFORM, FORMAT(types[i]), expected,
                               .count = COUNT,  .low = -128,      .high = 255};

        run_shared(&task, 1);
        task = (struct ks_task){KS_TASK_POISON, task.format, data, expected, COUNT, .low = 100};
        run_shared(&task, 1);
        task.operation = KS_TASK_COMPARE;
        struct ks_tally tally = run_shared(&task, 3);
        assert_int_equal(tally.wrong, COUNT);
        assert_int_equal(tally.poisoned, COUNT);
        assert_int_equal(tally.not_finite, ks_is_float(task.format) ? COUNT : 0);
    }
}

static void an_element_passes_up_to_its_tolerance(void **state)
{
    static const struct {
        const char *type;
        ks_bits found, expected;
        double absolute, relative, excess;
    } cases[] = {
        {"fp16", 0x4000, 0x4000, 0, 0, 0},
        {"fp16", 0x8000, 0x0000, 0, 0, 0},     /* the two zeros */
        {"fp16", 0x4200, 0x4000, 1, 0, 1},     /* 3 for 2 */
        {"fp16", 0x4200, 0x4000, 0, 0.25, 2},  /* relative to what is expected */
        {"fp16", 0xc200, 0xc000, 1, 0.5, 0.5}, /* -3 for -2 */
        {"fp16", 0x4001, 0x4000, 0, 0, KS_BEYOND_MEASURE},
        {"fp16", 0x7c00, 0x7bff, 1e9, 1, KS_BEYOND_MEASURE}, /* infinity */
        {"fp16", 0x7e00, 0x4000, 1e9, 1, KS_BEYOND_MEASURE}, /* NaN */
        {"e4m3", 0x80, 0x00, 0, 0, 0},
        {"e4m3fnuz", 0x80, 0x00, 1, 1, KS_BEYOND_MEASURE},
        {"i8", 0xff, 0x01, 4, 0, 0.5},
        {"i64", (1ULL << 60) + 1, 1ULL << 60, 0, 0, KS_BEYOND_MEASURE},
    };
    g_autofree void *found = g_malloc(8), *expected = g_malloc(8);

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        struct ks_task task = {
            KS_TASK_COMPARE,          FORMAT(cases[i].type),    found, expected, 1,
            .low = cases[i].absolute, .high = cases[i].relative};

        ks_store(found, task.format.bytes, 0, cases[i].found);
        ks_store(expected, task.format.bytes, 0, cases[i].expected);
        struct ks_tally tally = run_shared(&task, 1);
        if (tally.worst != cases[i].excess || tally.wrong != (cases[i].excess > 1))
            fail_msg("case %zu: %lld wrong, by %g", i, tally.wrong, tally.worst);
    }
}

static void the_first_of_the_worst_is_named_however_the_work_is_shared(void **state)
{
    unsigned found[] = {10, 20, 13, 11, 18, 20, 10, 0}, expected[8];
    struct ks_task task = {KS_TASK_COMPARE, FORMAT("i32"), found, expected, 8, .low = 2};

    for (int at = 0; at < 8; at++)
        expected[at] = 10;
    for (int threads = 1; threads <= 9; threads++) {
        struct ks_tally tally = run_shared(&task, threads);

        assert_int_equal(tally.wrong, 5);
        assert_true(tally.worst == 5);
        assert_int_equal(tally.worst_at, 1);
        assert_int_equal(tally.worst_found, 20);
        assert_int_equal(tally.worst_expected, 10);
    }
}

static void a_survey_sums_squares_and_counts_the_rest(void **state)
{
    /* 3, -4, infinity, a NaN, and the poison. */
    unsigned short data[] = {0x4200, 0xc400, 0x7c00, 0x7e00, 0xffff};
    struct ks_tally tally =
        run_shared(&(struct ks_task){KS_TASK_SURVEY, FORMAT("fp16"), data, .count = 5}, 2);

    assert_true(tally.squares == 25);
    assert_int_equal(tally.not_finite, 3);
    assert_int_equal(tally.poisoned, 1);
}

static ks_bits checksum(void *data, int count, int threads)
{
    return run_shared(&(struct ks_task){KS_TASK_CHECKSUM, .data = data, .count = count}, threads)
        .checksum;
}

static void a_checksum_sees_every_bit_of_its_range_and_no_other(void **state)
{
    enum { BYTES = 96 };
    g_autofree unsigned char *data = g_malloc0(BYTES);

    for (int start = 0; start < 8; start++) {
        for (int count = 0; count < BYTES - 8; count++) {
            ks_bits before = checksum(data + start, count, 1);

            assert_int_equal(checksum(data + start, count, 2), before);
            assert_int_equal(checksum(data + start, count, 256), before);
            for (int bit = 0; bit < 8 * BYTES; bit++) {
                bool is_inside = bit / 8 >= start && bit / 8 < start + count;

                data[bit / 8] = (unsigned char)(1 << bit % 8);
                assert_int_equal(checksum(data + start, count, 1) != before, is_inside);
                data[bit / 8] = 0;
            }
        }
    }
}

static void a_checksum_sees_words_swapped_or_all_negated(void **state)
{
    enum { WORDS = 64 };
    ks_bits words[WORDS], changed[WORDS];

    for (int at = 0; at < WORDS; at++)
        words[at] = ks_random(3, at);
    ks_bits before = checksum(words, sizeof words, 1);
    for (int at = 1; at < WORDS; at++) {
        memcpy(changed, words, sizeof words);
        changed[0] = words[at];
        changed[at] = words[0];
        assert_int_not_equal(checksum(changed, sizeof changed, 1), before);
    }
    for (int at = 0; at < WORDS; at++)
        changed[at] = words[at] ^ 0x8000000080000000ULL;
    assert_int_not_equal(checksum(changed, sizeof changed, 1), before);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(offsets_follow_the_strides),
        cmocka_unit_test(gaps_between_rows_are_neither_written_nor_compared),
        cmocka_unit_test(fills_have_their_range_mean_and_deviation),
        cmocka_unit_test(a_fill_depends_on_its_seed_and_not_on_the_threads),
        cmocka_unit_test(poison_passes_for_no_answer),
        cmocka_unit_test(an_element_passes_up_to_its_tolerance),
        cmocka_unit_test(the_first_of_the_worst_is_named_however_the_work_is_shared),
        cmocka_unit_test(a_survey_sums_squares_and_counts_the_rest),
        cmocka_unit_test(a_checksum_sees_every_bit_of_its_range_and_no_other),
        cmocka_unit_test(a_checksum_sees_words_swapped_or_all_negated),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
