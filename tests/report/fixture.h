/* fixture.h - a store that is filled by hand from real family files, and its reports. */
#ifndef KS_TEST_REPORT_FIXTURE_H
#define KS_TEST_REPORT_FIXTURE_H
#include <cJSON.h>

#include "report/report.h"
#include "tests/support/testing.h"

/* 1 TFLOP/s for 32 bits, 4 for 16, and 1,000 GB/s. */
extern const struct ks_model test_gpu;

struct fixture {
    struct ks_store *store;
    struct ks_report_options options; /* without the format */
    struct ks_report_summary summary; /* of the last report */
    int64_t ranking, device;          /* those added last */
    const char *compiler;             /* of the next ranking; NULL for "cc 1.0" */
    double weight;                    /* of the next ranking; 1 at first */
    int64_t position, order;
    cJSON *json;
};

int fixture_setup(void **state);
int fixture_teardown(void **state);
#define report_test(name) cmocka_unit_test_setup_teardown(name, fixture_setup, fixture_teardown)

/* A family `scale` of 12 instances, with unroll 1, 2, 4 or 8 and chunk 64, 128 or 192. It reads n
 * floats and writes as many, with 2n FLOPs. Each line of `changes` sets a key anew. */
const char *scale_family(const char *changes);

/* Add a ranking that is settled, after finals number 2, with nothing planned. */
void add_ranking(struct fixture *fixture, const char *family, const struct ks_model *model,
                 const char *shape);

/* The same for scale_family("") on test_gpu with n = 1,000,000. */
void add_usual_ranking(struct fixture *fixture);

void set_standing(struct fixture *fixture, struct ks_standing standing);

/* An `ok` result with the interval `time_us` plus or minus `spread_us`. */
void add_time(struct fixture *fixture, int64_t instance, double time_us, double spread_us,
              int64_t finals);
void add_failure(struct fixture *fixture, int64_t instance, enum ks_status status,
                 const char *cause, const char *detail);
void add_outcome(struct fixture *fixture, struct ks_outcome outcome, int64_t finals);

const char *report_as(struct fixture *fixture, const char *format);

/* Write and parse a JSON report, for the two functions below. */
void report_json(struct fixture *fixture);

/* The value at a path such as "rankings.0.shape", as JSON. */
const char *json_at(const struct fixture *fixture, const char *path);

/* That key of each result of the first ranking, as JSON and joined by spaces. */
const char *json_column(const struct fixture *fixture, const char *key);
#endif
