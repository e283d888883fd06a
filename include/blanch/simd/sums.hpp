#pragma once

#include <iterator>
#include <span>

#include "blanch/simd/dispatch.hpp"

namespace blanch::detail {

/// Unlike Eigen's, it rounds the same wherever the samples lie in memory.
template <Sample T>
T mean_of(std::span<const T> samples) noexcept {
    const auto value = [in = samples.data()]<class P>(Index i)
                           BLANCH_KERNEL { return P::load(in + i); };
    return sum_over_packs<T>(std::ssize(samples), value) / static_cast<T>(samples.size());
}

/// The sum of squares, in double so that no level of float audio underflows.
template <Sample T>
double energy_of(std::span<const T> samples) noexcept {
    return sum_over_packs<double>(std::ssize(samples), [=]<class P>(Index i) BLANCH_KERNEL {
        const P wide = Pack<T, P::lanes>::load(samples.data() + i).template to<double>();
        return wide * wide;
    });
}

}  // namespace blanch::detail
