/* t1_launch.c - the grid and the block, as Kernel Tuner or KTT works them out. */
#include "generator/t1_private.h"

#define DEFAULT_BLOCK_X 256

static void define(struct ks_t1 *t1, struct ks_node *macros, const struct ks_node *name,
                   const struct ks_node *value)
{
    if (!ks_node_get(t1->parameters, name->text))
        ks_node_add(macros, name, value);
}

/* A list's expressions, joined. */
static const char *join(struct ks_t1 *t1, const struct ks_node *list, const char *separator)
{
    GString *text = g_string_new(NULL);

    for (size_t i = 0; i < list->count; i++)
        g_string_append_printf(text, "%sint(%s)", i ? separator : "", list->items[i]->text);
    return ks_doc_keep(t1->doc, g_string_free(text, FALSE));
}

/* ProblemSize over the GridDiv lists. The source sees the launch as macros. */
static void divide_problem(struct ks_t1 *t1, struct ks_node *grid, struct ks_node *block)
{
    const struct ks_node *at = t1->problem_size;
    const struct ks_node *sizes = ks_t1_list(t1->doc, t1->kernel, "ProblemSize");
    struct ks_node *macros = ks_t1_child(t1, t1->family, "macros", KS_NODE_MAP);

    ks_doc_put(t1->doc, ks_t1_child(t1, t1->family, "let", KS_NODE_MAP), "ProblemSize",
               ks_t1_text(t1, at, "[%s]", join(t1, sizes, ", ")));
    define(t1, macros, ks_t1_text(t1, at, "kernel_tuner"), ks_t1_text(t1, at, "1"));
    for (size_t axis = 0; axis < 3; axis++) {
        const struct ks_node *threads = ks_t1_text(t1, at, "block_size_%c", "xyz"[axis]);
        const struct ks_node *divisors =
            ks_t1_list(t1->doc, t1->kernel, ks_t1_text(t1, at, "GridDiv%c", "XYZ"[axis])->text);
        const char *divisor = divisors->count ? join(t1, divisors, " * ")
                              : ks_node_get(t1->parameters, threads->text) ? threads->text
                                                                           : "1";
        const struct ks_node *blocks =
            ks_t1_text(t1, divisors->count ? divisors : at, "cdiv(int(%s), %s)",
                       axis < sizes->count ? sizes->items[axis]->text : "1", divisor);

        define(t1, macros, threads, ks_t1_text(t1, at, "%d", axis ? 1 : DEFAULT_BLOCK_X));
        define(t1, macros, ks_t1_text(t1, at, "grid_size_%c", "xyz"[axis]), blocks);
        ks_node_add(block, NULL, threads);
        ks_node_add(grid, NULL, blocks);
    }
}

static int check_lists(struct ks_t1 *t1)
{
    static const char *const keys[] = {"ProblemSize", "GridDivX", "GridDivY", "GridDivZ"};

    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++) {
        const struct ks_node *list = ks_t1_list(t1->doc, t1->kernel, keys[i]);

        if (i == 0 && list->count > 3)
            return ks_node_fail(list, t1->err, "a ProblemSize has at most 3 sizes");
        for (size_t j = 0; j < list->count; j++)
            if (!*list->items[j]->text)
                return ks_node_fail(list->items[j], t1->err,
                                    "each item of %s must be a number or an expression", keys[i]);
    }
    return 0;
}

static int read_sizes(struct ks_t1 *t1, const char *key, struct ks_node *sizes)
{
    static const char *const axes[] = {"X", "Y", "Z"};
    const struct ks_node *map = ks_t1_get(t1->kernel, key);

    if (!map)
        return ks_node_fail(t1->kernel, t1->err, "a kernel needs a 'ProblemSize' or a '%s'", key);
    for (size_t axis = 0; axis < G_N_ELEMENTS(axes); axis++) {
        const struct ks_node *size = axis && !ks_t1_get(map, axes[axis])
                                         ? ks_t1_text(t1, map, "1")
                                         : ks_t1_require(map, axes[axis], key, t1->err);

        if (!size)
            return -1;
        ks_node_add(sizes, NULL, size);
    }
    return 0;
}

static int read_global_and_local(struct ks_t1 *t1, struct ks_node *grid, struct ks_node *block)
{
    enum { CUDA, VULKAN, OPENCL };
    static const char *const types[] = {"CUDA", "Vulkan", "OpenCL", NULL};
    int type = ks_t1_word(t1->doc, t1->kernel, "GlobalSizeType", types, CUDA, t1->err);

    if (type < 0 || read_sizes(t1, "GlobalSize", grid) < 0 ||
        read_sizes(t1, "LocalSize", block) < 0)
        return -1;
    for (size_t axis = 0; axis < grid->count && type == OPENCL; axis++)
        grid->items[axis] = ks_t1_text(t1, grid->items[axis], "cdiv(%s, %s)",
                                       grid->items[axis]->text, block->items[axis]->text);
    return 0;
}

int ks_t1_read_launch(struct ks_t1 *t1)
{
    const struct ks_node *shared = ks_t1_get(t1->kernel, "SharedMemory");

    t1->launch = ks_t1_child(t1, t1->family, "launch", KS_NODE_MAP);

    struct ks_node *grid = ks_t1_child(t1, t1->launch, "grid", KS_NODE_LIST);
    struct ks_node *block = ks_t1_child(t1, t1->launch, "block", KS_NODE_LIST);
    if (shared)
        ks_doc_put(t1->doc, t1->launch, "shared", shared);
    if (!t1->problem_size)
        return read_global_and_local(t1, grid, block);
    if (check_lists(t1) < 0)
        return -1;
    divide_problem(t1, grid, block);
    return 0;
}
