/* later_axes.hpp - requests that only later versions of CK can make, and no kernel here serves. */
#ifndef KS_CK_FMHA_LATER_AXES_HPP
#define KS_CK_FMHA_LATER_AXES_HPP
namespace ksweep
{

template <class T> auto wants_soft_cap(const T &t, int) -> decltype(t.has_logits_soft_cap)
{
    return t.has_logits_soft_cap;
}

template <class T> bool wants_soft_cap(const T &, long)
{
    return false;
}

template <class T> auto wants_skipping(const T &t, int) -> decltype(t.skip_min_seqlen_q)
{
    return t.skip_min_seqlen_q;
}

template <class T> bool wants_skipping(const T &, long)
{
    return false;
}

} // namespace ksweep
#endif
