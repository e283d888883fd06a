#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "blanch/stream/detail/count_bins.hpp"

namespace blanch::detail {

/// A floor under the noise PSD for the first seconds of a sound that rises out of near-silence. An
/// estimator takes that sound for signal, and needs as long to climb to it.
///
/// In each bin the floor falls with the smoothed periodogram, and rises no faster than a fade does.
/// A fade never dips, but speech does: from the first dip on, the floor only sinks to the pauses.
/// A stream that opens at its full level gets no floor.
template <Sample T>
class FadeFloor {
public:
    FadeFloor(Index bins, std::int64_t bridge_frames)
        : bridge_frames_(bridge_frames),
          first_(Spectrum<T>::Zero(bins)),
          smoothed_(first_),
          floor_(first_) {}

    /// Takes a frame that is not silent, and raises the estimate in `psd`.
    void raise(const Spectrum<T>& power, Spectrum<T>& psd) noexcept {
        if (age_ > (is_needed_ ? bridge_frames_ : free_frames)) return;
        if (age_ == 0) {
            first_ = smoothed_ = power;
            has_dipped_ = false;
        }
        // Most bins must agree, since a few of rumble can hold all the power.
        is_needed_ =
            is_needed_ || in_most_bins([&](Index k) { return power[k] > fade_rise * first_[k]; });
        follow(power);
        if (!is_needed_) return;
        for (Index k = 0; k < psd.size(); ++k)
            psd[k] = (std::max)(psd[k], minimum_bias * floor_[k]);
    }

    /// The sound begins with the next frame.
    void restart() noexcept {
        age_ = 0;
        is_needed_ = true;
    }

    void reset() noexcept {
        age_ = 0;
        is_needed_ = false;
    }

private:
    static constexpr std::int64_t free_frames = 3;
    static constexpr T fade_rise = 3;  // 5 dB within the free frames; a linear fade makes 11
    static constexpr T steepest_power_of_time = 5;
    static constexpr T dip = T(0.2);  // 7 dB; steady noise has a fifth of its bins below it
    static constexpr T minimum_bias = T(1.5);

    template <class Predicate>
    [[nodiscard]] bool in_most_bins(const Predicate& holds) const noexcept {
        return count_bins(floor_.size(), holds) > floor_.size() / 2;
    }

    void follow(const Spectrum<T>& power) noexcept {
        const auto age = static_cast<T>(++age_);
        const T rate = (std::max)(T(0.15), 3 / (age + 2));
        for (Index k = 0; k < power.size(); ++k) smoothed_[k] += rate * (power[k] - smoothed_[k]);
        if (age_ <= free_frames) {
            floor_ = smoothed_;
            return;
        }
        const bool dips = in_most_bins([&](Index k) { return power[k] < dip * smoothed_[k]; });
        has_dipped_ = has_dipped_ || dips;
        const T rise = has_dipped_ ? 1 : std::pow(age / (age - 1), steepest_power_of_time);
        for (Index k = 0; k < power.size(); ++k) {
            if (dips) smoothed_[k] *= 2 * dip;
            floor_[k] = (std::min)(smoothed_[k], floor_[k] * rise);
        }
    }

    std::int64_t bridge_frames_;
    Spectrum<T> first_;
    Spectrum<T> smoothed_;
    Spectrum<T> floor_;
    std::int64_t age_ = 0;  // In frames since the sound began
    bool is_needed_ = false;
    bool has_dipped_ = false;
};

}  // namespace blanch::detail
