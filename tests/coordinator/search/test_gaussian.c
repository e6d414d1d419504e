#include <math.h>

#include "coordinator/search/gaussian.h"
#include "tests/support/testing.h"

#define NOISE 0.001

/* The kernel, for a weighted distance. */
static double likeness(double distance)
{
    return 1 / (1 + distance);
}

static void two_points_predict_as_the_formula_says(void **state)
{
    static const double weights[] = {2}, values[] = {1, 10, -3, 20};
    struct ks_gaussian *process = ks_gaussian_create(weights, 1, 0, 2);
    float means[2 * KS_BLOCK], spreads[KS_BLOCK], at[KS_BLOCK] = {0.25f};

    ks_gaussian_train(process, (const float[]){0, 1}, values, 2, 0);
    ks_gaussian_predict(process, at, means, spreads);

    double own = 1 + NOISE, mutual = likeness(2), near = likeness(2 * 0.25 * 0.25),
           far = likeness(2 * 0.75 * 0.75);
    double determinant = own * own - mutual * mutual;
    double first = (own * near - mutual * far) / determinant;
    double second = (own * far - mutual * near) / determinant;
    assert_float_equal(means[0], (first - 3 * second), 1e-4);
    assert_float_equal(means[KS_BLOCK], (10 * first + 20 * second), 1e-4);
    assert_float_equal(spreads[0], sqrt(1 - first * near - second * far), 1e-4);
    assert_float_equal(ks_gaussian_scale(process, 0),
                       sqrt(((10 * own + 6 * mutual) / determinant + 3 * 0.25 * 0.25) / (2 + 3)),
                       1e-4);
    ks_gaussian_destroy(process);
}

static void an_expected_point_shrinks_the_spread_and_moves_no_mean(void **state)
{
    static const double weights[] = {2};
    struct ks_gaussian *process = ks_gaussian_create(weights, 1, 0, 1);
    float means[2][KS_BLOCK], spreads[2][KS_BLOCK], at[KS_BLOCK] = {1};

    ks_gaussian_train(process, (const float[]){0}, (const double[]){5}, 1, 0);
    ks_gaussian_predict(process, at, means[0], spreads[0]);
    for (int i = 0; i < KS_MAX_POINTS + 1; i++)
        ks_gaussian_expect(process, at);
    ks_gaussian_predict(process, at, means[1], spreads[1]);
    assert_float_equal(means[1][0], means[0][0], 1e-6);
    assert_true(spreads[0][0] > 0.9 && spreads[1][0] < 0.05);
    ks_gaussian_destroy(process);
}

static void fitting_finds_the_trait_that_matters(void **state)
{
    static const double weights[] = {1, 1};
    struct ks_gaussian *process = ks_gaussian_create(weights, 2, 0, 1);
    float points[40][2], means[2][KS_BLOCK], spreads[2][KS_BLOCK], at[KS_BLOCK][2] = {{1, 99}};
    double values[40];

    for (int i = 0; i < 40; i++) {
        points[i][0] = (float)(i % 4);
        points[i][1] = (float)i;
        values[i] = i % 4 == 1 ? 3 : -1;
    }
    for (int is_fitted = 0; is_fitted < 2; is_fitted++) {
        ks_gaussian_train(process, points[0], values, 40, 30 * is_fitted);
        ks_gaussian_predict(process, at[0], means[is_fitted], spreads[is_fitted]);
    }
    assert_true(spreads[0][0] > 0.5 && spreads[1][0] < 0.05);
    assert_float_equal(means[1][0], 3, 0.01);
    ks_gaussian_destroy(process);
}

static void each_output_follows_a_hint_by_its_own_slope(void **state)
{
    static const double weights[] = {1};
    struct ks_gaussian *process = ks_gaussian_create(weights, 1, 1, 2);
    float points[20][2], means[2 * KS_BLOCK], spreads[KS_BLOCK], at[KS_BLOCK][2] = {{99, 20}};
    double values[20][2];

    for (int i = 0; i < 20; i++) {
        points[i][0] = (float)i;
        points[i][1] = (float)(i - 10);
        values[i][0] = i - 10;
        values[i][1] = i == 7 ? NAN : -2 * (i - 10);
    }
    ks_gaussian_train(process, points[0], values[0], 20, 0);
    ks_gaussian_predict(process, at[0], means, spreads);
    assert_float_equal(means[0], 20, 0.1);
    assert_float_equal(means[KS_BLOCK], -40, 0.2);
    ks_gaussian_destroy(process);
}

static void a_missing_value_moves_no_mean(void **state)
{
    static const double weights[] = {2};
    const float points[] = {0.4f, 0, 1, 0.7f};
    const double values[] = {NAN, 1, -3, 2};
    float means[2][KS_BLOCK], spreads[KS_BLOCK], at[KS_BLOCK] = {0.3f};

    for (size_t first = 0; first < 2; first++) {
        struct ks_gaussian *process = ks_gaussian_create(weights, 1, 0, 1);

        ks_gaussian_train(process, points + first, values + first, 4 - first, 0);
        ks_gaussian_predict(process, at, means[first], spreads);
        ks_gaussian_destroy(process);
    }
    assert_true(means[1][0] > 1);
    assert_float_equal(means[0][0], means[1][0], 1e-3);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(two_points_predict_as_the_formula_says),
        cmocka_unit_test(an_expected_point_shrinks_the_spread_and_moves_no_mean),
        cmocka_unit_test(fitting_finds_the_trait_that_matters),
        cmocka_unit_test(each_output_follows_a_hint_by_its_own_slope),
        cmocka_unit_test(a_missing_value_moves_no_mean),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
