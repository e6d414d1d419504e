/* hopper_widths.h - the wgmma instruction of each width, for hopper_product.h.
 * An asm statement must spell out each of its registers, and number its inputs after them. */
#ifndef KS_KERNELS_HOPPER_WIDTHS_H
#define KS_KERNELS_HOPPER_WIDTHS_H
#include "gpu_numbers.h"

namespace ks
{

template <class T, int Cols> struct Wgmma;

// clang-format off
/* F of each sum but the first. */
#define KS_SUMS_8(F) F(1) F(2) F(3)
#define KS_SUMS_16(F) KS_SUMS_8(F) F(4) F(5) F(6) F(7)
#define KS_SUMS_24(F) KS_SUMS_16(F) F(8) F(9) F(10) F(11)
#define KS_SUMS_32(F) KS_SUMS_24(F) F(12) F(13) F(14) F(15)
#define KS_SUMS_40(F) KS_SUMS_32(F) F(16) F(17) F(18) F(19)
#define KS_SUMS_48(F) KS_SUMS_40(F) F(20) F(21) F(22) F(23)
#define KS_SUMS_56(F) KS_SUMS_48(F) F(24) F(25) F(26) F(27)
#define KS_SUMS_64(F) KS_SUMS_56(F) F(28) F(29) F(30) F(31)
#define KS_SUMS_72(F) KS_SUMS_64(F) F(32) F(33) F(34) F(35)
#define KS_SUMS_80(F) KS_SUMS_72(F) F(36) F(37) F(38) F(39)
#define KS_SUMS_88(F) KS_SUMS_80(F) F(40) F(41) F(42) F(43)
#define KS_SUMS_96(F) KS_SUMS_88(F) F(44) F(45) F(46) F(47)
#define KS_SUMS_104(F) KS_SUMS_96(F) F(48) F(49) F(50) F(51)
#define KS_SUMS_112(F) KS_SUMS_104(F) F(52) F(53) F(54) F(55)
#define KS_SUMS_120(F) KS_SUMS_112(F) F(56) F(57) F(58) F(59)
#define KS_SUMS_128(F) KS_SUMS_120(F) F(60) F(61) F(62) F(63)
#define KS_SUMS_136(F) KS_SUMS_128(F) F(64) F(65) F(66) F(67)
#define KS_SUMS_144(F) KS_SUMS_136(F) F(68) F(69) F(70) F(71)
#define KS_SUMS_152(F) KS_SUMS_144(F) F(72) F(73) F(74) F(75)
#define KS_SUMS_160(F) KS_SUMS_152(F) F(76) F(77) F(78) F(79)
#define KS_SUMS_168(F) KS_SUMS_160(F) F(80) F(81) F(82) F(83)
#define KS_SUMS_176(F) KS_SUMS_168(F) F(84) F(85) F(86) F(87)
#define KS_SUMS_184(F) KS_SUMS_176(F) F(88) F(89) F(90) F(91)
#define KS_SUMS_192(F) KS_SUMS_184(F) F(92) F(93) F(94) F(95)
#define KS_SUMS_200(F) KS_SUMS_192(F) F(96) F(97) F(98) F(99)
#define KS_SUMS_208(F) KS_SUMS_200(F) F(100) F(101) F(102) F(103)
#define KS_SUMS_216(F) KS_SUMS_208(F) F(104) F(105) F(106) F(107)
#define KS_SUMS_224(F) KS_SUMS_216(F) F(108) F(109) F(110) F(111)
#define KS_SUMS_232(F) KS_SUMS_224(F) F(112) F(113) F(114) F(115)
#define KS_SUMS_240(F) KS_SUMS_232(F) F(116) F(117) F(118) F(119)
#define KS_SUMS_248(F) KS_SUMS_240(F) F(120) F(121) F(122) F(123)
#define KS_SUMS_256(F) KS_SUMS_248(F) F(124) F(125) F(126) F(127)
// clang-format on

#define KS_SLOT(i) ", %" #i
#define KS_SUM(i) , "+f"(d[i])

#define KS_WGMMA(cols, kind, adds, operands, ...)                    \
    asm volatile("{ .reg .pred p; setp.ne.u32 p, %" #adds ", 0;"     \
                 " wgmma.mma_async.sync.aligned.m64n" #cols kind     \
                 " {%0" KS_SUMS_##cols(KS_SLOT) "}, " operands "; }" \
                 : "+f"(d[0])KS_SUMS_##cols(KS_SUM)                  \
                 : __VA_ARGS__)

/* After p come the signs of A and B, and for 16 bits whether each in shared memory is transposed.
 */
#define KS_WIDE(T, kind, cols, i0, i1, i2, i3, i4, i5, i6)                                         \
    template <> struct Wgmma<T, cols> {                                                            \
        template <int TurnA, int TurnB>                                                            \
        static KS_DEVICE void start(float *d, unsigned long long a, unsigned long long b,          \
                                    unsigned adds)                                                 \
        {                                                                                          \
            KS_WGMMA(cols, kind, i0, "%" #i1 ", %" #i2 ", p, 1, 1, %" #i3 ", %" #i4, "r"(adds),    \
                     "l"(a), "l"(b), "n"(TurnA), "n"(TurnB));                                      \
        }                                                                                          \
        template <int TurnB>                                                                       \
        static KS_DEVICE void start(float *d, const Chunk &a, unsigned long long b, unsigned adds) \
        {                                                                                          \
            KS_WGMMA(cols, kind, i0,                                                               \
                     "{%" #i1 ", %" #i2 ", %" #i3 ", %" #i4 "}, %" #i5 ", p, 1, 1, %" #i6,         \
                     "r"(adds), "r"(a.word[0]), "r"(a.word[1]), "r"(a.word[2]), "r"(a.word[3]),    \
                     "l"(b), "n"(TurnB));                                                          \
        }                                                                                          \
    };

#define KS_NARROW(T, kind, cols, i0, i1, i2, ...)                                               \
    template <> struct Wgmma<T, cols> {                                                         \
        template <int TurnA, int TurnB>                                                         \
        static KS_DEVICE void start(float *d, unsigned long long a, unsigned long long b,       \
                                    unsigned adds)                                              \
        {                                                                                       \
            static_assert(!TurnA && !TurnB, "wgmma cannot transpose fp8");                      \
            KS_WGMMA(cols, kind, i0, "%" #i1 ", %" #i2 ", p, 1, 1", "r"(adds), "l"(a), "l"(b)); \
        }                                                                                       \
    };

#define KS_WIDTH(...)                                     \
    KS_WIDE(bf16, "k16.f32.bf16.bf16", __VA_ARGS__)       \
    KS_WIDE(fp16, "k16.f32.f16.f16", __VA_ARGS__)         \
    KS_NARROW(fp8_e4m3, "k32.f32.e4m3.e4m3", __VA_ARGS__) \
    KS_NARROW(fp8_e5m2, "k32.f32.e5m2.e5m2", __VA_ARGS__)

/* A width, and the numbers of its inputs. */
KS_WIDTH(8, 4, 5, 6, 7, 8, 9, 10)
KS_WIDTH(16, 8, 9, 10, 11, 12, 13, 14)
KS_WIDTH(24, 12, 13, 14, 15, 16, 17, 18)
KS_WIDTH(32, 16, 17, 18, 19, 20, 21, 22)
KS_WIDTH(40, 20, 21, 22, 23, 24, 25, 26)
KS_WIDTH(48, 24, 25, 26, 27, 28, 29, 30)
KS_WIDTH(56, 28, 29, 30, 31, 32, 33, 34)
KS_WIDTH(64, 32, 33, 34, 35, 36, 37, 38)
KS_WIDTH(80, 40, 41, 42, 43, 44, 45, 46)
KS_WIDTH(96, 48, 49, 50, 51, 52, 53, 54)
KS_WIDTH(112, 56, 57, 58, 59, 60, 61, 62)
KS_WIDTH(128, 64, 65, 66, 67, 68, 69, 70)
KS_WIDTH(144, 72, 73, 74, 75, 76, 77, 78)
KS_WIDTH(160, 80, 81, 82, 83, 84, 85, 86)
KS_WIDTH(176, 88, 89, 90, 91, 92, 93, 94)
KS_WIDTH(192, 96, 97, 98, 99, 100, 101, 102)
KS_WIDTH(208, 104, 105, 106, 107, 108, 109, 110)
KS_WIDTH(224, 112, 113, 114, 115, 116, 117, 118)
KS_WIDTH(240, 120, 121, 122, 123, 124, 125, 126)
KS_WIDTH(256, 128, 129, 130, 131, 132, 133, 134)

} // namespace ks
#endif
