#pragma once

#include <span>

#include "blanch/core/types.hpp"
#include "blanch/spectral/detail/periodogram_floor.hpp"

namespace blanch {

/// Makes a periodogram safe to divide by, with a floor that follows its level.
template <Sample T>
class PeriodogramGuard {
public:
    /// The floor, as a fraction of the frame's mean.
    static constexpr T relative_floor = detail::PeriodogramFloor<T>::relative;
    /// No bin falls below this, so reciprocals stay finite; frames near it count as silent.
    static constexpr T least_power = detail::PeriodogramFloor<T>::least_power;

    explicit PeriodogramGuard(Index bins) : floored_(Spectrum<T>::Zero(bins)) {}

    /// False for a silent frame, which an estimator skips: a muted input says nothing about the
    /// room, and learning from it would make the noise that follows pass for speech.
    bool admit(const Spectrum<T>& periodogram) noexcept {
        const std::span power =
            detail::as_span(periodogram).first(detail::to_size(floored_.size()));
        floor_ = detail::PeriodogramFloor<T>::of(power);
        if (floor_.is_silent()) return false;
        floor_.apply(power, detail::as_span(floored_));
        return true;
    }

    /// The last admitted periodogram.
    [[nodiscard]] const Spectrum<T>& floored() const noexcept { return floored_; }

    /// The mean over bins of the last periodogram.
    [[nodiscard]] T mean() const noexcept { return floor_.mean; }

private:
    Spectrum<T> floored_;
    detail::PeriodogramFloor<T> floor_;
};

}  // namespace blanch
