/* A catalog as a JSON table, and in a few lines for a person. */
#include "export/catalog.h"
#include "report/json_parts.h"
#include "util/terminal.h"

#define SHAPES_NAMED 10

static cJSON *json_kernel(const struct ks_catalog_kernel *kernel)
{
    const struct ks_space *space = ks_family_space(kernel->sweep->family);
    const struct ks_pin *pin = &kernel->sweep->build.pin;
    struct ks_value values[KS_MAX_PARAMETERS];
    cJSON *object = ks_json_fields((struct ks_fields){{
        {"name", ks_text_field(kernel->name)},
        {"instance", ks_value_int(kernel->instance)},
        {"compiler", ks_text_field(pin->compiler)},
        {"flags", ks_text_field(pin->flags)},
        {"suspect", ks_value_bool(kernel->is_suspect)},
    }});

    ks_space_values(space, kernel->instance, values);
    ks_json_add(object, "parameters", ks_json_parameters(space, values));
    return object;
}

static cJSON *json_shape(const struct ks_catalog_function *function,
                         const struct ks_catalog_shape *shape)
{
    const struct ks_catalog_kernel *kernel = shape->kernel;
    cJSON *object = cJSON_CreateObject();
    const struct ks_setting settings[] = {
        {"weight", ks_value_float(shape->weight)},
        {"kernel", kernel ? ks_value_int(kernel->number) : KS_NO_VALUE},
        {"name", ks_text_field(kernel ? kernel->name : NULL)},
        {"time_us", ks_value_float(shape->time_us)},
        {"winner_us", ks_value_float(shape->winner_us)},
        {"provisional", ks_text_field(shape->provisional)},
        {"failure", ks_text_field(shape->failure)}};

    ks_json_add(object, "shape",
                ks_json_add_settings(cJSON_CreateObject(), shape->dims, function->dim_count));
    return ks_json_add_settings(object, settings, G_N_ELEMENTS(settings));
}

static void write_table(const struct ks_catalog_function *function,
                        const struct ks_catalog_table *table, FILE *out)
{
    const struct ks_family_facts *family = ks_family_facts(function->family);
    cJSON *head = ks_json_fields((struct ks_fields){{
        {"function", ks_text_field(function->name)},
        {"family", ks_text_field(family->name)},
        {"device", ks_text_field(table->model->name)},
        {"backend", ks_text_field(table->model->backend)},
        {"arch", ks_text_field(table->model->arch)},
        {"units", ks_value_int(table->model->units)},
        {"loss", ks_value_float(ks_catalog_loss(table))},
        {"loss_is_least", ks_value_bool(table->is_least)},
    }});

    ks_json_add(head, "options",
                ks_json_add_settings(cJSON_CreateObject(), family->options, family->option_count));
    ks_json_write_members(out, "\n {", head, ",\n \"kernels\":[");
    for (guint i = 0; i < table->kernels->len; i++)
        ks_json_write_members(out, i ? ",\n  {" : "\n  {", json_kernel(table->kernels->pdata[i]),
                              "}");
    (void)fputs("],\n \"shapes\":[", out);
    for (guint i = 0; i < table->shapes->len; i++)
        ks_json_write_members(out, i ? ",\n  {" : "\n  {",
                              json_shape(function, table->shapes->pdata[i]), "}");
    (void)fputs("]}", out);
}

void ks_catalog_write_json(const struct ks_catalog *catalog, FILE *out)
{
    (void)fputs(KS_CATALOG_START, out);
    for (guint i = 0; i < catalog->functions->len; i++) {
        const struct ks_catalog_function *function = catalog->functions->pdata[i];

        for (guint j = 0; j < function->tables->len; j++) {
            (void)fputs(i || j ? "," : "", out);
            write_table(function, function->tables->pdata[j], out);
        }
    }
    (void)fputs("]}\n", out);
}

static void summarise(const struct ks_catalog *catalog, const char *name,
                      const struct ks_catalog_table *table, FILE *out)
{
    guint failed = 0, provisional = 0;

    ks_terminal_line(out, "%s on %s: %u kernel%s for %u shape%s", name, table->model->name,
                     table->kernels->len, table->kernels->len == 1 ? "" : "s", table->shapes->len,
                     table->shapes->len == 1 ? "" : "s");
    if (catalog->options.most_kernels && isfinite(ks_catalog_loss(table)))
        ks_terminal_line(out, "  Weighted by calls, that is %.2f%% slower than the winners: %s.",
                         100 * ks_catalog_loss(table),
                         table->is_least ? "the least possible" : "the least that was found");
    for (guint i = 0; i < table->shapes->len; i++) {
        const struct ks_catalog_shape *shape = table->shapes->pdata[i];

        provisional += shape->kernel && shape->provisional;
        if (shape->failure && failed++ < SHAPES_NAMED)
            ks_terminal_line(out, "  No kernel for %s: %.*s", shape->label,
                             (int)strcspn(shape->failure, "\n"), shape->failure);
    }
    if (failed > SHAPES_NAMED)
        ks_terminal_line(out, "  ... and for %u more.", failed - SHAPES_NAMED);
    if (provisional)
        ks_terminal_line(out, "  Provisional rankings: %u.", provisional);
    for (guint i = 0; i < table->kernels->len; i++) {
        const struct ks_catalog_kernel *kernel = table->kernels->pdata[i];

        if (kernel->is_suspect)
            ks_terminal_line(
                out, "  %s was wrong, crashed or hung on a shape, so it serves only its own.",
                kernel->name);
    }
}

void ks_catalog_write_summary(const struct ks_catalog *catalog, FILE *out)
{
    for (guint i = 0; i < catalog->functions->len; i++) {
        const struct ks_catalog_function *function = catalog->functions->pdata[i];

        for (guint j = 0; j < function->tables->len; j++)
            summarise(catalog, function->name, function->tables->pdata[j], out);
    }
}
