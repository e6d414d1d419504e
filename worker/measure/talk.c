#include "worker/measure/talk.h"

#define KS_THIS struct ks_start
static KS_LAYOUT(start, KS_FIELD(TEXT, backend), KS_FIELD(INT, device));
#undef KS_THIS

#define KS_THIS struct ks_found
static KS_LAYOUT(found, KS_LIST(devices, device_count, ks_device_info_layout),
                 KS_FIELD(TEXT, problem), KS_FIELD(BOOL, broken));
#undef KS_THIS

const struct ks_layout *ks_talk_layout(enum ks_talk kind)
{
    const struct ks_layout *const layouts[KS_TALK_COUNT] = {
        [KS_TALK_START] = &start,
        [KS_TALK_PLAN] = ks_layouts[KS_PLAN],
        [KS_TALK_MEASURE] = ks_layouts[KS_MEASURE],
        [KS_TALK_FOUND] = &found,
        [KS_TALK_HEALTH] = ks_layouts[KS_HEALTH],
        [KS_TALK_RESULTS] = ks_layouts[KS_RESULTS]};

    return layouts[kind];
}

GBytes *ks_talk_encode(enum ks_talk kind, const void *body)
{
    return ks_encode(kind, ks_talk_layout(kind), body);
}

struct ks_message *ks_talk_decode(const void *data, size_t size)
{
    const struct ks_layout *layouts[KS_TALK_COUNT];

    for (int kind = 0; kind < KS_TALK_COUNT; kind++)
        layouts[kind] = ks_talk_layout(kind);
    return ks_decode(layouts, KS_TALK_COUNT, data, size, NULL);
}
