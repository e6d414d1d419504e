/* space_walk.c - the depth-first search for a space's instances.
 *
 * A constraint is tested at the level of its last parameter, on 64 of that parameter's values at a
 * time. Most constraints use few parameters and so meet the same values again and again; a small
 * cache of verdicts turns those tests into one lookup for all 64. */
#include "generator/space_private.h"

#include <stdlib.h>

#define CHUNK 64
#define MAX_CACHED_VERDICTS 4096 /* per constraint */
#define MAX_BLAMED 3

/* Bit n is for the chunk's nth value. One that faults counts as allowed until it proves to matter.
 */
struct verdicts {
    uint64_t key;
    uint64_t known, allowed, faulty;
};

struct test {
    const struct ks_expr *constraint;
    uint64_t earlier; /* the parameters that it uses, less its level's */
    struct verdicts *cache;
    uint64_t cache_mask;
    int64_t rejected;  /* indexes that no test had rejected before */
    struct test *next; /* of its level */
};

struct walk {
    const struct ks_space *space;
    bool (*visit)(void *context, int64_t index);
    void *context;
    size_t last_level; /* when only counting, the last with a test */
    struct test *tests[KS_MAX_PARAMETERS];
    size_t positions[KS_MAX_PARAMETERS];
    struct ks_value values[KS_MAX_PARAMETERS];
    int64_t visited, steps;
    bool failed, gave_up;
    struct ks_error *err;
};

static struct verdicts *find_verdicts(const struct walk *walk, struct test *test, size_t chunk)
{
    uint64_t key = chunk;

    for (uint64_t rest = test->earlier; rest; rest &= rest - 1) {
        int level = __builtin_ctzll(rest);

        key = key * walk->space->parameters[level].count + walk->positions[level];
    }

    struct verdicts *verdicts = &test->cache[key & test->cache_mask];
    if (verdicts->key != key)
        *verdicts = (struct verdicts){.key = key};
    return verdicts;
}

/* Which of the chunk's values pass the level's tests. Those with a fault are added to `faulty`. */
static uint64_t sift(struct walk *walk, size_t level, size_t start, uint64_t *faulty)
{
    const struct ks_parameter *parameter = &walk->space->parameters[level];
    uint64_t passing = UINT64_MAX >> (CHUNK - MIN(parameter->count - start, CHUNK));

    for (struct test *test = walk->tests[level]; test && passing; test = test->next) {
        struct verdicts *verdicts = find_verdicts(walk, test, start / CHUNK);

        walk->steps++;
        for (uint64_t rest = passing & ~verdicts->known; rest; rest &= rest - 1) {
            int bit = __builtin_ctzll(rest);

            walk->values[level] = parameter->values[start + bit];
            int verdict = ks_expr_test_metered(test->constraint,
                                               (struct ks_variables){walk->values}, &walk->steps);
            verdicts->allowed |= (uint64_t)(verdict != 0) << bit;
            verdicts->faulty |= (uint64_t)(verdict < 0) << bit;
        }
        verdicts->known |= passing;
        /* Only the error for an empty space needs the tally. */
        if (!walk->visited)
            test->rejected +=
                __builtin_popcountll(passing & ~verdicts->allowed) * walk->space->strides[level];
        passing &= verdicts->allowed;
        *faulty |= verdicts->faulty;
    }
    return passing;
}

/* No constraint rejects the values that are set, but one faults on them. */
static bool report_fault(struct walk *walk)
{
    for (size_t i = 0; !walk->failed && i < walk->space->constraint_count; i++)
        walk->failed = ks_expr_test(walk->space->constraints[i],
                                    (struct ks_variables){walk->values}, walk->err) < 0;
    return false;
}

static bool arrive(struct walk *walk, int64_t index)
{
    walk->visited += walk->space->strides[walk->last_level];
    return !walk->visit || walk->visit(walk->context, index);
}

/* Returns whether to go on. */
static bool descend(struct walk *walk, size_t level, int64_t base, bool has_fault)
{
    const struct ks_parameter *parameter = &walk->space->parameters[level];

    for (size_t start = 0; start < parameter->count; start += CHUNK) {
        uint64_t faulty = has_fault ? UINT64_MAX : 0;

        if ((walk->gave_up = walk->steps > KS_MAX_WALK_STEPS))
            return false;
        for (uint64_t rest = sift(walk, level, start, &faulty); rest; rest &= rest - 1) {
            int bit = __builtin_ctzll(rest);
            int64_t index = base + (int64_t)(start + bit) * walk->space->strides[level];
            bool is_faulty = faulty >> bit & 1;

            walk->steps++;
            walk->positions[level] = start + bit;
            walk->values[level] = parameter->values[start + bit];
            if (!(level < walk->last_level ? descend(walk, level + 1, index, is_faulty)
                  : is_faulty              ? report_fault(walk)
                                           : arrive(walk, index)))
                return false;
        }
    }
    return true;
}

/* Put the test at the head of its level. */
static void add_test(struct walk *walk, struct test *test, const struct ks_expr *constraint)
{
    const struct ks_parameter *parameters = walk->space->parameters;
    size_t level = ks_constraint_level(constraint);
    uint64_t keys = (parameters[level].count + CHUNK - 1) / CHUNK, capacity = 1;

    test->constraint = constraint;
    test->earlier = ks_expr_uses(constraint).parameters & ~(UINT64_C(1) << level);
    for (uint64_t rest = test->earlier; rest; rest &= rest - 1)
        keys *= parameters[__builtin_ctzll(rest)].count;
    while (capacity < MIN(keys, MAX_CACHED_VERDICTS))
        capacity *= 2;
    test->cache = g_new0(struct verdicts, capacity);
    test->cache_mask = capacity - 1;
    test->next = walk->tests[level];
    walk->tests[level] = test;
    walk->last_level = MAX(walk->last_level, level);
}

static int most_rejected_first(const void *a, const void *b)
{
    const struct test *left = a, *right = b;

    if (left->rejected != right->rejected)
        return left->rejected < right->rejected ? 1 : -1;
    return ks_expr_node(left->constraint)->line - ks_expr_node(right->constraint)->line;
}

static int fail_empty(const struct ks_space *space, struct test *tests, struct ks_error *err)
{
    g_autoptr(GString) blame = g_string_new(NULL);

    qsort(tests, space->constraint_count, sizeof *tests, most_rejected_first);
    for (size_t i = 0; i < MIN(space->constraint_count, MAX_BLAMED) && tests[i].rejected; i++) {
        const struct ks_node *node = ks_expr_node(tests[i].constraint);

        g_string_append_printf(blame, "%s '%.300s' ", i ? ", then" : "", node->text);
        if (i)
            g_string_append_printf(blame, "(%s:%d) ", node->file, node->line);
        g_string_append_printf(blame, "rejects %" G_GINT64_FORMAT, tests[i].rejected);
    }
    return ks_node_fail(
        ks_expr_node(tests[0].constraint), err,
        "the space is empty: no instance meets the constraints; of %" G_GINT64_FORMAT
        " combination%s,%s",
        space->size, space->size == 1 ? "" : "s", blame->str);
}

/* The constraint that is tested last is tested most often. */
static int fail_too_long(const struct walk *walk)
{
    const struct ks_space *space = walk->space;
    size_t level = walk->last_level;

    while (level && !walk->tests[level])
        level--;
    ks_error_set(walk->err, EINVAL,
                 "going through the space's %" G_GINT64_FORMAT " combinations takes more than the "
                 "limit of %d million steps (%" G_GINT64_FORMAT " instances so far); give it fewer "
                 "values",
                 space->size, KS_MAX_WALK_STEPS / 1000000, walk->visited);
    if (walk->err && walk->tests[level]) {
        const struct ks_node *node = ks_expr_node(walk->tests[level]->constraint);

        ks_node_error(node, walk->err, "%s, or list the parameters of '%.300s' first",
                      walk->err->text, node->text);
    }
    return KS_WALK_GAVE_UP;
}

static int64_t walk_space(const struct ks_space *space, bool (*visit)(void *context, int64_t index),
                          void *context, bool may_be_empty, struct ks_error *err)
{
    g_autofree struct test *tests = g_new0(struct test, space->constraint_count + 1);
    struct walk walk = {
        .space = space,
        .visit = visit,
        .context = context,
        .last_level = visit && space->count ? space->count - 1 : 0,
        .err = err,
    };

    for (size_t i = space->constraint_count; i-- > 0;)
        add_test(&walk, &tests[i], space->constraints[i]);
    descend(&walk, 0, 0, false);
    for (size_t i = 0; i < space->constraint_count; i++)
        g_free(tests[i].cache);
    if (walk.failed || walk.gave_up)
        return walk.failed ? -1 : fail_too_long(&walk);
    return walk.visited || may_be_empty ? walk.visited : fail_empty(space, tests, err);
}

int64_t ks_space_walk(const struct ks_space *space, bool (*visit)(void *context, int64_t index),
                      void *context, struct ks_error *err)
{
    return walk_space(space, visit, context, false, err);
}

int64_t ks_space_walk_any(const struct ks_space *space, bool (*visit)(void *context, int64_t index),
                          void *context, struct ks_error *err)
{
    return walk_space(space, visit, context, true, err);
}
