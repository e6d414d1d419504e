#include "workload/shapes/intake.h"

#include <string.h>

#include "generator/shape.h"
#include "generator/type.h"
#include "workload/shapes/notes.h"

#define MAX_REASON_BYTES 300

void ks_offer_add(struct ks_shape_offer *offer, const char *name, struct ks_value value,
                  bool is_usual)
{
    g_assert(offer->count < KS_OFFER_MAX_FACTS);
    offer->facts[offer->count++] = (struct ks_fact){name, value, is_usual};
}

void ks_offer_add_dim(struct ks_shape_offer *offer, const char *name, struct ks_value value)
{
    int64_t usual = strcmp(name, "batch") == 0;

    for (size_t i = 0; strcmp(name, "v_dim") == 0 && i < offer->count; i++)
        if (strcmp(offer->facts[i].name, "head_dim") == 0)
            usual = offer->facts[i].value.integer;
    ks_offer_add(offer, name, value, usual && value.kind == KS_VALUE_INT && value.integer == usual);
}

/* The family's own spelling of a dimension, or NULL. */
static const char *find_dim(const struct ks_node *family, const char *name)
{
    /* CK's names for attention. */
    static const char *const aliases[][2] = {{"heads", "heads_q"},    {"kv_heads", "heads_k"},
                                             {"seq_len", "seqlen_q"}, {"kv_len", "seqlen_k"},
                                             {"head_dim", "hdim_q"},  {"v_dim", "hdim_v"}};
    const struct ks_node *dims = ks_node_get(family, "dims");
    int position = ks_node_find(dims, name);

    for (size_t i = 0; position < 0 && i < G_N_ELEMENTS(aliases); i++)
        if (strcmp(name, aliases[i][0]) == 0)
            position = ks_node_find(dims, aliases[i][1]);
    return position < 0 ? NULL : dims->items[position]->text;
}

/* The sweep's value of an option, or NULL if the family has no such option. */
static const char *find_option(const struct ks_shape_request *request, const char *name)
{
    const struct ks_node *value = ks_node_get(ks_node_get(request->choices, "options"), name);

    if (!value)
        value = ks_node_get(ks_node_get(request->family, "options"), name);
    return !value ? NULL : value->count ? value->items[0]->text : value->text;
}

/* CK and hipBLASLt say fp8 or bf8 for whichever form the target has, and aiter a8w8 for any byte.
 */
static bool is_form_of(const char *vague, const struct ks_type *type)
{
    return type && ((strcmp(vague, "fp8") == 0 && g_str_has_prefix(type->name, "fp8_e4m3")) ||
                    (strcmp(vague, "bf8") == 0 && g_str_has_prefix(type->name, "fp8_e5m2")) ||
                    (strcmp(vague, "a8w8") == 0 && type->format.bytes == 1));
}

static bool is_same_value(const char *option, const char *offered)
{
    const struct ks_type *chosen = ks_type_find(option), *type = ks_type_find(offered);

    if (is_form_of(option, type) || is_form_of(offered, chosen))
        return true;
    return type ? type == chosen : g_ascii_strcasecmp(option, offered) == 0;
}

static bool is_property(const char *name)
{
    return strcmp(name, "dtype") == 0 || strcmp(name, "layout") == 0;
}

/* Put the fact in `shape` if it belongs there. Returns NULL, or why it rules the shape out. */
static char *take_fact(struct ks_intake *intake, const struct ks_fact *fact, struct ks_node *shape)
{
    const struct ks_shape_request *request = intake->request;
    const struct ks_node *entry = request->entry;
    const struct ks_node *own = is_property(fact->name) ? ks_node_get(entry, fact->name) : NULL;
    const char *dim = find_dim(request->family, fact->name);
    const char *option = find_option(request, fact->name);
    g_autofree char *text = own ? g_strdup(own->text) : ks_value_text(fact->value);

    if (option)
        return is_same_value(option, text)
                   ? NULL
                   : g_strdup_printf("%s is %s, not %s", fact->name, text, option);
    if (!dim && is_property(fact->name)) {
        if (!own)
            ks_note(intake->notes,
                    "%s:%d: the family has no option '%s', so it takes shapes of any", entry->file,
                    entry->line, fact->name);
        return NULL;
    }
    if (!dim && fact->is_usual)
        return NULL;
    if (!dim && ks_node_get(request->family, "dims"))
        return g_strdup_printf("the family has no '%s'", fact->name);
    ks_doc_put(request->doc, shape, dim ? dim : fact->name,
               ks_doc_scalar(request->doc, entry, text));
    return NULL;
}

/* A product or an attention is known by its dimensions. Others, such as a norm and a sum, have the
 * same ones, so there the name must agree. */
bool ks_intake_takes(const struct ks_intake *intake, const char *offered)
{
    const struct ks_node *family = intake->request->family, *name = ks_node_get(family, "name");

    if (!offered || (name && strcmp(name->text, offered) == 0))
        return true;
    if (strcmp(offered, "attention") == 0)
        return find_dim(family, "head_dim");
    return strcmp(offered, "gemm") == 0 && (!ks_node_get(family, "dims") || find_dim(family, "k"));
}

static char *fill_shape(struct ks_intake *intake, const struct ks_shape_offer *offer,
                        struct ks_node *shape)
{
    const struct ks_node *family = intake->request->family, *dims = ks_node_get(family, "dims");
    char *reason = NULL;

    if (!ks_intake_takes(intake, offer->family))
        return g_strdup_printf("it is %s", offer->family);
    for (size_t i = 0; !reason && i < offer->count; i++)
        reason = take_fact(intake, &offer->facts[i], shape);
    for (size_t i = 0; !reason && i < ks_node_count(dims); i++)
        if (!ks_node_get(shape, dims->items[i]->text) &&
            ks_node_find(ks_node_get(family, "shape_defaults"), dims->items[i]->text) < 0)
            reason = g_strdup_printf("it has no '%s'", dims->items[i]->text);
    return reason;
}

static void put_weight(struct ks_intake *intake, struct ks_node *shape, double calls)
{
    const struct ks_shape_request *request = intake->request;
    const struct ks_node *dims = ks_node_get(request->family, "dims");
    g_autofree char *text = ks_value_text(ks_value_float(calls * intake->weight));

    if (ks_node_find(dims ? dims : ks_node_get(request->family, "shape_defaults"), KS_WEIGHT_KEY) >=
            0 ||
        ks_node_find(shape, KS_WEIGHT_KEY) >= 0)
        return;
    ks_doc_put(request->doc, shape, KS_WEIGHT_KEY,
               ks_doc_scalar(request->doc, request->entry, text));
}

void ks_intake_offer(struct ks_intake *intake, const struct ks_shape_offer *offer)
{
    struct ks_node *shape = ks_doc_node(intake->request->doc, intake->request->entry, KS_NODE_MAP);
    g_autofree char *reason = fill_shape(intake, offer, shape);

    if (!reason) {
        put_weight(intake, shape, offer->calls);
        ks_node_add(intake->shapes, NULL, shape);
        intake->taken++;
    } else if (!intake->left_out++) {
        intake->reasons = g_string_new(reason);
    } else if (intake->reasons->len < MAX_REASON_BYTES && !strstr(intake->reasons->str, reason)) {
        g_string_append_printf(intake->reasons, "; %s", reason);
    }
}

int ks_intake_finish(struct ks_intake *intake, struct ks_error *err)
{
    g_autoptr(GString) reasons = g_steal_pointer(&intake->reasons);
    const struct ks_node *entry = intake->request->entry;

    if (!intake->taken && !reasons)
        return ks_node_fail(entry, err, "the source has no shapes");
    if (!intake->taken)
        return ks_node_fail(entry, err,
                            "none of the source's %zu shapes suits the sweep (%s); with its own "
                            "'dtype' or 'layout' an entry takes them as that",
                            intake->left_out, reasons->str);
    if (reasons)
        ks_note(intake->notes, "%s:%d: left out %zu of %zu shapes (%s)", entry->file, entry->line,
                intake->left_out, intake->left_out + intake->taken, reasons->str);
    return 0;
}
