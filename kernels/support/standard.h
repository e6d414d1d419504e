/* standard.h - what kernels use of the C library's headers, which NVRTC and hiprtc lack. Each of
 * those headers stands for this one. The functions themselves are built into both compilers.
 * A family may choose C++11, and NVRTC may be of CUDA 11. */
#ifndef KS_STANDARD_H
#define KS_STANDARD_H

namespace std
{
using ::abs;
using ::ceil;
using ::cos;
using ::erf;
using ::exp;
using ::exp2;
using ::fabs;
using ::floor;
using ::fma;
using ::fmax;
using ::fmin;
using ::fmod;
using ::isfinite;
using ::isinf;
using ::isnan;
using ::log;
using ::log2;
using ::pow;
using ::ptrdiff_t;
using ::round;
using ::sin;
using ::size_t;
using ::sqrt;
using ::tan;
using ::tanh;
} // namespace std

/* Where the toolkit's cuda/std headers came first, theirs stay. */
#ifndef INT_MAX
#define CHAR_BIT 8
#define SHRT_MIN (-SHRT_MAX - 1)
#define SHRT_MAX 0x7fff
#define USHRT_MAX 0xffff
#define INT_MIN (-INT_MAX - 1)
#define INT_MAX 0x7fffffff
#define UINT_MAX 0xffffffff
#define LLONG_MIN (-LLONG_MAX - 1LL)
#define LLONG_MAX 0x7fffffffffffffffLL
#define ULLONG_MAX 0xffffffffffffffffULL
#endif

#ifndef FLT_MAX
#define FLT_MIN 1.17549435e-38F
#define FLT_MAX 3.40282347e38F
#define FLT_EPSILON 1.19209290e-7F
#define DBL_MIN 2.2250738585072014e-308
#define DBL_MAX 1.7976931348623157e308
#define DBL_EPSILON 2.2204460492503131e-16
#endif

/* Each compiler takes only its own form as a constant expression. */
#if !defined(INFINITY) && defined(__clang__)
#define INFINITY __builtin_inff()
#define NAN __builtin_nanf("")
#elif !defined(INFINITY)
#define INFINITY (1.0F / 0.0F)
#define NAN (0.0F / 0.0F)
#endif

#ifndef M_PI
#define M_E 2.7182818284590452354
#define M_LOG2E 1.4426950408889634074
#define M_LN2 0.69314718055994530942
#define M_PI 3.14159265358979323846
#define M_2_SQRTPI 1.12837916709551257390
#define M_SQRT2 1.41421356237309504880
#define M_SQRT1_2 0.70710678118654752440
#endif

#ifndef NULL
#define NULL nullptr
#endif

#if defined(__HIPCC_RTC__) && !defined(assert)
#define assert(condition) __hip_assert(condition)
#endif
#endif
