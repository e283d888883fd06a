#pragma once

#include <string>

#include "blanch/core/error.hpp"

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

}  // namespace blanch
