#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <optional>
#include <string>

#include "blanch/spectral/framing.hpp"

namespace blanch {

namespace limits {
inline constexpr double min_pitch_hz = 25;
inline constexpr double max_pitch_hz = 2'000;
/// The highest pitch searched must exceed the lowest by this factor, about a semitone.
inline constexpr double min_pitch_ratio = 1.05;
}  // namespace limits

/// The pitch at one moment.
struct PitchFrame {
    double time_s = 0;   ///< The centre of the analysis frame in the input.
    double f0_hz = 0;    ///< Zero when unvoiced.
    double voicing = 0;  ///< The probability that the frame is voiced.

    bool operator==(const PitchFrame&) const = default;
};

/// What is wrong with the bounds of a pitch search, under the names that the caller knows them by.
inline Problem pitch_range_problem(double min_hz, double max_hz,
                                   const std::string& min_name = "min_hz",
                                   const std::string& max_name = "max_hz") {
    return detail::Checks()
        .range(min_name, min_hz, limits::min_pitch_hz, limits::max_pitch_hz)
        .range(max_name, max_hz, limits::min_pitch_hz, limits::max_pitch_hz)
        .that(max_hz >= limits::min_pitch_ratio * min_hz,
              max_name + " is " + detail::to_text(max_hz) + ", but must be at least 5 % above " +
                  min_name + ", which is " + detail::to_text(min_hz))
        .problem();
}

struct PitchConfig {
    double sample_rate_hz = 0;
    Preset preset = Preset::standard;
    /// A pitch outside these bounds is unvoiced. Their defaults follow the preset that the
    /// configuration is initialised with, not one that is assigned later.
    double min_hz = preset == Preset::paper ? 60 : 50;
    double max_hz = preset == Preset::paper ? 380 : 1100;
    /// Subtract mains hum first. Unless set, on, except in the paper preset and behind
    /// `NoWhitening`.
    std::optional<bool> cancel_hum = std::nullopt;

    [[nodiscard]] Problem problem() const {
        return detail::Checks()
            .also(Framing::rate_problem(sample_rate_hz))
            .also(pitch_range_problem(min_hz, max_hz))
            .problem();
    }
};

/// Trackers whiten and analyse at this rate, whatever that of their input.
inline constexpr double pitch_rate_hz = 8'000;

namespace detail {

inline constexpr int pitch_frames_per_s = 100;
inline constexpr int pitch_hop = static_cast<int>(pitch_rate_hz) / pitch_frames_per_s;
inline constexpr int pitch_harmonics = 15;

inline Problem pitch_whitener_problem(const Framing& framing) {
    if (framing.sample_rate_hz == pitch_rate_hz) return std::nullopt;
    return "the whitener runs at " + to_text(framing.sample_rate_hz) +
           " Hz, but a pitch tracker needs one at pitch_rate_hz, 8000";
}

/// 30 ms, or as much longer as it takes to hold 1.8 periods of this pitch. Even.
inline int pitch_frame_size(double pitch_hz) noexcept {
    return 2 * static_cast<int>(std::lround((std::max)(0.030, 1.8 / pitch_hz) * pitch_rate_hz / 2));
}

}  // namespace detail
}  // namespace blanch
