#include "report/html_sweep.h"

static cJSON *json_parameters(const ks_subject *subject)
{
    cJSON *list = cJSON_CreateArray();

    for (const struct ks_parameter *parameter = subject->parameters;
         parameter < subject->parameters + subject->parameter_count; parameter++) {
        cJSON *object =
            ks_json_fields((struct ks_fields){{{"name", ks_text_field(parameter->name)}}});
        cJSON *values = cJSON_CreateArray();

        /* As text, which keeps 64-bit integers exact. */
        for (size_t i = 0; i < parameter->count; i++) {
            g_autofree char *text = ks_value_text(parameter->values[i]);

            cJSON_AddItemToArray(values,
                                 ks_json_value((struct ks_value){KS_VALUE_STRING, .string = text}));
        }
        ks_json_add(object, "values", values);
        cJSON_AddItemToArray(list, object);
    }
    return list;
}

static cJSON *json_files(const struct ks_spec *spec)
{
    cJSON *list = cJSON_CreateArray();

    for (const struct ks_file *file = spec->files; file < spec->files + spec->file_count; file++) {
        g_autofree char *hash =
            g_compute_checksum_for_data(G_CHECKSUM_SHA256, file->content.data, file->content.size);

        cJSON_AddItemToArray(list, ks_json_fields((struct ks_fields){{
                                       {"path", ks_text_field(file->path)},
                                       {"sha256", ks_text_field(hash)},
                                   }}));
    }
    return list;
}

cJSON *ks_html_sweep(struct ks_store *store, const ks_subject *subject, struct ks_error *err)
{
    const struct ks_spec *spec = ks_store_spec(store, subject->stored->sweep, err);

    if (!spec)
        return NULL;
    cJSON *object = ks_json_fields((struct ks_fields){{
        {"hash", ks_text_field(subject->stored->sweep_hash)},
        {"headers", ks_text_field(subject->stored->pin.headers)},
    }});

    ks_json_add(object, "parameters", json_parameters(subject));
    ks_json_add(object, "files", json_files(spec));
    return object;
}

static int add_device(void *list, const struct ks_stored_device *device)
{
    cJSON_AddItemToArray(list, ks_json_fields((struct ks_fields){{
                                   {"id", ks_value_int(device->id)},
                                   {"worker", ks_text_field(device->worker)},
                                   {"address", ks_text_field(device->address)},
                                   {"driver", ks_text_field(device->driver)},
                                   {"retired", ks_text_field(device->retired)},
                               }}));
    return 0;
}

cJSON *ks_html_model(struct ks_store *store, const ks_subject *subject, struct ks_error *err)
{
    const struct ks_model *model = subject->model;
    cJSON *devices = cJSON_CreateArray();
    cJSON *object = ks_json_fields((struct ks_fields){{
        {"name", ks_text_field(model->name)},
        {"backend", ks_text_field(model->backend)},
        {"arch", ks_text_field(model->arch)},
        {"units", ks_value_int(model->units)},
        {"memory_bytes", ks_value_int(model->memory_bytes)},
        {"peak_flops_32", ks_value_float(model->peak_flops_32)},
        {"peak_flops_16", ks_value_float(model->peak_flops_16)},
        {"peak_flops_8", ks_value_float(model->peak_flops_8)},
        {"peak_bytes", ks_value_float(model->peak_bytes)},
        {"clock_mhz", ks_value_float(model->clock_mhz)},
        {"memory_clock_mhz", ks_value_float(model->memory_clock_mhz)},
    }});

    ks_json_add(object, "devices", devices);
    if (ks_store_each_device(store, subject->stored->model, add_device, devices, err) == 0)
        return object;
    cJSON_Delete(object);
    return NULL;
}

enum { WORKER, RECORDED, COMPILE_MS, COLUMN_COUNT };

struct building {
    struct ks_html_texts *workers;
    struct ks_column columns[COLUMN_COUNT];
    double count;
};

static int add_build(void *context, const struct ks_stored_build *build)
{
    struct building *building = context;

    ks_column_add(&building->columns[WORKER],
                  ks_html_texts_number(building->workers, build->worker));
    ks_column_add(&building->columns[RECORDED], build->recorded_ms);
    ks_column_add(&building->columns[COMPILE_MS], lround(1000 * build->compile_s));
    building->count++;
    return 0;
}

cJSON *ks_html_builds(struct ks_store *store, const ks_subject *subject,
                      struct ks_html_texts *workers, struct ks_error *err)
{
    static const char *const names[COLUMN_COUNT + 1] = {"worker", "recorded", "compileMs"};
    struct ks_stored_build like = {subject->stored->sweep, subject->model->arch,
                                   subject->stored->pin};
    struct building building = {workers};
    int status = ks_store_each_build(store, &like, add_build, &building, err);
    cJSON *object = ks_columns_finish(building.columns, names);

    ks_json_add(object, "count", cJSON_CreateNumber(building.count));
    if (status == 0)
        return object;
    cJSON_Delete(object);
    return NULL;
}
