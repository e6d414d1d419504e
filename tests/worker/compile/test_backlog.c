/* How large the batches are. */
#include "generator/unit.h"
#include "tests/support/testing.h"
#include "worker/compile/backlog.h"

#define GIB ((int64_t)1 << 30)

static struct ks_plan *create_plan(void)
{
    struct ks_plan *plan = ks_plan_create(0, &(struct ks_compile_plan){test_folder()});

    plan->has_prelude = true;
    return plan;
}

static int first_batch(struct ks_plan *plan, int waiting, struct ks_load load)
{
    struct ks_backlog backlog = {0};
    GQueue jobs = G_QUEUE_INIT;

    for (int i = 0; i < waiting; i++)
        g_queue_push_tail(&backlog.keyed, ks_job_create(plan, false, i));
    ks_backlog_pop(&backlog, &load, &jobs);
    int size = (int)jobs.length;
    assert_int_equal(ks_backlog_units(&backlog), waiting - size);
    g_queue_clear_full(&jobs, ks_job_destroy);
    ks_backlog_clear(&backlog);
    return size;
}

static void test_batches_leave_no_process_idle(void **state)
{
    static const struct {
        int waiting, limit, compiling, compiled_units, size;
    } cases[] = {
        {1000, 16, 0, 0, KS_MOST_BATCHED},
        {32, 16, 0, 0, 2},
        {16, 16, 0, 0, 1},
        {8, 16, 8, 64, 1},
        {8, 16, 15, 120, 8},
        {8, 4, 3, 3, 3},
    };
    struct ks_plan *plan = create_plan();

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_int_equal(first_batch(plan, cases[i].waiting,
                                     (struct ks_load){cases[i].limit, cases[i].compiling,
                                                      cases[i].compiled_units, 0, 64 * GIB}),
                         cases[i].size);
    ks_plan_release(plan);
}

static void test_batches_fit_a_share_of_the_memory(void **state)
{
    static const struct {
        int64_t size, peak_bytes, next_size;
    } steps[] = {
        {4, 3 * GIB / 2, 5},
        {1, GIB, 5},
        {5, 3 * GIB, 3},
        {3, 9 * GIB, 1},
        {1, GIB / 100, KS_MOST_BATCHED},
    };
    const struct ks_load load = {.limit = 1, .share_bytes = 2 * GIB};
    struct ks_plan *plan = create_plan();

    assert_int_equal(first_batch(plan, 100, load), 4);
    for (size_t i = 0; i < G_N_ELEMENTS(steps); i++) {
        ks_backlog_note_memory(plan, (int)steps[i].size, steps[i].peak_bytes, load.share_bytes);
        assert_int_equal(first_batch(plan, 100, load), steps[i].next_size);
    }
    ks_plan_release(plan);
}

static void test_a_batch_has_one_plan(void **state)
{
    struct ks_plan *plans[] = {create_plan(), create_plan()};
    struct ks_backlog backlog = {0};
    GQueue jobs = G_QUEUE_INIT;

    for (int i = 0; i < 6; i++)
        g_queue_push_tail(&backlog.keyed, ks_job_create(plans[i % 2], false, i));
    ks_backlog_pop(&backlog, &(struct ks_load){.limit = 1, .share_bytes = 64 * GIB}, &jobs);
    assert_int_equal(jobs.length, 3);
    for (GList *link = jobs.head; link; link = link->next)
        assert_ptr_equal(((struct ks_job *)link->data)->plan, plans[0]);
    g_queue_clear_full(&jobs, ks_job_destroy);
    ks_backlog_clear(&backlog);
    ks_plan_release(plans[0]);
    ks_plan_release(plans[1]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_batches_leave_no_process_idle),
        cmocka_unit_test(test_batches_fit_a_share_of_the_memory),
        cmocka_unit_test(test_a_batch_has_one_plan),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
