/* launch.hpp - the two ways in which CK launches a kernel. */
#ifndef KS_CK_FMHA_LAUNCH_HPP
#define KS_CK_FMHA_LAUNCH_HPP
namespace ksweep
{

/* `work` is the pair of kernel arguments and grid that CK makes. */
template <class Kernel, class Work> float timed(const ck_tile::stream_config &s, Work work)
{
    auto [arguments, grid] = work;

    if (s.log_level_ > 0)
        std::cout << ", " << Kernel::GetName() << std::flush;
    return ck_tile::launch_kernel(s, launcher<Kernel>(grid, arguments, 0));
}

template <class Kernel, class Work> void once(const ck_tile::stream_config &s, Work work)
{
    auto [arguments, grid] = work;

    launcher<Kernel>(grid, arguments, 0)(ck_tile::stream_config{s.stream_id_});
}

} // namespace ksweep
#endif
