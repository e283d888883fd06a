#pragma once

#include <span>

#include "blanch/core/detail/float_bits.hpp"
#include "blanch/core/types.hpp"
#include "blanch/simd/dispatch.hpp"

namespace blanch::detail {

/// The floor under one periodogram, which follows its level.
template <Sample T>
struct PeriodogramFloor {
    static constexpr T relative = T(1e-15);
    static constexpr T least_power = sizeof(T) == 4 ? T(1e-35) : static_cast<T>(1e-140);

    T mean = 0;

    static PeriodogramFloor of(std::span<const T> periodogram) noexcept {
        const T total = sum_over_packs<T>(std::ssize(periodogram),
                                          [in = periodogram.data()]<class P>(Index k)
                                              BLANCH_KERNEL { return P::load(in + k); });
        return {total / static_cast<T>(periodogram.size())};
    }

    [[nodiscard]] bool is_silent() const noexcept {
        return !is_finite(mean) || mean < 1000 * least_power;
    }

    /// Fills `floored` from the periodogram's first bins.
    void apply(std::span<const T> periodogram, std::span<T> floored) const noexcept {
        const T* in = periodogram.data();
        T* out = floored.data();
        const T floor = relative * mean + least_power;
        for_each_pack<T>(std::ssize(floored), [=]<class P>(Index k) BLANCH_KERNEL {
            larger(P::load(in + k), floor).store(out + k);
        });
    }
};

}  // namespace blanch::detail
