/* fixture.h - campaigns written from strings. */
#ifndef KS_TEST_FIXTURE_H
#define KS_TEST_FIXTURE_H
#include "tests/support/testing.h"

#include "generator/campaign.h"
#include "generator/problem.h"

/* The first three lines of a family, and a line with its least arguments. */
#define CPU_HEAD "source: k.c\nentry: k\nshapes: {n: 64}\n"
#define GPU_HEAD "source: k.cu\nentry: k\nshapes: {n: 64}\n"
#define OUTPUT "{name: y, type: fp32, shape: n, role: out}"
#define ARGUMENTS "arguments: " OUTPUT "\n"

/* Write c.yaml, with empty sources k.c and k.cu beside it, in a new folder. Returns its path. */
const char *fixture_write(const char *text);

/* These fail the test with the error's text. */
struct ks_campaign *fixture_load(const char *path);
/* The first sweep's family, opened from its spec as a worker does. */
struct ks_family *fixture_family(const struct ks_campaign *campaign, const char *arch);
struct ks_family *fixture_open(const char *text, const char *arch);

struct ks_target fixture_target(const char *arch);
const char *fixture_macros(const struct ks_family *family, int64_t instance);

struct refusal {
    const char *text;
    int line;
    const char *cause;
};

/* Each text must fail to load, for its cause and at its line. */
void fixture_assert_refusals(const struct refusal *rows, size_t count);
#endif
