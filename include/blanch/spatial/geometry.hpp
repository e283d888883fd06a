#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <numbers>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "blanch/core/error.hpp"
#include "blanch/core/limits.hpp"

namespace blanch {

/// At 20 degrees Celsius.
inline constexpr double speed_of_sound_in_air_m_s = 343;

/// A position, from any origin. Azimuth runs from +x towards +y.
struct Microphone {
    double x_m = 0;
    double y_m = 0;
    double z_m = 0;

    bool operator==(const Microphone&) const = default;
};

/// The azimuths from `first_deg`, which is below 180, to `first_deg + 180`.
struct HalfPlane {
    double first_deg = 0;

    /// An azimuth from 0 to 360, or its mirror image if that is the one within.
    [[nodiscard]] double fold(double azimuth_deg) const noexcept {
        return first_deg + std::abs(std::remainder(azimuth_deg - first_deg, 360));
    }
};

namespace detail {

inline constexpr double radians_per_degree = std::numbers::pi / 180;

inline std::string counted(std::size_t count, std::string_view noun) {
    return joined({to_text(static_cast<double>(count)), " ", noun, count == 1 ? "" : "s"});
}

/// The longest step from one microphone to another, seen from above.
inline Microphone longest_baseline(std::span<const Microphone> microphones) noexcept {
    Microphone longest;
    for (const Microphone& from : microphones) {
        for (const Microphone& to : microphones) {
            const Microphone step{to.x_m - from.x_m, to.y_m - from.y_m};
            if (std::hypot(step.x_m, step.y_m) > std::hypot(longest.x_m, longest.y_m))
                longest = step;
        }
    }
    return longest;
}

}  // namespace detail

/// Why no azimuth can be found with these microphones, if so.
inline Problem geometry_problem(std::span<const Microphone> microphones,
                                double speed_of_sound_m_s = speed_of_sound_in_air_m_s) {
    constexpr double narrowest_m = 0.002;
    // 3 m of air. A wave must cross the array in a small part of a frame.
    const double widest_m = 3 * speed_of_sound_m_s / speed_of_sound_in_air_m_s;
    if (microphones.size() < 2 || std::ssize(microphones) > limits::max_microphones) {
        return detail::joined(
            {"the geometry has ", detail::counted(microphones.size(), "microphone"),
             ", but must have from 2 to ", detail::to_text(limits::max_microphones)});
    }
    double width_m = 0;
    for (const Microphone& a : microphones) {
        if (!detail::is_finite(a.x_m) || !detail::is_finite(a.y_m) || !detail::is_finite(a.z_m)) {
            return "a microphone's position is not a finite number";
        }
        for (const Microphone& b : microphones) {
            width_m = (std::max)(
                width_m, std::hypot(a.x_m - b.x_m, std::hypot(a.y_m - b.y_m, a.z_m - b.z_m)));
        }
    }
    if (width_m < narrowest_m || width_m > widest_m) {
        const auto metres = [](double m) { return detail::to_text(std::round(1e5 * m) / 1e5); };
        return detail::joined({"the microphones span ", metres(width_m), " m, but must span from ",
                               metres(narrowest_m), " to ", metres(widest_m),
                               " m; give their positions in metres"});
    }
    const Microphone baseline = detail::longest_baseline(microphones);
    if (std::hypot(baseline.x_m, baseline.y_m) < narrowest_m) {
        return "the microphones differ only in z, so they hear every azimuth alike";
    }
    return std::nullopt;
}

/// Microphones that form a line when seen from above cannot tell its two sides apart. This is the
/// side that is reported for them; empty for any other array.
inline std::optional<HalfPlane> half_plane_of(std::span<const Microphone> microphones) noexcept {
    const Microphone baseline = detail::longest_baseline(microphones);
    const double angle = std::atan2(baseline.y_m, baseline.x_m);
    // Positions are often rounded to a millimetre.
    const double tolerance_m = (std::min)(0.0015, 0.05 * std::hypot(baseline.x_m, baseline.y_m));
    for (const Microphone& microphone : microphones) {
        const double aside_m = (microphone.y_m - microphones[0].y_m) * std::cos(angle) -
                               (microphone.x_m - microphones[0].x_m) * std::sin(angle);
        if (std::abs(aside_m) > tolerance_m) return std::nullopt;
    }
    return HalfPlane{std::fmod(std::round(angle / detail::radians_per_degree) + 360, 180)};
}

}  // namespace blanch
