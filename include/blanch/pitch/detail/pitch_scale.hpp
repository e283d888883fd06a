#pragma once

#include <cmath>
#include <cstddef>

#include "blanch/pitch/pitch_config.hpp"
#include "blanch/simd/aligned.hpp"

namespace blanch::detail {

/// The pitches that the tracker chooses among: a quarter of a semitone apart or a little less, so
/// that they fill whole packs.
struct PitchScale {
    static constexpr double widest_step = 0.0145;

    explicit PitchScale(const PitchConfig& config) noexcept
        : min_hz(config.min_hz),
          size(padded<float>(
              1 + static_cast<std::size_t>(std::log(config.max_hz / min_hz) / widest_step))),
          step(std::log(config.max_hz / min_hz) / static_cast<double>(size - 1)) {}

    [[nodiscard]] double hz(std::size_t point) const noexcept {
        return min_hz * std::exp(step * static_cast<double>(point));
    }

    /// How many steps make this change in the logarithm of pitch, at most the whole scale.
    [[nodiscard]] std::size_t steps_in(double log_ratio) const noexcept {
        return (std::min)(static_cast<std::size_t>(log_ratio / step), size - 1);
    }

    double min_hz;
    std::size_t size;
    double step;  ///< In the natural logarithm of pitch
};

}  // namespace blanch::detail
