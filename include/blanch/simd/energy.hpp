#pragma once

#include <iterator>
#include <span>

#include "blanch/simd/dispatch.hpp"

namespace blanch::detail {

/// The sum of squares, in double so that no level of float audio underflows.
template <Sample T>
double energy_of(std::span<const T> samples) noexcept {
    return sum_over_packs<double>(std::ssize(samples), [=]<class P>(Index i) BLANCH_KERNEL {
        const P wide = Pack<T, P::lanes>::load(samples.data() + i).template to<double>();
        return wide * wide;
    });
}

}  // namespace blanch::detail
