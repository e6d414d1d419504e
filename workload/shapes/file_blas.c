/* Records of BLAS calls: PyTorch's TunableOp files and hipBLASLt's logs. */
#include <string.h>

#include "util/intern.h"
#include "workload/lines.h"
#include "workload/shapes/file.h"

/* A column-major BLAS call, with its fields as they were written. */
struct call {
    const char *m, *n, *k, *batch, *count, *trans_a, *trans_b;
    const char *a_type, *b_type; /* either may be NULL */
};

/* 0 for N, 1 for T or C, or else -1. */
static int is_transposed(const char *letter)
{
    return !letter || strlen(letter) != 1 || !strchr("NnTtCc", *letter) ? -1
                                                                        : !strchr("Nn", *letter);
}

/* Add the row-major product that it stands for. The error has no place. */
static int add_call(struct ks_shape_list *list, const struct call *call, struct ks_error *err)
{
    static const char *const layouts[2][2] = {{"rrr", "crr"}, {"rcr", "ccr"}};
    struct ks_listed_shape shape = {&ks_gemm_kind};
    int a = is_transposed(call->trans_a), b = is_transposed(call->trans_b);
    /* The call works out the transposed product: its m is our n, and its A our B. */
    const struct {
        const char *name, *text;
        int64_t *value;
    } fields[] = {{"the batch", call->batch, &shape.dims[0]},
                  {"m", call->m, &shape.dims[2]},
                  {"n", call->n, &shape.dims[1]},
                  {"k", call->k, &shape.dims[3]},
                  {"call_count", call->count, &shape.weight}};
    const char *types[] = {call->b_type, call->a_type};
    bool is_empty = false;

    for (size_t i = 0; i < G_N_ELEMENTS(fields); i++) {
        if (!fields[i].text ||
            !g_ascii_string_to_signed(fields[i].text, 10, 0, INT64_MAX, fields[i].value, NULL))
            return ks_fail(err, EINVAL, "the call needs a whole number for %s", fields[i].name);
        is_empty |= !*fields[i].value;
    }
    if (a < 0 || b < 0)
        return ks_fail(err, EINVAL, "transA and transB must each be N or T");
    shape.layout = layouts[a][b];
    for (size_t i = 0; i < G_N_ELEMENTS(types); i++)
        if (types[i] && !(types[i] = ks_dtype_name(types[i], err)))
            return -1;
    shape.dtype = types[0] ? types[0] : types[1];
    if (types[0] && types[1] && strcmp(types[0], types[1]) != 0) {
        g_autofree char *both = g_strconcat(types[0], ":", types[1], NULL);

        shape.dtype = ks_intern(both);
    }
    /* An expert that got no token is still logged. */
    return is_empty ? 0 : ks_shape_list_add(list, shape, err);
}

static bool is_validator(const struct ks_table *table)
{
    return strcmp(ks_table_cell(table, 0), "Validator") == 0;
}

bool ks_is_tunableop_row(const struct ks_table *table)
{
    const char *first = ks_table_cell(table, 0);

    return ks_table_width(table) > 1 && !strpbrk(first, " ,;\t|") &&
           (is_validator(table) || strstr(first, "TunableOp_"));
}

static int add_tunableop_row(const struct ks_table *table, const GRegex *pattern,
                             struct ks_shape_list *list, struct ks_error *err)
{
    enum { A_TYPE = 1, B_TYPE, TRANS_A, TRANS_B, M, N, K, BATCH, GROUP_COUNT };
    g_autofree char *text =
        g_strconcat(ks_table_cell(table, 0), ",", ks_table_cell(table, 1), NULL);
    g_autoptr(GMatchInfo) match = NULL;
    struct ks_error cause;

    if (!g_regex_match(pattern, text, 0, &match))
        return ks_table_fail(
            table, err, "'%.200s' is not a GEMM such as GemmTunableOp_Half_TN,tn_128_16_64", text);

    g_auto(GStrv) groups = g_match_info_fetch_all(match);
    bool has_batch = g_strv_length(groups) == GROUP_COUNT && *groups[BATCH];
    struct call call = {groups[M],
                        groups[N],
                        groups[K],
                        has_batch ? groups[BATCH] : "1",
                        "1",
                        groups[TRANS_A],
                        groups[TRANS_B],
                        groups[A_TYPE],
                        *groups[B_TYPE] ? groups[B_TYPE] : NULL};
    return add_call(list, &call, &cause) < 0 ? ks_table_fail(table, err, "%s", cause.text) : 0;
}

#define TORCH_TYPE "(?:Float[48]_)?[^_,]+(?:_x2)?"

int ks_read_tunableop(struct ks_table *table, struct ks_shape_list *list, struct ks_error *err)
{
    g_autoptr(GRegex) pattern =
        g_regex_new("^[A-Za-z]*Gemm[A-Za-z]*TunableOp_(" TORCH_TYPE ")"
                    "(?:_(" TORCH_TYPE ")_" TORCH_TYPE ")?_[NT][NT],"
                    "([nt])([nt])_(\\d+)_(\\d+)_(\\d+)(?:_B_(\\d+))?(?:_ld_.*|_rw_.*)?$",
                    G_REGEX_RAW, 0, NULL);
    int status = 1;

    ks_table_set_headless(table);
    for (; status > 0; status = ks_table_next(table, err))
        if (!is_validator(table) && add_tunableop_row(table, pattern, list, err) < 0)
            return -1;
    return status;
}

/* Both forms of a line are words in which a value follows its name. */
static struct call parse_call(char *text)
{
    struct call call = {.batch = "1", .count = "1", .trans_a = "N", .trans_b = "N"};
    const char *precision = NULL, **awaited = NULL;
    const struct {
        const char *name, **value;
    } names[] = {{"m", &call.m},
                 {"n", &call.n},
                 {"k", &call.k},
                 {"sizem", &call.m},
                 {"sizen", &call.n},
                 {"sizek", &call.k},
                 {"batch_count", &call.batch},
                 {"call_count", &call.count},
                 {"transA", &call.trans_a},
                 {"transB", &call.trans_b},
                 {"a_type", &call.a_type},
                 {"b_type", &call.b_type},
                 {"precision", &precision},
                 {"r", &precision}};
    char *rest;

    for (char *word; (word = strtok_r(text, " \t,:={}'\"", &rest)); text = NULL) {
        if (awaited) {
            *g_steal_pointer(&awaited) = word;
            continue;
        }
        word += strspn(word, "-");
        for (size_t i = 0; !awaited && i < G_N_ELEMENTS(names); i++)
            if (g_ascii_strcasecmp(word, names[i].name) == 0)
                awaited = names[i].value;
    }
    if (awaited)
        *awaited = NULL;
    call.a_type = call.a_type ? call.a_type : precision;
    call.b_type = call.b_type ? call.b_type : precision;
    return call;
}

/* Where the call begins, after whatever a launcher put before it; or NULL. */
static const char *find_call(const char *line)
{
    const char *command = strstr(line, "hipblaslt-bench "), *map = strchr(line, '{');

    if (command)
        return strstr(command, " -") ? command : NULL;
    return map && strstr(map, "function:") && strstr(map, "matmul") ? map : NULL;
}

int ks_read_hipblaslt(const char *path, struct ks_shape_list *list, struct ks_error *err)
{
    g_autoptr(ks_lines) lines = ks_lines_open(path, err);
    const char *line;
    int status = -1;

    while (lines && (status = ks_lines_next(lines, &line, err)) > 0) {
        g_autofree char *text = line[strspn(line, " \t")] == '#' ? NULL : g_strdup(find_call(line));

        if (!text)
            continue;
        if (*text == '{' && !strchr(text, '}'))
            return ks_fail(err, EINVAL, "%s:%ld: the line is cut short", path,
                           ks_lines_number(lines));

        struct call call = parse_call(text);
        if (add_call(list, &call, err) < 0)
            return ks_fail_within(err, "%s:%ld", path, ks_lines_number(lines));
    }
    return status;
}
