#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "blanch/combiner/detail/subbands.hpp"

namespace blanch::detail::subbands {

/// The power that each bin has not fallen below for 16 to 32 s. No note is held so long, so that is
/// noise, whatever the network makes of it. Training's scenes are too short to rule out that an
/// estimate, fed back for minutes, locks far below the noise.
class LastingFloor {
public:
    LastingFloor() noexcept { reset(); }

    /// Takes each sub-band's lowest level, as a binary logarithm, in one of `Features`' spans.
    void add_span(const Values& minimum, int bins) noexcept {
        for (std::size_t slot = 0; slot < count; ++slot) {
            newer_[slot] = (std::min)(newer_[slot], minimum[slot]);
        }
        if (++spans_ % spans_in_period == 0) {
            older_ = newer_;
            newer_.fill(no_minimum);
        }
        if (spans_ < spans_in_period) return;
        Values lowest;
        for (std::size_t slot = 0; slot < count; ++slot) {
            lowest[slot] = std::exp2((std::min)(older_[slot], newer_[slot]));
        }
        spread_to_bins(std::array{Spreading{&lowest, &powers_}}, bins);
    }

    /// Zero while the stream is young.
    [[nodiscard]] const Bins& powers() const noexcept { return powers_; }

    void reset() noexcept {
        powers_.fill(0);
        newer_.fill(no_minimum);
        spans_ = 0;
    }

private:
    static constexpr int spans_in_period = 64;  // Part of the model format

    Bins powers_{};
    Values older_{};
    Values newer_{};
    std::int64_t spans_ = 0;
};

}  // namespace blanch::detail::subbands
