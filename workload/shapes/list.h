/* list.h - distinct shapes, each with how often it is called. */
#ifndef KS_SHAPE_LIST_H
#define KS_SHAPE_LIST_H
#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

#include "util/error.h"

#define KS_KIND_MAX_DIMS 7

/* An operation, and the names of its dimensions. The first is the batch. */
struct ks_shape_kind {
    const char *family;
    const char *dims[KS_KIND_MAX_DIMS + 1]; /* ended by NULL */
};

extern const struct ks_shape_kind ks_gemm_kind, ks_attention_kind, ks_mlp_kind;

/* Its texts are static or interned, and NULL where the source does not say. */
struct ks_listed_shape {
    const struct ks_shape_kind *kind;
    int64_t dims[KS_KIND_MAX_DIMS];
    int64_t weight;
    const char *op, *dtype, *layout;
};

struct ks_shape_list {
    GArray *shapes; /* of struct ks_listed_shape, in the order first seen */
    GHashTable *positions;
    const char *implied_dtype; /* of the shapes that have none, by the file's name; or NULL */
    bool is_layout_assumed;    /* the GEMMs are called rcr only because most are */
};

struct ks_shape_list *ks_shape_list_create(void);
void ks_shape_list_destroy(struct ks_shape_list *list);
typedef struct ks_shape_list ks_shape_list;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ks_shape_list, ks_shape_list_destroy)

/* A repeat adds to the weight. Fails, with no place, past a campaign's number of shapes. */
int ks_shape_list_add(struct ks_shape_list *list, struct ks_listed_shape shape,
                      struct ks_error *err);

/* Our name for torch.bfloat16, BFloat16, bf16_r and the like, interned. An unknown type keeps its
 * name, in lower case. Returns NULL, with no place in the error, for a text that is no name. */
const char *ks_dtype_name(const char *text, struct ks_error *err);
#endif
