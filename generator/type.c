#include "generator/type.h"

#include <glib.h>

#define MAX_ALIASES 5

static const struct {
    struct ks_type type;
    const char *aliases[MAX_ALIASES];
} types[] = {
    {{"fp64", "double", {KS_IEEE, 8, 52}}, {"f64", "float64", "double"}},
    {{"fp32", "float", {KS_IEEE, 4, 23}}, {"f32", "float32", "float"}},
    {{"fp16", NULL, {KS_IEEE, 2, 10}}, {"f16", "float16", "half", "__half"}},
    {{"bf16", NULL, {KS_IEEE, 2, 7}}, {"bfloat16", "__nv_bfloat16", "__hip_bfloat16"}},
    {{"fp8_e4m3", NULL, {KS_FINITE, 1, 3}}, {"e4m3", "fp8_e4m3fn", "float8_e4m3fn"}},
    {{"fp8_e5m2", NULL, {KS_IEEE, 1, 2}}, {"e5m2", "float8_e5m2"}},
    {{"fp8_e4m3fnuz", NULL, {KS_FNUZ, 1, 3}}, {"e4m3fnuz", "fp8_e4m3_fnuz", "float8_e4m3fnuz"}},
    {{"fp8_e5m2fnuz", NULL, {KS_FNUZ, 1, 2}}, {"e5m2fnuz", "fp8_e5m2_fnuz", "float8_e5m2fnuz"}},
    {{"i8", "signed char", {KS_SIGNED, 1, 0}}, {"int8", "int8_t"}},
    {{"i16", "short", {KS_SIGNED, 2, 0}}, {"int16", "int16_t", "short"}},
    {{"i32", "int", {KS_SIGNED, 4, 0}}, {"int32", "int32_t", "int"}},
    {{"i64", "long long", {KS_SIGNED, 8, 0}}, {"int64", "int64_t", "long", "long long"}},
    {{"u8", "unsigned char", {KS_UNSIGNED, 1, 0}}, {"uint8", "uint8_t", "unsigned char"}},
    {{"u16", "unsigned short", {KS_UNSIGNED, 2, 0}}, {"uint16", "uint16_t", "unsigned short"}},
    {{"u32", "unsigned", {KS_UNSIGNED, 4, 0}},
     {"uint32", "uint32_t", "uint", "unsigned", "unsigned int"}},
    {{"u64", "unsigned long long", {KS_UNSIGNED, 8, 0}},
     {"uint64", "uint64_t", "size_t", "unsigned long", "unsigned long long"}},
};

const struct ks_type *ks_type_find(const char *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(types); i++) {
        if (g_ascii_strcasecmp(name, types[i].type.name) == 0)
            return &types[i].type;
        for (size_t j = 0; j < MAX_ALIASES && types[i].aliases[j]; j++)
            if (g_ascii_strcasecmp(name, types[i].aliases[j]) == 0)
                return &types[i].type;
    }
    return NULL;
}

char *ks_type_names(void)
{
    GString *names = g_string_new(NULL);

    for (size_t i = 0; i < G_N_ELEMENTS(types); i++)
        g_string_append_printf(names, "%s%s", i ? ", " : "", types[i].type.name);
    return g_string_free(names, FALSE);
}
