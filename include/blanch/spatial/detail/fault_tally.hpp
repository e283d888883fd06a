#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "blanch/spatial/detail/azimuth_scan.hpp"
#include "blanch/spatial/detail/whitened_block.hpp"
#include "blanch/spatial/direction_frame.hpp"

namespace blanch::detail {

/// Counts in how many bins each channel was left out, or taken for a copy.
template <Sample T>
class FaultTally {
public:
    void add(const WhitenedBlock<T>& block, const Placement& placement) noexcept {
        for (const auto& bin : block.bins()) {
            for (const std::uint8_t m : std::span(bin.live).first(to_size(bin.live_count))) {
                ++(placement[m] == m ? heard_ : copied_)[m];
            }
        }
        bins_ += block.bins().size();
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
