#pragma once

#include <cmath>
#include <cstddef>

#include "blanch/spatial/detail/bin_tiles.hpp"

namespace blanch::detail {

/// Learns each microphone's gain against the others', from the signal: a distant source reaches all
/// with one power. Whitening would magnify a mismatch that the steering vectors did not have too.
template <Sample T>
class GainBalance {
public:
    /// Takes weighted sums over some cells: of a microphone's power over the mean of all, and of
    /// one.
    void add(std::size_t microphone, T shares, T weights) noexcept {
        shares_[microphone] += shares;
        weights_[microphone] += weights;
    }

    /// Call it once for each block.
    void forget() noexcept {
        constexpr T keep = T(0.98);
        for (T& share : shares_) share *= keep;
        for (T& weight : weights_) weight *= keep;
    }

    /// In amplitude.
    [[nodiscard]] T gain(std::size_t microphone) const noexcept {
        constexpr T presumption = 10;
        return std::sqrt((shares_[microphone] + presumption) /
                         (weights_[microphone] + presumption));
    }

private:
    PerMicrophone<T> shares_{};
    PerMicrophone<T> weights_{};
};

}  // namespace blanch::detail
