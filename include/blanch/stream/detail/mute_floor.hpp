#pragma once

#include <algorithm>
#include <cstdint>

#include "blanch/stream/detail/count_bins.hpp"

namespace blanch::detail {

/// A floor under the noise PSD during and after near-silence: the noise from before it.
///
/// The floor holds for the first seconds of near-silence, which costs an event none of its SNR.
/// After that the room may really be quiet, so the floor only returns with a sound like the old
/// noise, and is forgotten once a few such sounds have proved to be events.
template <Sample T>
class MuteFloor {
public:
    MuteFloor(Index bins, std::int64_t bridge_frames, std::int64_t frames_per_s)
        : bridge_frames_(bridge_frames),
          second_(frames_per_s),
          remembered_(Spectrum<T>::Zero(bins)),
          span_mean_(remembered_) {}

    /// Takes a frame that is not silent, and raises the estimate in `psd`. True if the sound has
    /// just returned.
    bool raise(const Spectrum<T>& power, Spectrum<T>& psd) noexcept {
        const T level = power.mean();
        const bool was_waiting = is_waiting();
        const bool is_quiet =
            level < depth * usual_level_ || (was_waiting && !resembles_remembered(power, psd));
        if (is_quiet) {
            hear_quiet();
        } else {
            ++sound_frames_;
            if (sound_frames_ > bridge_frames_) quiet_frames_ = events_ = 0;
        }
        learn(level, psd);
        if (quiet_frames_ > 0 && !is_waiting()) {
            for (Index k = 0; k < psd.size(); ++k) psd[k] = (std::max)(psd[k], remembered_[k]);
        }
        return was_waiting && !is_quiet;
    }

    /// Whether the floor has let go of a near-silence that may still end at any sample.
    [[nodiscard]] bool is_waiting() const noexcept {
        return quiet_frames_ > hold_s * second_ && sound_frames_ == 0;
    }

    void reset() noexcept {
        usual_level_ = 0;
        span_frames_ = quiet_frames_ = sound_frames_ = events_ = 0;
    }

private:
    static constexpr T depth = T(0.003);     // 25 dB
    static constexpr T forgetting = T(0.7);  // 1.5 dB each second
    static constexpr std::int64_t hold_s = 5;
    static constexpr std::int64_t most_events = 3;

    /// Whether most of the bins that fell far have come most of the way back.
    [[nodiscard]] bool resembles_remembered(const Spectrum<T>& power,
                                            const Spectrum<T>& psd) const noexcept {
        const auto fell = [&](Index k) { return remembered_[k] > 100 * psd[k]; };
        const auto is_back = [&](Index k) {
            return fell(k) && power[k] > T(0.01) * remembered_[k];
        };
        return 2 * count_bins(psd.size(), is_back) >= count_bins(psd.size(), fell);
    }

    void hear_quiet() noexcept {
        if (sound_frames_ > 0 && quiet_frames_ > hold_s * second_) ++events_;
        ++quiet_frames_;
        sound_frames_ = 0;
        if (events_ == most_events) reset();
    }

    // A level counts as usual only if both the frames and the estimate kept it for a second.
    void learn(T level, const Spectrum<T>& psd) noexcept {
        level = (std::min)(level, psd.mean());
        span_level_ = span_frames_ == 0 ? level : (std::min)(span_level_, level);
        if (span_frames_ == 0) span_mean_.setZero();
        for (Index k = 0; k < psd.size(); ++k) span_mean_[k] += psd[k] / static_cast<T>(second_);
        if (++span_frames_ < second_) return;
        span_frames_ = 0;
        if (quiet_frames_ > 0) return;
        usual_level_ *= forgetting;
        if (span_level_ < usual_level_) return;
        usual_level_ = span_level_;
        remembered_ = span_mean_;
    }

    std::int64_t bridge_frames_;
    std::int64_t second_;  // In frames
    Spectrum<T> remembered_;
    Spectrum<T> span_mean_;
    T usual_level_ = 0;
    T span_level_ = 0;
    std::int64_t span_frames_ = 0;
    std::int64_t quiet_frames_ = 0;  // In all, since the estimator was last in step with the sound
    std::int64_t sound_frames_ = 0;  // Since the last quiet one
    std::int64_t events_ = 0;
};

}  // namespace blanch::detail
