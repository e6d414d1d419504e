/* probe.hpp - CK's templates gain and lose parameters between versions, so the compiler picks the
 * argument list. A set of forms is a class with an overload of form<Template>() for each list that
 * ksweep knows. */
#ifndef KSWEEP_PROBE
#include <type_traits>

/* Defines Name<Forms>: `Template` with the arguments of the form that fits it. */
#define KSWEEP_PROBE(Name, Template)                                                              \
    template <class Forms> auto probe##Name(Forms *)->decltype(Forms::template form<Template>()); \
    void probe##Name(...);                                                                        \
    template <class Forms> struct Name##Probe {                                                   \
        using type = decltype(probe##Name(static_cast<Forms *>(nullptr)));                        \
        static_assert(!std::is_void_v<type>,                                                      \
                      "ksweep does not know the form that " #Template " has in this CK");         \
    };                                                                                            \
    template <class Forms> using Name = typename Name##Probe<Forms>::type
#endif
