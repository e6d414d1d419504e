#include "tests/fuzz/targets.h"

#include "cli/campaign.h"
#include "generator/ck_gemm.h"
#include "generator/config.h"
#include "generator/includes.h"
#include "generator/origin.h"
#include "generator/problem.h"
#include "generator/schema.h"
#include "generator/template.h"
#include "proto/frame.h"
#include "tests/proto/sample.h"
#include "util/file.h"
#include "util/span.h"
#include "worker/compile/module.h"

/* A larger space is rightly slow to walk. */
#define MOST_WALKED 100000

/* Whatever the decoder accepts must arrive unchanged when it is sent on. */
static bool frame(const struct fuzz_input *input, struct ks_error *err)
{
    g_autoptr(ks_message) message = ks_frame_decode(input->bytes.data, input->bytes.size, err);

    if (!message) {
        g_assert(err->code == EPROTO || err->code == EPROTONOSUPPORT);
        return false;
    }
    g_autoptr(GBytes) sent = ks_frame_encode(message->kind, message->body);
    g_autoptr(ks_message) again =
        ks_frame_decode(g_bytes_get_data(sent, NULL), g_bytes_get_size(sent), err);
    g_assert(again && again->kind == message->kind);
    g_assert(!sample_difference(ks_layouts[message->kind], message->body, again->body));
    return true;
}

static struct ks_node scalar(const char *text)
{
    return (struct ks_node){KS_NODE_SCALAR, 1, "fuzzed", text};
}

/* With the names x and y, so that not everything is worked out while it compiles. */
static bool evaluate(const struct fuzz_input *input, bool is_template, struct ks_error *err)
{
    const struct ks_node node = scalar(input->text), names[] = {scalar("x"), scalar("y")};
    const struct ks_value inputs[] = {ks_value_int(7), ks_value_string("fp16")};
    const struct ks_variables variables = {.inputs = inputs};
    g_autoptr(ks_scope) scope = ks_scope_create();
    g_autoptr(GString) text = g_string_new(NULL);
    struct ks_value value;

    for (int slot = 0; slot < 2; slot++)
        ks_scope_define(scope, &names[slot], (struct ks_binding){KS_BIND_INPUT, .slot = slot}, err);
    if (is_template) {
        const struct ks_template *template = ks_template_compile(scope, &node, err);

        return template && ks_template_render(template, variables, text, err) == 0;
    }
    const struct ks_expr *expr = ks_expr_compile(scope, &node, err);
    if (!expr || ks_expr_eval(expr, variables, &value, err) < 0)
        return false;
    ks_value_append(text, value);
    return true;
}

static bool expression(const struct fuzz_input *input, struct ks_error *err)
{
    double span_s;

    g_assert(!ks_span_parse(input->text, &span_s) || span_s >= 0);
    return evaluate(input, false, err);
}

static bool template(const struct fuzz_input *input, struct ks_error *err)
{
    g_ptr_array_unref(ks_includes_scan(input->bytes));
    return evaluate(input, true, err);
}

static bool calls_first_instance(const struct ks_sweep *sweep, const char *arch,
                                 struct ks_error *err)
{
    struct ks_target target;
    struct ks_call call;
    const char *constraint;
    int64_t instance;

    if (ks_target_parse(arch, &target, err) < 0 || !(sweep->backends & 1U << target.backend))
        return true;
    g_autoptr(ks_family) family = ks_sweep_open(sweep, &target, err);
    if (!family || ks_space_size(ks_family_space(family)) > MOST_WALKED)
        return family != NULL;

    g_autoptr(GString) text = g_string_new(NULL);
    if (ks_family_instance_of(family, KS_UNIT_REFERENCE, &instance, err) < 0 ||
        ks_family_macros(family, instance, text, err) < 0)
        return false;
    ks_family_instance_name(family, instance, text);
    if (sweep->shape_count == 0)
        return true;

    g_autoptr(ks_problem) problem = ks_problem_open(family, sweep->shapes[0].json, 132, err);
    int allows = problem ? ks_problem_allows(problem, instance, &constraint, err) : -1;
    return allows == 0 || (allows == 1 && ks_problem_call(problem, instance, &call, err) == 0);
}

/* Campaigns, families and T1 files. */
static bool campaign(const struct fuzz_input *input, struct ks_error *err)
{
    g_autoptr(ks_campaign) loaded = ks_load_campaign(input->path, false, err);

    return loaded && calls_first_instance(loaded->sweeps, "x86-64-v3", err) &&
           calls_first_instance(loaded->sweeps, "sm_90a", err) &&
           calls_first_instance(loaded->sweeps, "gfx942", err);
}

/* CK's config; or, from a digit on, a tile and after a space its traits. */
static bool ck(const struct fuzz_input *input, struct ks_error *err)
{
    static struct ks_doc *built_in;
    static const struct ks_node *family;

    if (g_ascii_isdigit(*input->text)) {
        g_auto(GStrv) flags = g_strsplit(input->text, " ", 2);
        g_autofree char *header = ks_ck_gemm_write_single(
            &(struct ks_ck_gemm){input->folder, "gfx942", "fp16", "rcr",
                                 KS_TEST_ROOT "/examples/ck-gemm.json",
                                 "gemm_fp16_rcr_compv3_cshuffle_intrawave_False_False_False_False_"
                                 "128x128x64_2x2x1_32x32x16",
                                 flags[0], flags[1] ? g_strchomp(flags[1]) : "", INT32_MAX},
            err);

        return header != NULL;
    }
    if (!family) {
        built_in = ks_doc_create();
        family = ks_schema_family(built_in,
                                  ks_origin_built_in(built_in, "ck-gemm/family.yaml", err), err);
    }
    g_autoptr(ks_doc) doc = ks_doc_create();
    const struct ks_node *root = ks_doc_read(doc, input->path, err);
    return root && ks_config_read(doc, family, root, err);
}

/* What a compiler gives back: a code object, and a log. */
static bool module(const struct fuzz_input *input, struct ks_error *err)
{
    const char *symbol = ks_module_symbol(input->bytes, "scale", err);

    ks_module_resources(input->bytes, symbol ? symbol : "scale", input->text);
    ks_library_resources(input->bytes, "scale", input->text);
    return symbol != NULL;
}

static const struct fuzz_target own_targets[] = {
    {"frame", frame},
    {"expression", expression},
    {"template", template},
    {"campaign", campaign},
    {"ck", ck},
    {"module", module},
    {NULL},
};

const struct fuzz_target *fuzz_find(const char *name)
{
    const struct fuzz_target *const tables[] = {own_targets, fuzz_workload_targets,
                                                fuzz_state_targets};

    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++)
        for (const struct fuzz_target *target = tables[i]; target->name; target++)
            if (g_strcmp0(target->name, name) == 0)
                return target;
    g_error("there is no fuzz target '%s'", name);
}

char *fuzz_write(const char *folder, const char *name, struct ks_bytes bytes)
{
    char *path = g_build_filename(folder, name, NULL);
    struct ks_error err;

    if (ks_file_write(path, bytes.data, bytes.size, &err) < 0)
        g_error("%s", err.text);
    return path;
}

bool fuzz_try(const struct fuzz_target *target, struct ks_bytes bytes, const char *folder,
              struct ks_error *err)
{
    g_autofree char *text = g_strndup(bytes.size ? bytes.data : "", bytes.size);
    g_autofree char *path = fuzz_write(folder, target->file ? target->file : "input", bytes);

    *err = (struct ks_error){0};

    bool accepts = target->accepts(&(struct fuzz_input){bytes, text, path, folder}, err);
    g_assert(accepts || (err->code && *err->text));
    return accepts;
}
