#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <span>

#include "blanch/spectral/detail/periodogram_floor.hpp"
#include "blanch/spectral/framing.hpp"
#include "blanch/stream/detail/dither_finder.hpp"
#include "blanch/stream/detail/fade_floor.hpp"
#include "blanch/stream/detail/mute_floor.hpp"

namespace blanch::detail {

/// Keeps a filter that divides by the noise from dividing sound by what an estimator has learnt
/// from near-silence. It works beside any estimator, and leaves that as it is.
template <Sample T>
class BurstGuard {
public:
    BurstGuard(const Framing& framing, int delay_frames)
        : frames_(Matrix<T>::Zero(framing.bins(), delay_frames + 1)),
          power_(Spectrum<T>::Zero(framing.bins())),
          psd_(power_),
          fade_(framing.bins(), frames_in(bridge_s, framing)),
          mute_(framing.bins(), frames_in(bridge_s, framing), frames_in(1, framing)) {}

    /// The first channel's samples, in blocks of any length.
    void hear(std::span<const T> samples) noexcept { dither_.hear(samples); }

    /// Each frame from -1 on, as a `HopProcessor` stage observes them.
    void observe(const Spectrum<T>& periodogram) noexcept {
        copy_span(as_span(periodogram), &frames_(0, observed_++ % frames_.cols()));
    }

    /// The PSD to whiten by, given the estimate of each frame from 0 on.
    const Spectrum<T>& guarded(const Spectrum<T>& estimate) noexcept {
        std::copy_n(&frames_(0, ++guarded_ % frames_.cols()), power_.size(), power_.data());
        if (PeriodogramFloor<T>::of(as_span(power_)).is_silent()) return psd_;
        sound_age_ = (std::min)(sound_age_ + 1, settled_age);
        psd_ = estimate;
        const bool begins = dither_.ends_with(power_, estimate);
        if (begins) fade_.restart();
        fade_.raise(power_, psd_);
        if (mute_.raise(power_, psd_) || begins) sound_age_ = 0;
        return psd_;
    }

    /// Whether the last frame is at the end of a near-silence, whose filter must not linger.
    [[nodiscard]] bool sound_is_new() const noexcept { return sound_age_ < settled_age; }

    /// Whether the samples after the last frame may be far too loud for its PSD.
    [[nodiscard]] bool expects_sound() const noexcept {
        return dither_.is_in_dither() || mute_.is_waiting() || sound_is_new();
    }

    void reset() noexcept {
        observed_ = guarded_ = 0;
        psd_.setZero();
        sound_age_ = -1;
        dither_ = {};
        fade_.reset();
        mute_.reset();
    }

private:
    static constexpr double bridge_s = 5;  // The slowest estimator has climbed to a sound by then.
    static constexpr int settled_age = 3;  // The third frame that a sound touches lies within it.

    static std::int64_t frames_in(double seconds, const Framing& framing) noexcept {
        return (std::max)(std::lround(seconds / framing.hop_s()), 1L);
    }

    Matrix<T> frames_;  // Those that a late estimator has yet to answer
    Spectrum<T> power_;
    Spectrum<T> psd_;
    DitherFinder<T> dither_;
    FadeFloor<T> fade_;
    MuteFloor<T> mute_;
    std::int64_t observed_ = 0;
    std::int64_t guarded_ = 0;
    int sound_age_ = -1;  // In frames; the stream's first sound is new too
};

}  // namespace blanch::detail
