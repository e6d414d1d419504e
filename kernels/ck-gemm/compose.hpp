/* compose.hpp - a CK kernel from a class `C` with an instance's choices, in any form of CK. */
#ifndef KS_CK_GEMM_COMPOSE_HPP
#define KS_CK_GEMM_COMPOSE_HPP
namespace ksweep
{

using ck_tile::index_t;
using Operation = ck_tile::memory_operation_enum;
using Scheduler = ck_tile::GemmPipelineScheduler;
using Tail = ck_tile::TailNumber;
using None = ck_tile::tuple<>;
using Identity = ck_tile::element_wise::PassThrough;

template <class C> struct TraitsForms {
    template <
        template <bool, bool, bool, bool, class, class, class, bool, bool, bool, index_t, bool>
        class T>
    static T<C::kPadM, C::kPadN, C::kPadK, C::DoubleSmemBuffer, typename C::LayoutA,
             typename C::LayoutB, typename C::LayoutC, false, false, C::UsePersistentKernel, 1,
             false>
    form();
};
KSWEEP_PROBE(Traits, ck_tile::TileGemmUniversalTraits);

template <class C, bool has_hot_loop, Tail tail> struct ProblemForms {
    using In = typename C::Input;

    template <template <class, class, class, class, class, Scheduler, bool, Tail> class T>
    static T<In, In, float, typename C::TileShape, Traits<TraitsForms<C>>, C::Schedule,
             has_hot_loop, tail>
    form();

    template <template <class, class, class, class, class, Scheduler, class, class> class T>
    static T<In, In, float, typename C::TileShape, Traits<TraitsForms<C>>, C::Schedule, Identity,
             Identity>
    form();
};
KSWEEP_PROBE(Problem, ck_tile::UniversalGemmPipelineProblem);

template <class C, bool has_hot_loop, Tail tail, Operation operation>
using Kernel =
    ck_tile::GemmKernel<typename C::TilePartitioner,
                        typename C::template Pipeline<Problem<ProblemForms<C, has_hot_loop, tail>>>,
                        typename C::template Epilogue<operation>>;

/* Call `launch` with the kernel for these arguments. Where CK's form has no parameter for the end
 * of the loop over K, or for how C is stored, the choices below are all one type. */
template <class C, bool may_split, class Launch>
void choose_kernel(const ck_tile::GemmHostArgs &args, const Launch &launch)
{
    const auto choose_store = [&](auto has_hot_loop, auto tail) {
        if constexpr (may_split) {
            if (args.k_batch > 1)
                return launch(Kernel<C, has_hot_loop.value, tail.value, Operation::atomic_add>{});
        }
        launch(Kernel<C, has_hot_loop.value, tail.value, Operation::set>{});
    };

    if constexpr (std::is_same_v<Problem<ProblemForms<C, true, Tail::Full>>,
                                 Problem<ProblemForms<C, false, Tail::Full>>>) {
        choose_store(std::true_type{}, std::integral_constant<Tail, Tail::Full>{});
    } else {
        using Base = typename C::template BasePipeline<Problem<ProblemForms<C, true, Tail::Full>>>;
        const index_t step = args.k_batch * C::TileShape::kK;
        const index_t loops = args.K / step + (args.K % step != 0);

        Base::TailHandler(choose_store, Base::BlockHasHotloop(loops),
                          Base::GetBlockLoopTailNum(loops));
    }
}

} // namespace ksweep
#endif
