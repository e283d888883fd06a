#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>

#include "blanch/pitch/detail/pitch_scale.hpp"
#include "blanch/simd/dispatch.hpp"

namespace blanch::detail {

/// The pitches and the loudness of the last second of voiced frames, however long ago. They tell a
/// voice from its own octaves, and from the voices and buzz beneath it.
class VoiceMemory {
public:
    struct Energies {
        double whitened = 0;
        double plain = 0;
    };

    VoiceMemory() noexcept {
        double steps = -pitch_scale::size;
        for (float& value : bump_) {
            value = static_cast<float>(std::exp(-0.5 * std::pow(steps++ / spread_steps, 2)));
        }
    }

    /// Remembers a frame that had this pitch with this probability.
    void learn(int point, double probability, const Energies& energies) noexcept {
        if (probability < least_probability) return;
        const double weight = probability * probability;
        frames_ = (std::min)(frames_ + weight, memory_frames);
        energies_.whitened += weight / frames_ * (energies.whitened - energies_.whitened);
        energies_.plain += weight / frames_ * (energies.plain - energies_.plain);
        pitch_scale::for_each_pack(
            [rate = static_cast<float>(weight / (std::max)(frames_, memory_frames / 10)),
             bump = &bump_[to_size(pitch_scale::size - point)],
             familiarity = familiarity_.data()]<class P>(Index i) BLANCH_KERNEL {
                const P old = P::load(familiarity + i);
                multiply_add(P::load(bump + i) - old, rate, old).store(familiarity + i);
            });
    }

    void reset() noexcept {
        familiarity_ = {};
        energies_ = {};
        frames_ = 0;
    }

    /// From 0 to 1: how near each pitch is to those heard.
    [[nodiscard]] const pitch_scale::Row& familiarity() const noexcept { return familiarity_; }
    /// Zero until a voice is heard.
    [[nodiscard]] const Energies& energies() const noexcept { return energies_; }
    /// From 0 to 1.
    [[nodiscard]] double fullness() const noexcept { return frames_ / memory_frames; }

private:
    static constexpr double memory_frames = 100;
    static constexpr double spread_steps = 4;
    /// A long pause must not wear the memory away.
    static constexpr double least_probability = 0.3;

    std::array<float, 2 * std::size_t{pitch_scale::size}> bump_{};  // A bell, centred
    pitch_scale::Row familiarity_{};
    Energies energies_;
    double frames_ = 0;
};

}  // namespace blanch::detail
