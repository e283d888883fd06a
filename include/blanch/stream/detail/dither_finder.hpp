#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numeric>
#include <span>

#include "blanch/core/detail/float_bits.hpp"
#include "blanch/stream/detail/count_bins.hpp"

namespace blanch::detail {

/// Finds the end of the near-silence that a stream may open with.
///
/// Free of level, dither and then a room are much like white noise and then an event. So only a
/// stream's first sound is in question, if it is broad and the noise before it had no rumble. That
/// noise must lie far below the sound, or hold only the lowest steps of a quantiser.
template <Sample T>
class DitherFinder {
public:
    /// The stream's samples, in blocks of any length.
    void hear(std::span<const T> samples) noexcept {
        for (const T sample : samples) {
            if (!is_coarse_ || steps_heard_ == steps_to_judge) return;
            if (!is_finite(sample) || sample == 0) continue;
            least_ = steps_heard_ == 0 ? std::abs(sample) : (std::min)(least_, std::abs(sample));
            peak_ = (std::max)(peak_, std::abs(sample));
            is_coarse_ = peak_ <= most_steps * least_;
            ++steps_heard_;
        }
    }

    /// Takes each frame that is not silent, with its estimate. True once at most.
    bool ends_with(const Spectrum<T>& power, const Spectrum<T>& psd) noexcept {
        if (is_decided_) return false;
        const T level = power.mean();
        // After digital silence, the first frames may hold only a sliver.
        const bool is_first = ++frames_ <= 3;
        if (is_first || level < sound_rise * quiet_level_) {
            quiet_level_ = is_first ? level : quiet_level_ + T(0.1) * (level - quiet_level_);
            is_white_ = std::reduce(psd.data(), psd.data() + psd.size() / 4) < T(0.6) * psd.sum();
            is_decided_ = sound_frames_ > 0;
            return false;
        }
        const auto has_risen = [&](Index k) { return power[k] > sound_rise * quiet_level_; };
        const bool ends = is_white_ && (is_quantised() || level > far_rise * quiet_level_) &&
                          count_bins(power.size(), has_risen) > power.size() / 8;
        is_decided_ = ends || ++sound_frames_ == longest_onset_frames;
        return ends;
    }

    /// Whether the stream is known to have held nothing but dither so far.
    [[nodiscard]] bool is_in_dither() const noexcept {
        return !is_decided_ && is_white_ && is_quantised() && sound_frames_ == 0;
    }

private:
    static constexpr T most_steps = 4;
    static constexpr int steps_to_judge = 64;
    static constexpr T sound_rise = 5;     // 7 dB
    static constexpr T far_rise = 30'000;  // 45 dB
    static constexpr int longest_onset_frames = 128;

    [[nodiscard]] bool is_quantised() const noexcept {
        return is_coarse_ && steps_heard_ == steps_to_judge;
    }

    std::int64_t frames_ = 0;
    int sound_frames_ = 0;
    int steps_heard_ = 0;
    T least_ = 0;
    T peak_ = 0;
    T quiet_level_ = 0;
    bool is_coarse_ = true;
    bool is_white_ = false;
    bool is_decided_ = false;
};

}  // namespace blanch::detail
