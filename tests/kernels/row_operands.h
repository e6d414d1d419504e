/* row_operands.h - what the tests of row operators and of rotary_embedding share. */
#ifndef KS_TEST_ROW_OPERANDS_H
#define KS_TEST_ROW_OPERANDS_H
#include "guarded_buffer.h"

#include "../../kernels/common/row_math.h"

using namespace ks;

inline float uniform()
{
    return rand() / (RAND_MAX / 2.0f) - 1;
}

inline void fill_uniform(Buffer<Element> &buffer)
{
    for (size_t i = 0; i < buffer.count; i++)
        buffer.data[i] = to_element(uniform());
}

inline float value_of(float x)
{
    return x;
}

template <class Narrow> float value_of(Narrow x)
{
    return widen(x);
}

/* Whether each result is within one rounding and `absolute`, or is the same infinity or also NaN.
 */
template <class T> bool agree(const Buffer<T> &found, const Buffer<T> &expected, float absolute)
{
    const float relative = sizeof(T) == 4 ? 1e-5f : dtype_is_bf16 ? 1.0f / 128 : 1.0f / 1024;

    for (size_t i = 0; i < found.count; i++) {
        const float a = value_of(found.data[i]), b = value_of(expected.data[i]);

        if (__builtin_isfinite(b)
                ? !(__builtin_fabsf(a - b) <= absolute + relative * __builtin_fabsf(b))
                : a != b && (a == a || b == b))
            return false;
    }
    return found.guards_are_intact();
}
#endif
