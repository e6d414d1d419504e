/* texts.h - ids for causes and details, so that one that recurs is stored once. */
#ifndef KS_TEXTS_H
#define KS_TEXTS_H
#include "store/db.h"

struct ks_texts;

/* Recalls the latest texts that `db` holds. */
struct ks_texts *ks_texts_open(struct ks_db *db, struct ks_error *err);
void ks_texts_destroy(struct ks_texts *texts);

/* The id of `text`, which is written if it is new. 0 for "" or NULL; -1 on failure. */
int64_t ks_texts_intern(struct ks_texts *texts, const char *text, struct ks_error *err);
#endif
