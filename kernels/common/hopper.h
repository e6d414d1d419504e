/* hopper.h - the sm_90a primitives of kernels whose warps have different jobs. */
#ifndef KS_KERNELS_HOPPER_H
#define KS_KERNELS_HOPPER_H
#include "hopper_copy.h"
#include "hopper_product.h"
#include "hopper_sync.h"
#endif
