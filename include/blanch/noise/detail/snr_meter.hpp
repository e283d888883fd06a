#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>

#include "blanch/core/types.hpp"

namespace blanch::detail {

/// A ratio of powers in dB, from -60 to 120 whatever they are.
inline double bounded_snr_db(double signal, double noise) noexcept {
    if (signal <= 1e-6 * noise) return -60;
    return signal >= 1e12 * noise ? 120 : 10 * std::log10(signal / noise);
}

/// The SNR of a whole stream from its frames' estimated powers, in constant memory.
///
/// A share of a loud signal leaks into any noise estimate, and at a high SNR that share outweighs
/// the noise. So the noise is averaged only over the frames whose signal is not far above it.
class SnrMeter {
public:
    void add(double signal, double noise) noexcept {
        const int octave = signal > 0 ? std::ilogb(signal) - lowest_octave : 0;
        by_level_[to_size(std::clamp(octave, 0, octaves - 1))].add({1, signal, noise});
    }

    /// Empty before the first frame.
    [[nodiscard]] std::optional<double> snr_db() const noexcept {
        Sums all;
        for (const Sums& level : by_level_) all.add(level);
        if (all.frames == 0) return std::nullopt;
        Sums quiet;
        double noise = 0;
        for (const Sums& level : by_level_) {
            if (level.frames == 0) continue;
            const bool needs_more = quiet.frames < least_share * all.frames;
            quiet.add(level);
            const double mean = quiet.noise / quiet.frames;
            if (needs_more || level.signal < loud_ratio * mean * level.frames) noise = mean;
        }
        return bounded_snr_db(all.signal / all.frames, noise);
    }

    void reset() noexcept { by_level_.fill({}); }

private:
    static constexpr int octaves = 256;
    static constexpr int lowest_octave = -160;
    static constexpr double loud_ratio = 10;
    static constexpr double least_share = 0.25;  // Of the frames, for a signal without pauses

    struct Sums {
        double frames = 0;
        double signal = 0;
        double noise = 0;

        void add(const Sums& other) noexcept {
            frames += other.frames;
            signal += other.signal;
            noise += other.noise;
        }
    };

    std::array<Sums, octaves> by_level_{};
};

}  // namespace blanch::detail
