/* default.hpp - the epilogue that stores C straight from registers. It stores single elements,
 * which CK cannot add atomically in a 16-bit type, so CK refuses to split K with it. */
#ifndef KS_CK_GEMM_DEFAULT_HPP
#define KS_CK_GEMM_DEFAULT_HPP
namespace ksweep
{

template <class C> struct DefaultForms {
    using In = typename C::Input;
    using Out = typename C::Output;
    using Layout = typename C::LayoutC;
    using Shape = typename C::TileShape;
    static constexpr index_t m = Shape::WarpTile::at(0), n = Shape::WarpTile::at(1),
                             k = Shape::WarpTile::at(2);

    template <
        template <class, class, class, class, class, bool, bool, index_t, index_t, index_t, bool>
        class T>
    static T<In, In, float, Out, Layout, C::kPadM, C::kPadN, m, n, k, false> form();

    template <template <class, class, class, class, class, class, class, class, index_t, index_t,
                        bool, bool, index_t, index_t, index_t, bool>
              class T>
    static T<In, In, None, float, Out, None, Layout, Identity, Shape::kM, Shape::kN, C::kPadM,
             C::kPadN, m, n, k, false>
    form();
};
KSWEEP_PROBE(DefaultProblem, ck_tile::DefaultGemm2DEpilogueProblem);

template <class C, Operation>
using Default = ck_tile::DefaultGemm2DEpilogue<DefaultProblem<DefaultForms<C>>>;

} // namespace ksweep
#endif
