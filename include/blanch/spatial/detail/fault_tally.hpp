#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "blanch/spatial/detail/whitened_block.hpp"
#include "blanch/spatial/direction_frame.hpp"

namespace blanch::detail {

/// Counts in how many bins each channel was left out, or taken for a copy.
template <Sample T>
class FaultTally {
public:
    void add(const WhitenedBlock<T>& block, std::span<const std::uint8_t> placement) noexcept {
        for (Index k = 0; k < block.bins(); ++k) {
            if (block.live_count(k) > 0) ++bins_;
            for (std::size_t m = 0; m < placement.size(); ++m) {
                if (block.is_live(k, to_index(m))) ++(placement[m] == m ? heard_ : copied_)[m];
            }
        }
    }

    [[nodiscard]] ChannelHealth health(std::size_t channel) const noexcept {
        if (channel >= heard_.size() || 2 * heard_[channel] >= bins_) return ChannelHealth::working;
        return 2 * copied_[channel] > bins_ - heard_[channel] ? ChannelHealth::copy
                                                              : ChannelHealth::dead;
    }

private:
    std::uint64_t bins_ = 0;
    PerMicrophone<std::uint64_t> heard_{};
    PerMicrophone<std::uint64_t> copied_{};
};

}  // namespace blanch::detail
