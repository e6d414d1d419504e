/* interface.h - how a family is called from outside: its C function's name and parameters. */
#ifndef KS_INTERFACE_H
#define KS_INTERFACE_H
#include "generator/family_private.h"

/* Whether the caller passes it: a buffer that is not scratch, or a float that the family file gives
 * as a plain number. */
bool ks_argument_is_callers(const struct ks_argument_rule *rule);

/* "c: out, bf16 [m, n]", for g_free. */
char *ks_argument_summary(const struct ks_family *family, const struct ks_argument_rule *rule);

/* What sweeps must share to stand behind one function, for g_free. */
char *ks_interface_key(const struct ks_family *family);

/* "LIBRARY_gemm_bf16_rcr", not yet an identifier, for g_free. An option that is no word is in it
 * only where it tells the family from one of `others`. */
char *ks_interface_name(const char *library, const struct ks_family *family,
                        const GPtrArray *others);
#endif
