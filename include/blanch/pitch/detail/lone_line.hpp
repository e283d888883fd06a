#pragma once

#include <algorithm>
#include <cmath>
#include <optional>

#include "blanch/pitch/detail/scale_spectrum.hpp"

namespace blanch::detail {

/// Notices a sine, which gives the scorer little to go by. A low one is the only line of a
/// spectrum, at a constant level; its peak is wider than several pitches. A high one has few
/// harmonics to set against an engine's, and is the loudest line or an octave under it, with
/// nothing where a lower pitch would need one.
class LoneLine {
public:
    /// Takes the levels of a frame of 96 ms, one hop on from the last call's.
    void update(const ScaleSpectrum::Levels& levels) noexcept {
        const float level = levels.maxCoeff();
        const auto loudest =
            static_cast<int>(std::find(levels.begin(), levels.end() - 1, level) - levels.begin());
        const bool is_steady = std::abs(level - last_level_) < most_change;
        steady_frames_ = is_steady ? (std::min)(steady_frames_ + 1, least_frames) : 0;
        last_level_ = level;
        point_ = steady_frames_ == least_frames ? only_line_of(levels, loudest) : std::nullopt;
        if (!point_) point_ = high_line_of(levels, loudest);
    }

    void reset() noexcept { *this = {}; }

    [[nodiscard]] std::optional<int> point() const noexcept { return point_; }

private:
    // In binary orders of power
    static constexpr float most_change = 0.15F;
    static constexpr float least_margin = 6;
    /// Half the width of the window's main lobe
    static constexpr double reach_hz = 22;
    /// A higher line may be the one strong harmonic of a vowel.
    static constexpr double highest_hz = 90;
    static constexpr int least_frames = 3;

    static std::optional<int> only_line_of(const ScaleSpectrum::Levels& levels, int peak) noexcept {
        const float level = levels[peak];
        const double hz = pitch_scale::hz_at(peak);
        if (peak == 0 || hz > highest_hz) return std::nullopt;
        const double below = pitch_scale::point_of((std::max)(hz - reach_hz, 1.0)) - 1;
        const double above = pitch_scale::point_of(hz + reach_hz) + 1;
        for (int point = 0; point < ScaleSpectrum::points; ++point) {
            const bool is_apart = point < below || point > above;
            if (is_apart && levels[point] > level - least_margin) return std::nullopt;
        }
        return peak;
    }

    static std::optional<int> high_line_of(const ScaleSpectrum::Levels& levels,
                                           int loudest) noexcept {
        constexpr double lowest_hz = 600;
        constexpr float margin = 8;  // More than a formant lifts one harmonic over the others
        for (const int peak : {loudest - pitch_scale::steps_per_octave, loudest}) {
            if (peak >= pitch_scale::size || pitch_scale::hz_at(peak) < lowest_hz) continue;
            const int first = peak - pitch_scale::steps_to(4);
            const int last = peak - pitch_scale::steps_to(1.25);
            const float beneath = levels.segment(first, last - first + 1).maxCoeff();
            if (beneath < levels[peak] - margin) return peak;
        }
        return std::nullopt;
    }

    float last_level_ = 0;
    int steady_frames_ = 0;
    std::optional<int> point_;
};

}  // namespace blanch::detail
