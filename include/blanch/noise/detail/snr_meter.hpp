#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>
#include <span>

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
/// A stream takes either `add` or `add_speech`.
class SnrMeter {
public:
    void add(double signal, double noise) noexcept {
        whole_.add({1, signal, noise});
        at_level(signal).add({1, signal, noise});
    }

    /// `kept` and `removed` are the parts into which a gain for speech splits the frame.
    /// `background` is a noise estimate with less leak, and `trust` its weight, above zero.
    void add_speech(double kept, double removed, double background, double trust) noexcept {
        is_speech_ = true;
        whole_.add({1, kept, removed});
        at_level(kept + removed).add({trust, trust * kept, trust * background});
    }

    /// Empty before the first frame.
    [[nodiscard]] std::optional<double> snr_db() const noexcept {
        if (whole_.frames == 0) return std::nullopt;
        const double signal = whole_.signal / whole_.frames;
        if (!is_speech_) return bounded_snr_db(signal, mean_noise(quiet_levels(loud_ratio), 0));

        // Far below the talker, the gain lets noise through, since it does no harm there.
        const std::span<const Sums> quiet = quiet_levels(loud_speech_ratio);
        const double faint = (std::min)(faint_share * signal, loud_ratio * mean_noise(quiet, 0));
        // Up to 5 dB the leak does not matter, and the gain's own split misses the least.
        const double split_db = bounded_snr_db(whole_.signal, whole_.noise);
        return std::lerp(split_db, bounded_snr_db(signal, mean_noise(quiet, faint)),
                         std::clamp((split_db - 5) / 10, 0.0, 1.0));
    }

    void reset() noexcept {
        by_level_.fill({});
        whole_ = {};
        is_speech_ = false;
    }

private:
    static constexpr int octaves = 256;
    static constexpr int lowest_octave = -160;
    static constexpr double loud_ratio = 10;
    static constexpr double loud_speech_ratio = 100;
    static constexpr double faint_share = 0.002;  // -27 dB
    static constexpr double least_share = 0.25;   // Of the frames, for a signal without pauses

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

    Sums& at_level(double power) noexcept {
        const int octave = power > 0 ? std::ilogb(power) - lowest_octave : 0;
        return by_level_[to_size(std::clamp(octave, 0, octaves - 1))];
    }

    /// Up to the last level whose signal is less than `ratio` times the mean noise so far.
    [[nodiscard]] std::span<const Sums> quiet_levels(double ratio) const noexcept {
        Sums all;
        for (const Sums& level : by_level_) all.add(level);
        Sums quiet;
        std::size_t count = 0;
        for (std::size_t i = 0; i < by_level_.size(); ++i) {
            const Sums& level = by_level_[i];
            if (level.frames == 0) continue;
            const bool needs_more = quiet.frames < least_share * all.frames;
            quiet.add(level);
            const double mean = quiet.noise / quiet.frames;
            if (needs_more || level.signal < ratio * mean * level.frames) count = i + 1;
        }
        return std::span(by_level_).first(count);
    }

    /// A signal below about the power `faint` counts as noise too.
    static double mean_noise(std::span<const Sums> levels, double faint) noexcept {
        Sums sums;
        for (const Sums& level : levels) {
            sums.add(level);
            if (faint == 0 || level.frames == 0) continue;
            const double excess = level.signal / level.frames / faint;
            sums.noise += level.signal / (1 + excess * excess);
        }
        return sums.noise / sums.frames;
    }

    std::array<Sums, octaves> by_level_{};
    Sums whole_;
    bool is_speech_ = false;
};

}  // namespace blanch::detail
