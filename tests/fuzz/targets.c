#include "tests/fuzz/targets.h"

#include <stdio.h>

#include "cli/campaign.h"
#include "cli/replay_recording.h"
#include "generator/includes.h"
#include "generator/problem.h"
#include "generator/template.h"
#include "proto/frame.h"
#include "tests/proto/sample.h"
#include "util/span.h"
#include "worker/compile/module.h"
#include "workload/profile/extraction.h"
#include "workload/profile/report.h"
#include "workload/shapes/file.h"
#include "workload/shapes/layers.h"
#include "workload/shapes/output.h"
#include "workload/shapes/router.h"
#include "workload/shapes/selection.h"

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

static bool profile(const struct fuzz_input *input, struct ks_error *err)
{
    g_autoptr(ks_profile) read = ks_profile_read(input->path, err);

    if (!read)
        return false;
    g_autofree char *json = ks_profile_json(read);
    g_autofree char *text = ks_profile_text(read, 20);
    g_assert(g_utf8_validate(json, -1, NULL) && g_utf8_validate(text, -1, NULL));
    ks_extraction_destroy(ks_extraction_make(read, (struct ks_extraction_request){.top = 1}, err));
    return true;
}

static bool prints(struct ks_shape_list *shapes)
{
    g_autoptr(GString) text = g_string_new(NULL);

    for (int format = 0; shapes && format < KS_SHAPE_FORMAT_COUNT; format++)
        ks_shape_list_append(text, shapes, format);
    ks_shape_list_destroy(shapes);
    return text->len > 0;
}

static bool list(const struct fuzz_input *input, struct ks_error *err)
{
    g_autoptr(GPtrArray) notes = g_ptr_array_new_with_free_func(g_free);

    return prints(ks_shape_file_read(input->path, notes, err));
}

static bool model(const struct fuzz_input *input, struct ks_error *err)
{
    g_autoptr(GPtrArray) notes = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(ks_doc) doc = ks_doc_create();
    const struct ks_node tokens = scalar("1,512");
    struct ks_serving serving = {.tp = 2, .context = KS_DEFAULT_CONTEXT};

    ks_sizes_read(doc, &tokens, "tokens", 1, KS_MAX_TOKENS, &serving.tokens, err);
    return prints(ks_layers_derive(input->path, &serving, notes, err));
}

static bool grid(const struct fuzz_input *input, struct ks_error *err)
{
    g_autoptr(ks_router) router = ks_router_open(input->path, NULL, NULL, err);
    g_autoptr(GPtrArray) rows = router ? ks_router_rows(router, "Op", err) : NULL;
    g_autoptr(GPtrArray) notes = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GString) text = g_string_new(NULL);
    const struct ks_selection selection = KS_DEFAULT_SELECTION;

    if (!rows)
        return false;
    ks_rows_select_distinct(rows, "Op", &selection, notes);
    for (int format = 0; format < KS_SHAPE_FORMAT_COUNT; format++)
        ks_rows_append(text, rows, format);
    return true;
}

/* Kernel Tuner's caches, and T4 files. */
static bool record(const struct fuzz_input *input, struct ks_error *err)
{
    g_autoptr(ks_recording) recording = ks_recording_read(input->path, err);

    return recording != NULL;
}

/* What a compiler gives back: a code object, and a log. */
static bool module(const struct fuzz_input *input, struct ks_error *err)
{
    const char *symbol = ks_module_symbol(input->bytes, "scale", err);

    ks_module_resources(input->bytes, symbol ? symbol : "scale", input->text);
    ks_library_resources(input->bytes, "scale", input->text);
    return symbol != NULL;
}

const struct fuzz_target fuzz_targets[] = {
    {"frame", frame},
    {"expression", expression},
    {"template", template},
    {"campaign", campaign},
    {"profile", profile},
    {"list", list},
    {"model", model},
    {"grid", grid},
    {"record", record},
    {"module", module},
    {NULL},
};

bool fuzz_try(const struct fuzz_target *target, struct ks_bytes bytes, const char *path,
              struct ks_error *err)
{
    g_autofree char *text = g_strndup(bytes.size ? bytes.data : "", bytes.size);

    FILE *file = fopen(path, "w");
    if (!file || fwrite(bytes.data, 1, bytes.size, file) != bytes.size || fclose(file) != 0)
        g_error("cannot write %s", path);
    *err = (struct ks_error){0};

    bool accepts = target->accepts(&(struct fuzz_input){bytes, text, path}, err);
    g_assert(accepts || (err->code && *err->text));
    return accepts;
}
