#pragma once

// Compiles one kernel body for each instruction set and picks among them at run time, so that
// users need no compiler flags.

#include "blanch/core/instruction_set.hpp"
#include "blanch/core/types.hpp"
#include "blanch/simd/pack.hpp"

namespace blanch::detail {

/// The pack of `T` that fills a register of `Bytes` bytes.
template <class T, int Bytes>
using PackOfBytes = Pack<T, Bytes / static_cast<int>(sizeof(T))>;

/// How many vector registers a kernel on `P` has, for sizing its tiles.
template <class P>
inline constexpr int register_count = BLANCH_X86_DISPATCH != 0 && sizeof(P) < 64 ? 16 : 32;

#if BLANCH_X86_DISPATCH
template <class T, class Kernel>
BLANCH_AVX512 BLANCH_FLATTEN auto run_avx512(const Kernel& kernel) noexcept {
    return Kernel(kernel).template operator()<PackOfBytes<T, 64>>();
}

template <class T, class Kernel>
BLANCH_AVX2 BLANCH_FLATTEN auto run_avx2(const Kernel& kernel) noexcept {
    return Kernel(kernel).template operator()<PackOfBytes<T, 32>>();
}
#endif

/// The pack that needs no dispatch.
#if BLANCH_X86_DISPATCH || (defined(__GNUC__) && defined(__aarch64__))
template <class T>
using BaselinePack = PackOfBytes<T, 16>;
#else
template <class T>
using BaselinePack = Pack<T, 1>;
#endif

template <class T, class Kernel>
BLANCH_FLATTEN auto run_baseline(const Kernel& kernel) noexcept {
    return Kernel(kernel).template operator()<BaselinePack<T>>();
}

/// Runs `[=]<class P>() BLANCH_KERNEL {...}` with `P` the widest pack of `T`. Everything that the
/// kernel calls is inlined into it, so keep Eigen and other large code outside.
template <class T, class Kernel>
auto vectorised(const Kernel& kernel) noexcept {
#if BLANCH_X86_DISPATCH
    const InstructionSet set = active_instruction_set();
    if (set == InstructionSet::avx512) return run_avx512<T>(kernel);
    if (set == InstructionSet::avx2) return run_avx2<T>(kernel);
#endif
    return run_baseline<T>(kernel);
}

/// The lanes of the packs that `vectorised` runs on.
template <class T>
Index active_lanes() noexcept {
    return vectorised<T>([]<class P>() BLANCH_KERNEL { return P::lanes; });
}

/// Runs `[=]<class P>(Index i) BLANCH_KERNEL {...}` over `count` elements: in whole packs, then
/// in single lanes for the rest.
template <class T, class Body>
void for_each_pack(Index count, const Body& body) noexcept {
    vectorised<T>([=]<class P>() BLANCH_KERNEL {
        // With one index for both loops, GCC warns of an endless one if it knows the count.
        const Index packed = count / P::lanes * P::lanes;
        for (Index i = 0; i < packed; i += P::lanes) body.template operator()<P>(i);
        for (Index i = packed; i < count; ++i) body.template operator()<Pack<T, 1>>(i);
    });
}

/// As `for_each_pack`, and adds up the packs that the body returns.
template <class T, class Body>
T sum_over_packs(Index count, const Body& body) noexcept {
    return vectorised<T>([=]<class P>() BLANCH_KERNEL {
        P totals = T(0);
        const Index packed = count / P::lanes * P::lanes;
        for (Index i = 0; i < packed; i += P::lanes) {
            totals = totals + body.template operator()<P>(i);
        }
        T total = sum(totals);
        for (Index i = packed; i < count; ++i) {
            total += body.template operator()<Pack<T, 1>>(i).value;
        }
        return total;
    });
}

}  // namespace blanch::detail
