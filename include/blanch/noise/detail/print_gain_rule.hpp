#pragma once

#include <array>
#include <cstddef>
#include <span>

#include "blanch/noise/detail/print_measures.hpp"

namespace blanch::detail::print_gain {

/// The measures pass two layers of this many rectified sums, and a last sum gives the log SNR.
inline constexpr std::size_t units = 24;
inline constexpr std::size_t inputs = bin_measures + frame_measures;

// Where each layer's weights start. It has a run for each input, and then its biases.
inline constexpr std::size_t first_layer = 0;
inline constexpr std::size_t second_layer = first_layer + (inputs + 1) * units;
inline constexpr std::size_t last_layer = second_layer + (units + 1) * units;
inline constexpr std::size_t weight_count = last_layer + units + 1;

using Weights = std::span<const float, weight_count>;

/// The Wiener gain is lowered so that it is exactly zero in noise alone, whose remainder then has
/// no musical tones at any attenuation.
inline constexpr float gate = 0.04F;

/// It may be negative.
template <class Value>
BLANCH_INLINE Value gated(const Value& wiener) noexcept {
    return (1 + gate) * wiener - gate;
}

}  // namespace blanch::detail::print_gain
