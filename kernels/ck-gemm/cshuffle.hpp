/* cshuffle.hpp - the epilogue that passes C through LDS. */
#ifndef KS_CK_GEMM_CSHUFFLE_HPP
#define KS_CK_GEMM_CSHUFFLE_HPP
namespace ksweep
{

template <class C, Operation operation> struct CShuffleForms {
    using In = typename C::Input;
    using Out = typename C::Output;
    using Layout = typename C::LayoutC;
    using Shape = typename C::TileShape;
    static constexpr index_t warps_m = Shape::BlockWarps::at(0), warps_n = Shape::BlockWarps::at(1);
    static constexpr index_t m = Shape::WarpTile::at(0), n = Shape::WarpTile::at(1),
                             k = Shape::WarpTile::at(2);

    template <template <class, class, class, class, class, class, class, class, index_t, index_t,
                        index_t, index_t, index_t, index_t, index_t, index_t, bool, Operation>
              class T>
    static T<In, In, None, float, Out, None, Layout, Identity,
             Shape::NumWarps * ck_tile::get_warp_size(), Shape::kM, Shape::kN, warps_m, warps_n, m,
             n, k, false, operation>
    form();

    template <template <class, class, class, class, class, class, class, class, index_t, index_t,
                        index_t, index_t, index_t, index_t, index_t, bool, Operation, index_t>
              class T>
    static T<In, In, None, float, Out, None, Layout, Identity, Shape::kM, Shape::kN, warps_m,
             warps_n, m, n, k, false, operation, 1>
    form();

    template <template <class, class, class, class, class, class, class, class, index_t, index_t,
                        index_t, index_t, index_t, index_t, index_t, bool, index_t>
              class T>
    static T<In, In, None, float, Out, None, Layout, Identity, Shape::kM, Shape::kN, warps_m,
             warps_n, m, n, k, false, 1>
    form();
};
KSWEEP_PROBE(CShuffleProblem, ck_tile::CShuffleEpilogueProblem);

template <class C, Operation operation>
using CShuffle = ck_tile::CShuffleEpilogue<CShuffleProblem<CShuffleForms<C, operation>>>;

} // namespace ksweep
#endif
