#pragma once

#include <memory>
#include <span>

#include "blanch/combiner/band_frame.hpp"

namespace blanch::detail {

/// A combiner's results for the lowest bins. Format 1 has no presence, gain or activity.
struct Combined {
    std::span<const float> steady;  ///< The noise PSD, smoothed over about 70 ms
    std::span<const float> quick;   ///< The expected noise power in this very frame
    std::span<const float> presence{};
    std::span<const float> gain{};
    float activity = 0;  ///< The probability that the frame holds the signal
};

/// Turns a periodogram and an NMF's split of it into estimates for each bin, by a recurrent network
/// that all bands share. Periodograms have 129 bins or more, each about 31 Hz wide, and come every
/// 16 ms.
///
/// For each frame call `observe`, give its result to a `BandSeparator`, and call `combine`.
class AnyCombiner {
public:
    virtual ~AnyCombiner() = default;
    [[nodiscard]] virtual std::unique_ptr<AnyCombiner> clone() const = 0;

    /// How many bins it reads and estimates.
    [[nodiscard]] virtual int bins() const noexcept = 0;
    /// Every bin must be positive.
    virtual const BandFrame& observe(const float* periodogram) noexcept = 0;
    /// `guide`, unless null, is another estimate of this frame's noise, with a value for each bin.
    /// Format 1 ignores it.
    virtual Combined combine(const BandSplit& split, std::span<const float> weights,
                             const float* guide) noexcept = 0;
    virtual void reset() noexcept = 0;
};

}  // namespace blanch::detail
