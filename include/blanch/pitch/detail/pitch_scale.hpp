#pragma once

// The pitches that the tracker chooses among. They cover the limits whatever range is asked for,
// so that a pitch outside that range is known for what it is.

#include <array>
#include <cmath>

#include "blanch/simd/dispatch.hpp"

namespace blanch::detail::pitch_scale {

inline constexpr int size = 128;
/// With these, the second to sixth harmonics all lie close to whole steps.
inline constexpr int steps_per_octave = 19;
inline constexpr double lowest_hz = 23;

/// A value for each pitch.
using Row = std::array<float, size>;

inline double hz_at(double point) noexcept {
    return lowest_hz * std::exp2(point / steps_per_octave);
}

inline double point_of(double hz) noexcept { return steps_per_octave * std::log2(hz / lowest_hz); }

/// The whole steps from a pitch to this multiple of it.
inline int steps_to(double multiple) noexcept {
    return static_cast<int>(std::lround(steps_per_octave * std::log2(multiple)));
}

/// As `for_each_pack` over a row, which is a whole number of packs.
template <class Body>
void for_each_pack(const Body& body) noexcept {
    vectorised<float>([=]<class P>() BLANCH_KERNEL {
        for (Index i = 0; i < size; i += P::lanes) body.template operator()<P>(i);
    });
}

}  // namespace blanch::detail::pitch_scale
