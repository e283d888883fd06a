#pragma once

// The DFT at any frequency by a recursion (Goertzel, American Mathematical Monthly 65(1), 1958).

#include <array>
#include <cstddef>
#include <span>

#include "blanch/simd/dispatch.hpp"

namespace blanch::detail {

/// The last two states of a recursion in each lane of some packs.
template <class P>
struct Goertzel {
    /// As many as the registers hold hide one another's latency.
    static constexpr std::size_t packs = register_count<P> == 16 ? 5 : 8;

    std::array<P, packs> newer;
    std::array<P, packs> older;

    /// `cosines(i)` gives those of the angles that pack `i` turns by in a sample.
    template <Sample T, class Cosines>
    BLANCH_INLINE Goertzel(std::span<const T> frame, const Cosines& cosines) noexcept {
        using Real = typename P::Scalar;
        const std::size_t unpaired = frame.size() % 2;
        std::array<P, packs> feedback;
        BLANCH_UNROLL
        for (std::size_t i = 0; i < packs; ++i) {
            feedback[i] = Real(2) * cosines(i);
            newer[i] = unpaired > 0 ? static_cast<Real>(frame[0]) : 0;
            older[i] = Real(0);
        }
        const auto advance = [&](T sample, const auto& last, auto& next) BLANCH_KERNEL {
            BLANCH_UNROLL
            for (std::size_t i = 0; i < packs; ++i) {
                next[i] = multiply_add(feedback[i], last[i], static_cast<Real>(sample) - next[i]);
            }
        };
        // In two steps the states swap their parts twice, so none is copied.
        for (std::size_t n = unpaired; n < frame.size(); n += 2) {
            advance(frame[n], newer, older);
            advance(frame[n + 1], older, newer);
        }
    }
};

}  // namespace blanch::detail
