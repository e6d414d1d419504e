/* `shapes`: the shapes in a list or a log, of a model, or of a grid. */
#include <stdio.h>
#include <string.h>

#include "cli/command.h"
#include "util/terminal.h"
#include "workload/shapes/database.h"
#include "workload/shapes/file.h"
#include "workload/shapes/layers.h"
#include "workload/shapes/notes.h"
#include "workload/shapes/output.h"

/* What each of the three forms is given, and fills. */
struct job {
    const char *format_name;
    enum ks_shape_format format;
    GString *output;
    GPtrArray *notes;
    struct ks_error err;
};

static int parse(struct job *job, int argc, char **argv, struct ks_usage usage,
                 const char **operand)
{
    static const char *const formats[KS_SHAPE_FORMAT_COUNT] = {"text", "json", "csv"};
    const struct ks_flag common[] = {
        {"format", KS_FLAG_TEXT, &job->format_name, "text|json|csv", "(default: text)"}, {0}};

    usage.more_flags = common;
    const char *given = ks_parse_arguments(argc, argv, &usage);
    if (operand)
        *operand = given;
    for (job->format = 0; job->format < KS_SHAPE_FORMAT_COUNT; job->format++)
        if (g_ascii_strcasecmp(job->format_name, formats[job->format]) == 0)
            return 0;
    return ks_fail(&job->err, EINVAL, "--format takes text, json or csv, not '%s'",
                   job->format_name);
}

static int show_list(struct job *job, struct ks_shape_list *list)
{
    if (!list)
        return -1;
    ks_shape_list_append(job->output, list, job->format);
    ks_shape_list_destroy(list);
    return 0;
}

static int from_file(struct job *job, int argc, char **argv)
{
    const char *path;
    struct ks_usage usage = {
        "FILE",
        "Print the distinct shapes, with their call counts, in a plain or aiter CSV, a TunableOp\n"
        "file or a hipBLASLt log. In place of FILE:\n"
        "  --model CONFIG  derives them from a Hugging Face config.json (`shapes --model --help`)\n"
        "  --grid CONFIG   expands an msmodeling grid file (`shapes --grid --help`)",
        "  ksweep shapes tunableop_untuned0.csv --format json\n"
        "  ksweep shapes --model config.json --tp 8 --tokens 1,16,4096\n"
        "  ksweep shapes --grid config.yaml --kernel-type MatMulV2 --rows 100\n"};

    if (parse(job, argc, argv, usage, &path) < 0)
        return -1;
    return show_list(job, ks_shape_file_read(path, job->notes, &job->err));
}

static int from_model(struct job *job, int argc, char **argv)
{
    g_autoptr(ks_doc) doc = ks_doc_create();
    struct ks_serving serving = {.tp = 1, .context = KS_DEFAULT_CONTEXT};
    struct ks_node tokens = {KS_NODE_SCALAR, 1, "--tokens", KS_DEFAULT_TOKENS};
    const char *path = NULL;
    struct ks_usage usage = {
        NULL, "Print the GEMM and attention shapes of one rank of a model.",
        "  ksweep shapes --model config.json --tp 8 --tokens 1,16,4096\n",
        (const struct ks_flag[]){
            {"model", KS_FLAG_TEXT, &path, "CONFIG", "a Hugging Face config.json, or its folder",
             .is_required = true},
            {"tp", KS_FLAG_INTEGER, &serving.tp, "N", "ranks of tensor parallelism (default: 1)", 1,
             KS_MAX_TP},
            {"tokens", KS_FLAG_TEXT, &tokens.text, "N,N,...",
             "tokens in a step (default: " KS_DEFAULT_TOKENS ")"},
            {"context", KS_FLAG_INTEGER, &serving.context, "N",
             "a sequence's length when decoding (default: " G_STRINGIFY(KS_DEFAULT_CONTEXT) ")", 1,
             KS_MAX_TOKENS},
            {"expert-parallel", KS_FLAG_SWITCH, &serving.is_expert_parallel, NULL,
             "give each rank whole experts"},
            {"unfused", KS_FLAG_SWITCH, &serving.is_unfused, NULL,
             "keep q, k and v apart, and gate and up"},
            {0}}};

    if (parse(job, argc, argv, usage, NULL) < 0 ||
        ks_sizes_read(doc, &tokens, "a token count", 1, KS_MAX_TOKENS, &serving.tokens, &job->err) <
            0)
        return -1;
    return show_list(job, ks_layers_derive(path, &serving, job->notes, &job->err));
}

static void show_routes(struct job *job, const struct ks_router *router)
{
    const struct ks_node *types = ks_router_kernel_types(router);

    for (size_t i = 0; i < types->count; i++) {
        struct ks_route route = ks_router_route(router, types->keys[i]->text);

        ks_terminal_append(job->output, types->keys[i]->text);
        g_string_append(job->output, route.pattern ? "\t" : "\tno rows: ");
        ks_terminal_append(job->output, route.pattern ? route.pattern : route.reason);
        g_string_append_c(job->output, '\n');
    }
}

static int show_rows(struct job *job, const struct ks_router *router, const char *kernel_type,
                     const struct ks_selection *selection)
{
    g_autoptr(GPtrArray) rows = ks_router_rows(router, kernel_type, &job->err);

    if (!rows)
        return -1;
    ks_rows_select_distinct(rows, kernel_type, selection, job->notes);
    ks_rows_append(job->output, rows, job->format);
    return 0;
}

struct tally {
    GString *output;
    size_t rows, files;
};

static void count_file(void *context, const char *path, size_t rows_added)
{
    struct tally *tally = context;

    ks_terminal_append(tally->output, path);
    if (rows_added)
        g_string_append_printf(tally->output, ": added %zu rows\n", rows_added);
    else
        g_string_append(tally->output, ": no new rows\n");
    tally->rows += rows_added;
    tally->files += rows_added > 0;
}

static int update_database(struct job *job, const char *folder, const struct ks_router *router,
                           const char *kernel_type, const struct ks_selection *selection)
{
    struct tally tally = {job->output};

    if (ks_database_update(folder, router, kernel_type, selection, count_file, &tally, job->notes,
                           &job->err) < 0)
        return -1;
    g_string_append_printf(job->output, "rows added: %zu; files changed: %zu\n", tally.rows,
                           tally.files);
    return 0;
}

static int parse_budget(const char *text, double *gib, struct ks_error *err)
{
    if (text && (!ks_node_real(&(struct ks_node){KS_NODE_SCALAR, .text = text}, gib) || *gib < 0))
        return ks_fail(err, EINVAL, "--max-hbm-gb takes a number such as 32 or 0.5, not '%s'",
                       text);
    return 0;
}

static int from_grid(struct job *job, int argc, char **argv)
{
    const char *path = NULL, *mapping = NULL, *type = NULL, *names = "", *budget = NULL;
    const char *folder = NULL;
    struct ks_selection selection = KS_DEFAULT_SELECTION;
    struct ks_usage usage = {
        NULL,
        "Print a kernel type's rows from an msmodeling grid file, or add them to its database.\n"
        "With neither --kernel-type nor --database, print each kernel type's pattern.",
        "  ksweep shapes --grid config.yaml --kernel-type MatMulV2 --rows 100 --format json\n"
        "  ksweep shapes --grid config.yaml --database perf --target-models Qwen/Qwen3-32B\n",
        (const struct ks_flag[]){
            {"grid", KS_FLAG_TEXT, &path, "CONFIG", "patterns and assignments",
             .is_required = true},
            {"kernel-type", KS_FLAG_TEXT, &type, "NAME", "such as MatMulV2"},
            {"op-mapping", KS_FLAG_TEXT, &mapping, "FILE",
             "operator metadata (default: the database's op_mapping.yaml)"},
            {"target-models", KS_FLAG_TEXT, &names, "ID,...", "model ids or config.json files"},
            {"rows", KS_FLAG_INTEGER, &selection.max_rows, "N",
             "draw at most N rows of a kernel type; 0 for all (default: 1000)", 0, INT64_MAX},
            {"seed", KS_FLAG_INTEGER, &selection.seed, "N", "for that draw (default: 0)", 0,
             INT64_MAX},
            {"max-hbm-gb", KS_FLAG_TEXT, &budget, "N",
             "drop rows that need over N GiB; 0 for none (default: 32)"},
            {"database", KS_FLAG_TEXT, &folder, "DIR", "add the rows to the CSV files below DIR"},
            {0}}};

    if (parse(job, argc, argv, usage, NULL) < 0 ||
        parse_budget(budget, &selection.max_gib, &job->err) < 0)
        return -1;
    if (job->format != KS_SHAPES_TEXT && (folder || !type))
        return ks_fail(&job->err, EINVAL, "--format %s needs --kernel-type, and no --database",
                       job->format_name);

    g_auto(GStrv) models = g_strsplit(names, ",", -1);
    g_autofree char *beside = folder ? g_build_filename(folder, "op_mapping.yaml", NULL) : NULL;
    for (char **model = models; *model; model++)
        g_strstrip(*model);
    if (!mapping && beside && g_file_test(beside, G_FILE_TEST_EXISTS))
        mapping = beside;

    g_autoptr(ks_router) router =
        ks_router_open(path, mapping, (const char *const *)models, &job->err);
    if (!router || (type && ks_router_check(router, type, &job->err) < 0))
        return -1;
    if (type && !ks_router_route(router, type).pattern)
        ks_note(job->notes, "%s gets no rows: %s", type, ks_router_route(router, type).reason);
    if (folder)
        return update_database(job, folder, router, type, &selection);
    if (type)
        return show_rows(job, router, type, &selection);
    show_routes(job, router);
    return 0;
}

/* Whether the flag is among the arguments. Its help is shown even if its value is missing. */
static bool has_flag(int argc, char **argv, const char *flag)
{
    size_t length = strlen(flag);

    for (int i = 1; i < argc && strcmp(argv[i], "--") != 0; i++) {
        if (strncmp(argv[i], flag, length) != 0 || (argv[i][length] && argv[i][length] != '='))
            continue;
        if (i + 1 < argc && strcmp(argv[i + 1], "--help") == 0)
            argv[i] = argv[i + 1];
        return true;
    }
    return false;
}

int ks_shapes_command(int argc, char **argv)
{
    g_autoptr(GString) output = g_string_new(NULL);
    g_autoptr(GPtrArray) notes = g_ptr_array_new_with_free_func(g_free);
    struct job job = {"text", .output = output, .notes = notes};
    int status = has_flag(argc, argv, "--grid")    ? from_grid(&job, argc, argv)
                 : has_flag(argc, argv, "--model") ? from_model(&job, argc, argv)
                                                   : from_file(&job, argc, argv);

    ks_print_notices(notes);
    (void)fputs(output->str, stdout);
    return ks_finish_output(status < 0 ? ks_complain(&job.err) : KS_EXIT_DONE);
}
