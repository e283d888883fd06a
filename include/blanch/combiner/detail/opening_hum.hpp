#pragma once

#include <algorithm>
#include <cmath>
#include <complex>
#include <numbers>

#include "blanch/combiner/detail/subbands.hpp"

namespace blanch::detail::subbands {

/// Finds a hum or buzz that has been there since the stream began. The network would take it for a
/// held vowel, and a real voice for noise on top of that. But a vowel wavers, and is seldom in tune
/// with rectified mains.
class OpeningHum {
public:
    explicit OpeningHum(double bin_width_hz) noexcept : bin_width_hz_(bin_width_hz) {}

    /// Whether the sound is such a hum, by now.
    bool update(const Bins& power) noexcept {
        frames_ = (std::min)(frames_ + 1, frames_to_settle);
        const float rate = (std::max)(averaging, 1 / static_cast<float>(frames_));
        const float unrest = follow(power, rate);
        if (frames_ > 1) unrest_ += rate * ((std::min)(unrest, 1.0F) - unrest_);
        still_frames_ = unrest_ < still ? (std::min)(still_frames_ + 1, longest_still_vowel) : 0;
        if (frames_ < frames_to_settle) {
            quietest_ = level_;
            return false;
        }
        quietest_ = (std::min)(quietest_, level_);
        if (unrest_ > steady || level_ > most_rise * quietest_) return false;
        return still_frames_ == longest_still_vowel || repeats_at(100) || repeats_at(120);
    }

    void reset() noexcept { *this = OpeningHum(bin_width_hz_); }

private:
    static constexpr int first_bin = 2;  // Above any offset
    static constexpr int bins = 112;     // To 3.5 kHz, which every rate has
    static constexpr int frames_to_settle = 16;
    static constexpr float averaging = 0.15F;
    static constexpr float most_rise = 4;

    // Degrees of unrest. A vowel has 0.1 with vibrato, and 0.01 without.
    static constexpr float steady = 0.04F;
    static constexpr float still = 0.004F;
    static constexpr int longest_still_vowel = 48;  // Frames

    /// A Hann window leaves 0.52 of the correlation at 100 Hz, and 0.64 at 120.
    static constexpr double least_correlation = 0.38;
    static constexpr double most_mistuning = 0.006;

    /// Moves the mean. Returns the unrest: the frame's relative squared distance from it.
    float follow(const Bins& power, float rate) noexcept {
        return vectorised<float>([&, rate, this]<class P>() BLANCH_KERNEL {
            const float scale = 1 / level_;
            P distance = 0.0F;
            P size = 1e-6F;
            P total = 0.0F;
            for (int i = 0; i < bins; i += P::lanes) {
                const P old = mean_.load<P>(i);
                const P change = power.load<P>(first_bin + i) - old;
                const P step = smaller(change * scale, 1e6F);
                distance = multiply_add(step, step, distance);
                size = multiply_add(old * scale, old * scale, size);
                const P mean = multiply_add(change, rate, old);
                mean_.store(i, mean);
                total = total + mean;
            }
            level_ = sum(total);
            return sum(distance) / sum(size);
        });
    }

    /// The phase of the correlation over one period tells how far the harmonics are out of tune.
    [[nodiscard]] bool repeats_at(double frequency_hz) const noexcept {
        const double radians_per_bin = 2 * std::numbers::pi * bin_width_hz_ / frequency_hz;
        const std::complex<double> turn = std::polar(1.0, radians_per_bin);
        std::complex<double> phasor = std::polar(1.0, first_bin * radians_per_bin);
        std::complex<double> correlation = 0;
        double centre_bin = 0;
        for (int i = 0; i < bins; ++i, phasor *= turn) {
            const double share = mean_[to_size(i)] / level_;
            correlation += share * phasor;
            centre_bin += share * (first_bin + i);
        }
        return correlation.real() > least_correlation &&
               std::abs(std::arg(correlation)) < most_mistuning * radians_per_bin * centre_bin;
    }

    double bin_width_hz_;
    bands::Floats<bins> mean_{};
    float level_ = 1;  // The mean's sum
    float quietest_ = 0;
    float unrest_ = 0;
    int frames_ = 0;
    int still_frames_ = 0;
};

}  // namespace blanch::detail::subbands
