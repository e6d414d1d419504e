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
    struct ks_belief beliefs[2];
    float at[KS_BLOCK] = {0.25f};

    ks_gaussian_train(process, (const float[]){0, 1}, values, 2, 0);
    ks_gaussian_predict(process, at, beliefs);

    double own = 1 + NOISE, mutual = likeness(2), near = likeness(2 * 0.25 * 0.25),
           far = likeness(2 * 0.75 * 0.75);
    double determinant = own * own - mutual * mutual;
    double first = (own * near - mutual * far) / determinant;
    double second = (own * far - mutual * near) / determinant;
    assert_float_equal(beliefs[0].means[0], (first - 3 * second), 1e-4);
    assert_float_equal(beliefs[1].means[0], (10 * first + 20 * second), 1e-4);
    double scale = sqrt(((10 * own + 6 * mutual) / determinant + 3 * 0.25 * 0.25) / (2 + 3));
    assert_float_equal(beliefs[0].deviations[0], (scale * sqrt(1 - first * near - second * far)),
                       1e-4);
    ks_gaussian_destroy(process);
}

static void an_expected_point_shrinks_the_spread_and_moves_no_mean(void **state)
{
    static const double weights[] = {2};
    struct ks_gaussian *process = ks_gaussian_create(weights, 1, 0, 1);
    struct ks_belief beliefs[2];
    float at[KS_BLOCK] = {1};

    ks_gaussian_train(process, (const float[]){0}, (const double[]){5}, 1, 0);
    ks_gaussian_predict(process, at, &beliefs[0]);
    for (int i = 0; i < KS_MAX_POINTS + 1; i++)
        ks_gaussian_expect(process, at, (const bool[]){true});
    ks_gaussian_predict(process, at, &beliefs[1]);
    assert_float_equal(beliefs[1].means[0], beliefs[0].means[0], 1e-6);
    assert_true(beliefs[1].deviations[0] < beliefs[0].deviations[0] / 20);
    ks_gaussian_destroy(process);
}

static void fitting_finds_the_trait_that_matters(void **state)
{
    static const double weights[] = {1, 1};
    struct ks_gaussian *process = ks_gaussian_create(weights, 2, 0, 1);
    struct ks_belief beliefs[2];
    float points[40][2], at[KS_BLOCK][2] = {{1, 99}};
    double values[40];

    for (int i = 0; i < 40; i++) {
        points[i][0] = (float)(i % 4);
        points[i][1] = (float)i;
        values[i] = i % 4 == 1 ? 3 : -1;
    }
    for (int is_fitted = 0; is_fitted < 2; is_fitted++) {
        ks_gaussian_train(process, points[0], values, 40, 30 * is_fitted);
        ks_gaussian_predict(process, at[0], &beliefs[is_fitted]);
    }
    assert_true(beliefs[1].deviations[0] < beliefs[0].deviations[0] / 10);
    assert_float_equal(beliefs[1].means[0], 3, 0.01);
    ks_gaussian_destroy(process);
}

static void each_output_follows_a_hint_by_its_own_slope(void **state)
{
    static const double weights[] = {1};
    struct ks_gaussian *process = ks_gaussian_create(weights, 1, 1, 2);
    struct ks_belief beliefs[2];
    float points[20][2], at[KS_BLOCK][2] = {{99, 20}};
    double values[20][2];

    for (int i = 0; i < 20; i++) {
        points[i][0] = (float)i;
        points[i][1] = (float)(i - 10);
        values[i][0] = i - 10;
        values[i][1] = i == 7 ? NAN : -2 * (i - 10);
    }
    ks_gaussian_train(process, points[0], values[0], 20, 0);
    ks_gaussian_predict(process, at[0], beliefs);
    assert_float_equal(beliefs[0].means[0], 20, 0.1);
    assert_float_equal(beliefs[1].means[0], -40, 0.2);
    ks_gaussian_destroy(process);
}

#define POINTS 40
#define OUTPUTS 64

/* Each output lacks two points of its own, and the first ones lack the point that is expected. */
static void an_output_believes_what_it_would_alone(void **state)
{
    static const double weights[] = {50};
    static double values[POINTS][OUTPUTS];
    struct ks_gaussian *process = ks_gaussian_create(weights, 1, 0, OUTPUTS);
    struct ks_belief beliefs[OUTPUTS], alone;
    float points[POINTS], at[KS_BLOCK];
    bool is_coming[OUTPUTS];

    for (int i = 0; i < POINTS; i++) {
        points[i] = (float)i / POINTS;
        at[i % KS_BLOCK] = (float)(i % KS_BLOCK) / POINTS;
        for (int output = 0; output < OUTPUTS; output++) {
            values[i][output] = i == output / 2 || i == 38 + output % 2 ? NAN : sin(i + output);
            is_coming[output] = output >= 2;
        }
    }
    ks_gaussian_train(process, points, values[0], POINTS, 0);
    ks_gaussian_expect(process, points, is_coming);
    ks_gaussian_predict(process, at, beliefs);
    ks_gaussian_destroy(process);
    for (int output = 0; output < OUTPUTS; output++) {
        float own_points[POINTS];
        double own_values[POINTS];
        size_t count = 0;

        for (int i = 0; i < POINTS; i++) {
            own_points[count] = points[i];
            own_values[count] = values[i][output];
            count += !isnan(values[i][output]);
        }
        process = ks_gaussian_create(weights, 1, 0, 1);
        ks_gaussian_train(process, own_points, own_values, count, 0);
        ks_gaussian_expect(process, points, &is_coming[output]);
        ks_gaussian_predict(process, at, &alone);
        ks_gaussian_destroy(process);
        for (int lane = 0; lane < KS_BLOCK; lane++) {
            assert_float_equal(beliefs[output].means[lane], alone.means[lane], 0.01);
            /* The later ones find no room for a factor of their own. */
            if (output < 16)
                assert_float_equal(beliefs[output].deviations[lane], alone.deviations[lane], 1e-4);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(two_points_predict_as_the_formula_says),
        cmocka_unit_test(an_expected_point_shrinks_the_spread_and_moves_no_mean),
        cmocka_unit_test(fitting_finds_the_trait_that_matters),
        cmocka_unit_test(each_output_follows_a_hint_by_its_own_slope),
        cmocka_unit_test(an_output_believes_what_it_would_alone),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
