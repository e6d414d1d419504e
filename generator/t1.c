#include <math.h>

#include "generator/t1_private.h"

bool ks_t1_is_problem(const struct ks_node *root)
{
    return ks_node_get_any_case(root, "ConfigurationSpace") ||
           ks_node_get_any_case(root, "KernelSpecification");
}

static int begin(struct ks_t1 *t1, const struct ks_node *root)
{
    const struct ks_node *name = ks_t1_get(ks_t1_get(root, "General"), "BenchmarkName");

    t1->family = ks_doc_node(t1->doc, root, KS_NODE_MAP);
    t1->texts = ks_t1_child(t1, t1->family, "texts", KS_NODE_MAP);
    if (name)
        ks_doc_put(t1->doc, t1->family, "name", name);
    /* A problem has one size, which its kernel often has built in: one shape, of no dimension. */
    ks_node_add(ks_t1_child(t1, t1->family, "shapes", KS_NODE_LIST), NULL,
                ks_doc_node(t1->doc, root, KS_NODE_MAP));
    return ks_t1_read_space(t1, root);
}

const struct ks_node *ks_t1_family(struct ks_doc *doc, const struct ks_node *root, GPtrArray *notes,
                                   struct ks_error *err)
{
    struct ks_t1 t1 = {doc, ks_t1_get(root, "KernelSpecification"), .notes = notes, .err = err};

    if (begin(&t1, root) < 0)
        return NULL;
    if (!t1.kernel) {
        ks_node_error(root, err, "a T1 file needs a 'KernelSpecification' to be run");
        return NULL;
    }
    t1.problem_size = ks_t1_get(t1.kernel, "ProblemSize");
    if (ks_t1_read_source(&t1) < 0 || ks_t1_read_launch(&t1) < 0 || ks_t1_read_arguments(&t1) < 0)
        return NULL;
    return t1.family;
}

const struct ks_node *ks_t1_space(struct ks_doc *doc, const struct ks_node *root,
                                  struct ks_error *err)
{
    static const char text[] = "{texts: {none.c: ';', none.cu: ';'}, entry: none,"
                               " cpu: {source: none.c}, gpu: {source: none.cu}, artifact: library,"
                               " arguments: {name: y, type: fp32, shape: 1, role: out}}";
    const struct ks_node *stand_in = ks_doc_parse(doc, root->file, text, sizeof text - 1, err);
    struct ks_t1 t1 = {doc, .err = err};

    if (!stand_in || begin(&t1, root) < 0)
        return NULL;
    for (size_t i = 0; i < stand_in->count; i++)
        ks_node_put(t1.family, stand_in->keys[i], stand_in->items[i]);
    return t1.family;
}

int ks_t1_budget(const struct ks_node *root, const struct ks_space *space,
                 struct ks_campaign *campaign, struct ks_error *err)
{
    enum { DURATION, COUNT, FRACTION };
    static const char *const types[] = {"TuningDuration", "ConfigurationCount",
                                        "ConfigurationFraction", NULL};
    g_autoptr(ks_doc) doc = ks_doc_create();
    const struct ks_node *list = ks_t1_list(doc, root, "Budget");

    for (size_t i = 0; i < list->count; i++) {
        int type = ks_t1_word(doc, list->items[i], "Type", types, -1, err);
        const struct ks_node *node =
            type < 0 ? NULL : ks_t1_require(list->items[i], "BudgetValue", "a budget", err);
        double value;

        if (!node)
            return -1;
        if (!ks_node_real(node, &value) || value <= 0 || (type == FRACTION && value > 1))
            return ks_node_fail(node, err, "a %s must be a number above 0%s, not '%.200s'",
                                types[type], type == FRACTION ? " and at most 1" : "", node->text);
        if (type == DURATION) {
            campaign->time_limit_s = ks_least_known(campaign->time_limit_s, value);
            continue;
        }

        int64_t whole = type == FRACTION ? ks_space_walk(space, NULL, NULL, err) : 1;
        if (whole < 0)
            return -1;
        campaign->budget = (int64_t)ks_least_known((double)campaign->budget,
                                                   CLAMP(round(value * (double)whole), 1, 0x1p62));
    }
    return 0;
}
