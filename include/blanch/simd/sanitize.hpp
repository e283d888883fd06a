#pragma once

#include <bit>
#include <cstddef>
#include <span>

#include "blanch/core/limits.hpp"
#include "blanch/simd/dispatch.hpp"

namespace blanch::detail {

/// Copies samples, with zero in place of any that is NaN, infinite or beyond the limit, and returns
/// how many it replaced. It compares bits, so it also works under `-ffast-math`.
template <Sample T>
std::size_t copy_sanitized(std::span<const T> in, T* out) noexcept {
    using Bits = BitsOf<T>;
    constexpr auto limit = std::bit_cast<Bits>(static_cast<T>(limits::max_sample_magnitude));
    const T* source = in.data();
    const Bits minus_count =
        sum_over_packs<Bits>(to_index(in.size()), [=]<class P>(Index i) BLANCH_KERNEL {
            using Samples = Pack<T, P::lanes>;
            const P bits = Samples::load(source + i).template as<P>();
            const P invalid = (limit - (bits & magnitude_mask<T>)) >> (8 * sizeof(T) - 1);
            (bits - (bits & invalid)).template as<Samples>().store(out + i);
            return invalid;
        });
    return static_cast<std::size_t>(-minus_count);
}

}  // namespace blanch::detail
