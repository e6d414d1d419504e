/* formats.h - the element formats, by the names that their specifications use. */
#ifndef KS_TEST_FORMATS_H
#define KS_TEST_FORMATS_H
#include "generator/type.h"

/* Through the table of types, so that a wrong row there fails these tests too. */
#define FORMAT(name) (ks_type_find(name)->format)
#endif
