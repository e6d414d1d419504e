#include <sched.h>
#include <sys/resource.h>
#include <sys/sysinfo.h>

#include "tests/support/testing.h"
#include "util/host.h"

static void cores_follow_the_affinity_mask(void **state)
{
    cpu_set_t usual, one;

    assert_int_equal(sched_getaffinity(0, sizeof usual, &usual), 0);
    assert_in_range(ks_host_cores(), 1, CPU_COUNT(&usual));
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    assert_int_equal(sched_setaffinity(0, sizeof one, &one), 0);
    int cores = ks_host_cores();
    assert_int_equal(sched_setaffinity(0, sizeof usual, &usual), 0);
    assert_int_equal(cores, 1);
}

static void memory_is_in_bytes_and_within_the_machines(void **state)
{
    struct sysinfo machine;

    assert_int_equal(sysinfo(&machine), 0);
    assert_in_range(ks_host_memory_bytes(), 128 << 20,
                    (uint64_t)machine.totalram * machine.mem_unit);
}

static void the_file_limit_rises_as_far_as_it_may(void **state)
{
    struct rlimit limit;

    assert_int_equal(getrlimit(RLIMIT_NOFILE, &limit), 0);
    rlim_t hard = MIN(limit.rlim_max, 2000);
    assert_int_equal(setrlimit(RLIMIT_NOFILE, &(struct rlimit){64, hard}), 0);
    ks_host_raise_file_limit();
    assert_int_equal(getrlimit(RLIMIT_NOFILE, &limit), 0);
    assert_int_equal(limit.rlim_cur, hard);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(cores_follow_the_affinity_mask),
        cmocka_unit_test(memory_is_in_bytes_and_within_the_machines),
        cmocka_unit_test(the_file_limit_rises_as_far_as_it_may),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
