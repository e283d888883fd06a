#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>

#include "blanch/core/types.hpp"
#include "blanch/spatial/direction_frame.hpp"

namespace blanch::detail {

/// The forward pass of a hidden Markov model of the azimuth, which drifts and now and then jumps.
/// It adds no delay.
template <Sample T>
class AzimuthTrack {
public:
    /// Without `tracking`, the azimuth jumps in every block.
    explicit AzimuthTrack(bool tracking) noexcept : jump_(tracking ? T(0.01) : T(1)) { reset(); }

    /// Sets the frame's azimuth and strength from its spectrum.
    void follow(DirectionFrame& frame) noexcept {
        // Cells overlap and share their echoes, so their evidence overstates; a loud block's most.
        constexpr T trust = T(0.2);
        constexpr T saturation = 200;
        const T peak = *std::ranges::max_element(frame.spectrum);
        const T scale = trust / (1 + (std::max)(peak, T(0)) / saturation);
        for (std::size_t i = 0; i < count; ++i) {
            scores_[i] = std::log(prior(i)) + scale * (static_cast<T>(frame.spectrum[i]) - peak);
        }
        const auto best = to_size(std::ranges::max_element(scores_) - scores_.begin());
        T total = 0;
        for (std::size_t i = 0; i < count; ++i) {
            total += belief_[i] = std::exp((std::max)(scores_[i] - scores_[best], T(-50)));
        }
        for (T& belief : belief_) belief /= total;
        const double steps =
            static_cast<double>(best + count) + static_cast<double>(offset_of_peak(best));
        frame.azimuth_deg = std::fmod(steps * DirectionFrame::step_deg, 360);
        frame.strength = DirectionFrame::strength_of(static_cast<double>(frame.spectrum[best]));
    }

    void reset() noexcept { belief_.fill(T(1) / count); }

private:
    static constexpr std::size_t count = DirectionFrame::azimuths;

    // Each step of the grid makes a drift less likely by the same factor.
    [[nodiscard]] T prior(std::size_t i) const noexcept {
        constexpr T falloff = T(0.37);
        constexpr std::size_t farthest = 10;
        T share = (1 - falloff) / (1 + falloff);
        T drifted = share * belief_[i];
        for (std::size_t steps = 1; steps <= farthest; ++steps) {
            share *= falloff;
            drifted +=
                share * (belief_[(i + steps) % count] + belief_[(i + count - steps) % count]);
        }
        return (1 - jump_) * drifted + jump_ / count;
    }

    // The vertex of the parabola through three scores, in steps.
    [[nodiscard]] T offset_of_peak(std::size_t best) const noexcept {
        const T before = scores_[best] - scores_[(best + count - 1) % count];
        const T after = scores_[best] - scores_[(best + 1) % count];
        return before + after > 0 ? (before - after) / (2 * (before + after)) : 0;
    }

    T jump_;
    std::array<T, count> belief_{};
    std::array<T, count> scores_{};
};

}  // namespace blanch::detail
