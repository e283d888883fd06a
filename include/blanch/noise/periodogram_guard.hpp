#pragma once

#include "blanch/core/types.hpp"
#include "blanch/simd/dispatch.hpp"

namespace blanch {

/// Makes a periodogram safe to divide by, with a floor that follows its level.
template <Sample T>
class PeriodogramGuard {
public:
    /// The floor, as a fraction of the frame's mean.
    static constexpr T relative_floor = T(1e-15);
    /// No bin falls below this, so reciprocals stay finite; frames near it count as silent.
    static constexpr T least_power = sizeof(T) == 4 ? T(1e-35) : static_cast<T>(1e-140);

    explicit PeriodogramGuard(Index bins) : floored_(Spectrum<T>::Zero(bins)) {}

    /// False for a silent frame, which an estimator skips: a muted input says nothing about the
    /// room, and learning from it would make the noise that follows pass for speech.
    bool admit(const Spectrum<T>& periodogram) noexcept {
        const Index bins = floored_.size();
        const T* in = periodogram.data();
        T* out = floored_.data();
        const T total = detail::sum_over_packs<T>(
            bins, [=]<class P>(Index k) BLANCH_KERNEL { return P::load(in + k); });
        mean_ = total / static_cast<T>(bins);
        if (!detail::is_finite(mean_) || mean_ < 1000 * least_power) return false;
        const T floor = relative_floor * mean_ + least_power;
        detail::for_each_pack<T>(bins, [=]<class P>(Index k) BLANCH_KERNEL {
            larger(P::load(in + k), floor).store(out + k);
        });
        return true;
    }

    /// The last admitted periodogram.
    [[nodiscard]] const Spectrum<T>& floored() const noexcept { return floored_; }

    /// The mean over bins of the last periodogram.
    [[nodiscard]] T mean() const noexcept { return mean_; }

private:
    Spectrum<T> floored_;
    T mean_ = 0;
};

}  // namespace blanch
