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

    /// Takes each sub-band's recent minimum, as a binary logarithm, in each frame.
    void update(const Values& minimum, int bins) noexcept {
        if (++frames_ % frames_in_step != 0) return;
        for (std::size_t slot = 0; slot < count; ++slot) {
            newer_[slot] = (std::min)(newer_[slot], minimum[slot]);
        }
        if (frames_ % frames_in_span == 0) {
            older_ = newer_;
            newer_.fill(unseen);
        }
        if (frames_ < frames_in_span) return;
        for (std::size_t bin = 0; bin < to_size(bins); ++bin) {
            const std::size_t slot = slot_of_bin[bin];
            powers_[bin] = std::exp2((std::min)(older_[slot], newer_[slot]));
        }
    }

    /// Zero while the stream is young.
    [[nodiscard]] const Bins& powers() const noexcept { return powers_; }

    void reset() noexcept {
        powers_.fill(0);
        newer_.fill(unseen);
        frames_ = 0;
    }

private:
    static constexpr int frames_in_step = 16;
    static constexpr int frames_in_span = 1024;
    static constexpr float unseen = 1000;

    Bins powers_{};
    Values older_{};
    Values newer_{};
    std::int64_t frames_ = 0;
};

}  // namespace blanch::detail::subbands
