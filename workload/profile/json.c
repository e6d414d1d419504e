#include "workload/profile/json.h"

#include <math.h>
#include <string.h>

#include "workload/profile/operation.h"

static void put_string(yajl_gen json, const char *text)
{
    if (text)
        yajl_gen_string(json, (const unsigned char *)text, strlen(text));
}

yajl_gen ks_writer_open(const char *indent)
{
    yajl_gen json = yajl_gen_alloc(NULL);

    yajl_gen_config(json, yajl_gen_beautify, 1);
    yajl_gen_config(json, yajl_gen_indent_string, indent);
    yajl_gen_map_open(json);
    return json;
}

char *ks_writer_close(yajl_gen json)
{
    /* yajl spreads an empty list or map over three lines. No string holds a raw newline. */
    g_autoptr(GRegex) gap = g_regex_new("\n\n *", G_REGEX_RAW, 0, NULL);
    const unsigned char *bytes;
    size_t size;

    yajl_gen_map_close(json);
    yajl_gen_get_buf(json, &bytes, &size);

    char *text = g_regex_replace_literal(gap, (const char *)bytes, (gssize)size, 0, "", 0, NULL);
    yajl_gen_free(json);
    return text;
}

void ks_put_map(yajl_gen json, const char *key)
{
    put_string(json, key);
    yajl_gen_map_open(json);
}

void ks_put_list(yajl_gen json, const char *key)
{
    put_string(json, key);
    yajl_gen_array_open(json);
}

void ks_put_text(yajl_gen json, const char *key, const char *text)
{
    put_string(json, key);
    if (text)
        put_string(json, text);
    else
        yajl_gen_null(json);
}

void ks_put_integer(yajl_gen json, const char *key, int64_t integer)
{
    put_string(json, key);
    yajl_gen_integer(json, integer);
}

void ks_put_value(yajl_gen json, const char *key, struct ks_value value)
{
    g_autofree char *text = ks_value_text(value);

    put_string(json, key);
    if (ks_value_is_integer(value))
        yajl_gen_number(json, text, strlen(text));
    else
        put_string(json, text);
}

void ks_put_real(yajl_gen json, const char *key, double real, int places)
{
    if (!isfinite(real)) {
        ks_put_text(json, key, NULL);
        return;
    }

    g_autofree char *text = g_strdup_printf("%.*f", places, real);
    size_t length = strlen(text);
    while (places && text[length - 1] == '0' && text[length - 2] != '.')
        length--;
    put_string(json, key);
    yajl_gen_number(json, text, length);
}

void ks_put_shape(yajl_gen json, const char *key, const struct ks_operation *operation,
                  bool uses_aliases)
{
    ks_put_map(json, key);
    for (size_t i = 0; ks_operation_has_shape(operation) && i < operation->type->trait_count; i++) {
        const struct ks_trait *trait = &operation->type->traits[i];

        if (trait->role != KS_TRAIT_OPTION && ks_operation_needs(operation, i))
            ks_put_value(
                json, uses_aliases && trait->aliases ? trait->aliases->items[0]->text : trait->name,
                operation->values[i]);
    }
    yajl_gen_map_close(json);
}

void ks_put_operation(yajl_gen json, const struct ks_operation *operation)
{
    ks_put_shape(json, "shape", operation, false);
    ks_put_text(json, "dtype", operation->dtype ? operation->dtype->name : NULL);
    for (size_t i = 0; operation->type && i < operation->type->trait_count; i++)
        if (operation->type->traits[i].role == KS_TRAIT_OPTION && operation->is_known[i])
            ks_put_value(json, operation->type->traits[i].name, operation->values[i]);
}
