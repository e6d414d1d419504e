/* The arguments that each form of CK's templates is given. FORM is 'A', 'B' or 'C' (docs/ck.md);
 * anything else is a form that ksweep does not know. */
namespace ck_tile
{
using index_t = int;
enum class memory_operation_enum { set, atomic_add };
enum class GemmPipelineScheduler { Intrawave };
enum class TailNumber { Odd, Full };
template <class...> struct tuple;
template <class, class, class> struct GemmKernel {
};
template <class Problem> struct CShuffleEpilogue;
struct GemmHostArgs {
    int K, k_batch;
};
constexpr int get_warp_size()
{
    return 64;
}
namespace element_wise
{
struct PassThrough;
}

template <bool, bool, bool, bool, class, class, class, bool, bool, bool, int, bool>
struct TileGemmUniversalTraits;

template <class, class, class, class, class, GemmPipelineScheduler,
#if FORM == 'A'
          bool = true, TailNumber = TailNumber::Full,
#endif
          class = element_wise::PassThrough, class = element_wise::PassThrough, int = 1>
struct UniversalGemmPipelineProblem;

template <class, class, class, class, class, class, class, class, int, int, int, int, int, int, int,
          bool,
#if FORM == 'A' || FORM == 'B'
          memory_operation_enum,
#elif FORM != 'C'
          class,
#endif
          int = 1, bool = false>
struct CShuffleEpilogueProblem;
} // namespace ck_tile

#include "kernels/ck/probe.hpp"

#include "kernels/ck-gemm/compose.hpp"
#include "kernels/ck-gemm/cshuffle.hpp"

#include <cstdio>

template <int... values> struct Sizes {
    static constexpr int at(int i)
    {
        constexpr int all[] = {values...};
        return all[i];
    }
};

struct Choices {
    using Input = char;
    using Output = short;
    using LayoutA = struct A;
    using LayoutB = struct B;
    using LayoutC = struct C;
    using TilePartitioner = void;
    struct TileShape {
        static constexpr int kM = 256, kN = 128, kK = 64, NumWarps = 4;
        using BlockWarps = Sizes<4, 1, 1>;
        using WarpTile = Sizes<32, 16, 8>;
    };
    template <class Problem> using Pipeline = Problem;
    template <class> struct BasePipeline {
        static bool BlockHasHotloop(int loops)
        {
            return loops > 2;
        }
        static int GetBlockLoopTailNum(int loops)
        {
            return loops;
        }
        template <class Run> static void TailHandler(const Run &run, bool, int loops)
        {
            printf("%d loops\n", loops);
            run(std::false_type{}, std::integral_constant<ksweep::Tail, ksweep::Tail::Odd>{});
        }
    };
    template <ksweep::Operation operation> using Epilogue = ksweep::CShuffle<Choices, operation>;
    static constexpr bool kPadM = true, kPadN = false, kPadK = true, DoubleSmemBuffer = false,
                          UsePersistentKernel = true;
    static constexpr auto Schedule = ksweep::Scheduler::Intrawave;
};

using namespace ck_tile;
using Same = element_wise::PassThrough;
using Problem = UniversalGemmPipelineProblem<
    char, char, float, Choices::TileShape,
    TileGemmUniversalTraits<true, false, true, false, A, B, C, false, false, true, 1, false>,
    GemmPipelineScheduler::Intrawave
#if FORM == 'A'
    ,
    false, TailNumber::Odd
#endif
    >;
#if FORM == 'A' || FORM == 'B'
#define OPERATION memory_operation_enum::atomic_add,
#elif FORM == 'C'
#define OPERATION
#else
#define OPERATION void,
#endif
using Epilogue =
    CShuffleEpilogue<CShuffleEpilogueProblem<char, char, tuple<>, float, short, tuple<>, C, Same,
                                             256, 128, 4, 1, 32, 16, 8, false, OPERATION 1>>;

int main()
{
    ksweep::choose_kernel<Choices, true>({257, 2}, [](auto kernel) {
        puts(std::is_same_v<decltype(kernel), GemmKernel<void, Problem, Epilogue>> ? "right"
                                                                                   : "wrong");
    });
}
