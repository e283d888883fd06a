#pragma once

#include <array>
#include <cstddef>

namespace blanch {

/// The direction in one block.
struct DirectionFrame {
    static constexpr double block_s = 0.128;
    static constexpr std::size_t azimuths = 180;
    static constexpr double step_deg = 360.0 / azimuths;
    /// Value `i` is for the azimuth `i * step_deg`.
    using SpatialSpectrum = std::array<float, azimuths>;

    double time_s = 0;       ///< The block's centre in the input
    double azimuth_deg = 0;  ///< From +x towards +y, from 0 to below 360
    /// From 0 to 1: above a half, this block holds a source at that azimuth.
    double strength = 0;
    /// This block's evidence for a source at each azimuth, as a weighted log-likelihood ratio.
    /// Noise alone gives values near or below zero.
    SpatialSpectrum spectrum{};

    /// The strength that a value of the spectrum stands for.
    static constexpr double strength_of(double evidence) noexcept {
        constexpr double doubtful = 20;
        return evidence > 0 ? evidence / (evidence + doubtful) : 0;
    }

    bool operator==(const DirectionFrame&) const = default;
};

/// What a channel has been for most of a stream.
enum class ChannelHealth {
    working,
    dead,  ///< Silent or far weaker than the others, and left out
    copy,  ///< It carries another microphone's samples, and counts as that one
};

}  // namespace blanch
