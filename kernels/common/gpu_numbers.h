/* gpu_numbers.h - 8-bit and 16-bit floats as storage types. Narrowing rounds to nearest even. */
#ifndef KS_KERNELS_GPU_NUMBERS_H
#define KS_KERNELS_GPU_NUMBERS_H
#include "gpu.h"

#include "fp8.h"

namespace ks
{

using fp32 = float;

struct bf16 {
    unsigned short bits;
};

struct fp16 {
    unsigned short bits;
};

/* `Fnuz` kinds have a bias that is greater by one, and one NaN in place of -0. */
template <int ExponentBits, bool Fnuz> struct Fp8 {
    unsigned char bits;
};

using fp8_e4m3 = Fp8<4, false>;
using fp8_e5m2 = Fp8<5, false>;
using fp8_e4m3fnuz = Fp8<4, true>;
using fp8_e5m2fnuz = Fp8<5, true>;

/* Two neighbours in memory, moved as one. */
template <class T> struct alignas(2 * sizeof(T)) Pair {
    T first, second;
};

KS_DEVICE float widen(float x)
{
    return x;
}

KS_DEVICE float widen(bf16 x)
{
    return bit_cast<float>((unsigned)x.bits << 16);
}

KS_DEVICE float widen(fp16 x)
{
#ifdef __HIP__
    return bit_cast<_Float16>(x);
#else
    float wide;
    asm("cvt.f32.f16 %0, %1;" : "=f"(wide) : "h"(x.bits));
    return wide;
#endif
}

template <int ExponentBits, bool Fnuz> KS_DEVICE float widen(Fp8<ExponentBits, Fnuz> x)
{
    return ks_fp8_widen(x.bits, ExponentBits, Fnuz);
}

template <class T> KS_DEVICE T narrow(float x);

template <> KS_DEVICE float narrow<float>(float x)
{
    return x;
}

template <> KS_DEVICE bf16 narrow<bf16>(float x)
{
    bf16 out;
#ifdef __HIP__
    unsigned bits = bit_cast<unsigned>(x);
    out.bits = x != x ? 0x7fff : (bits + 0x7fff + (bits >> 16 & 1)) >> 16;
#else
    asm("cvt.rn.bf16.f32 %0, %1;" : "=h"(out.bits) : "f"(x));
#endif
    return out;
}

template <> KS_DEVICE fp16 narrow<fp16>(float x)
{
#ifdef __HIP__
    return bit_cast<fp16>((_Float16)x);
#else
    fp16 out;
    asm("cvt.rn.f16.f32 %0, %1;" : "=h"(out.bits) : "f"(x));
    return out;
#endif
}

template <class T> KS_DEVICE void store_pair(T *to, float first, float second)
{
    *(Pair<T> *)to = {narrow<T>(first), narrow<T>(second)};
}

#ifndef __HIP__
KS_DEVICE void store_pair(bf16 *to, float first, float second)
{
    asm("cvt.rn.bf16x2.f32 %0, %1, %2;" : "=r"(*(unsigned *)to) : "f"(second), "f"(first));
}

KS_DEVICE void store_pair(fp16 *to, float first, float second)
{
    asm("cvt.rn.f16x2.f32 %0, %1, %2;" : "=r"(*(unsigned *)to) : "f"(second), "f"(first));
}
#endif

/* Two 16-bit neighbours in one register. */
template <class T> KS_DEVICE unsigned narrow_pair(float first, float second)
{
    unsigned pair;

#ifdef __HIP__
    pair = narrow<T>(first).bits | (unsigned)narrow<T>(second).bits << 16;
#else
    store_pair((T *)&pair, first, second);
#endif
    return pair;
}

} // namespace ks
#endif
