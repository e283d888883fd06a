#pragma once

#include <cstdint>

#include "blanch/spatial/detail/azimuth_track.hpp"
#include "blanch/spatial/direction_frame.hpp"

namespace blanch::detail {

/// A sound that never changes counts as noise, and whitening hides it. So while nothing has stood
/// out from the noise for some seconds, the azimuth is that of the sound as it is.
template <Sample T>
class SteadySource {
public:
    /// May replace the frame's azimuth. `scan(spectrum)` scans the block without whitening.
    template <class Scan>
    void stand_in(DirectionFrame& frame, const Scan& scan) noexcept {
        constexpr std::int64_t patience_blocks = 32;
        constexpr std::int64_t blocks_per_scan = 4;
        constexpr double least_strength = 0.5;
        if (++blocks_ < settling_blocks) return;
        if (frame.strength > least_strength) idle_from_ = blocks_ + patience_blocks;
        const std::int64_t idle_blocks = blocks_ - idle_from_;
        if (idle_blocks < 0) return;
        if (idle_blocks % blocks_per_scan == 0) {
            scan(unwhitened_.spectrum);
            track_.follow(unwhitened_);
        }
        frame.azimuth_deg = unwhitened_.azimuth_deg;
    }

private:
    // At first even noise stands out, since it has not been learnt.
    static constexpr std::int64_t settling_blocks = 5;

    AzimuthTrack<T> track_{true};
    DirectionFrame unwhitened_;
    std::int64_t blocks_ = 0;
    std::int64_t idle_from_ = settling_blocks;
};

}  // namespace blanch::detail
