/* tensor_map.h - the type of a `tensor_map` argument, which is declared `const __grid_constant__`.
 */
#ifndef KS_KERNELS_TENSOR_MAP_H
#define KS_KERNELS_TENSOR_MAP_H

namespace ks
{

struct alignas(64) TensorMap {
    unsigned long long opaque[16];
};

} // namespace ks
#endif
