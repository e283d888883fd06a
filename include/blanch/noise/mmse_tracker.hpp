#pragma once

#include <algorithm>
#include <cmath>

#include "blanch/noise/detail/speech_presence.hpp"
#include "blanch/noise/noise_estimator.hpp"
#include "blanch/noise/periodogram_guard.hpp"

namespace blanch {

/// The MMSE noise tracker with speech presence probability.
///
/// T. Gerkmann, R. C. Hendriks, "Unbiased MMSE-based noise power estimation with low complexity
/// and low tracking delay", IEEE TASLP 20(4), 2012.
template <Sample T>
class MmseTracker {
public:
    using Scalar = T;

    /// As published, the tracker takes the peaks of noise for speech and reads 1.2 dB low.
    static constexpr T bias_correction = T(1.32);

    explicit MmseTracker(const Framing& framing)
        : framing_(detail::validated(framing)),
          guard_(framing.bins()),
          noise_decay_(static_cast<T>(framing.decay(0.0717))),
          presence_decay_(static_cast<T>(framing.decay(0.152))),
          opening_frames_(framing.bins(), std::lround(1 + 0.064 / framing.hop_s())),
          noise_(framing.bins()),
          mean_presence_(framing.bins()) {
        reset();
    }

    void update(const Spectrum<T>& periodogram) noexcept {
        if (guard_.admit(periodogram)) update_admitted(guard_.floored());
    }

    /// `update` for a caller whose own `PeriodogramGuard` has admitted and floored the frame.
    void update_admitted(const Spectrum<T>& floored) noexcept {
        if (opened_ == opening_frames_.cols()) {
            track(floored.data());
        } else {
            open(floored.data());
        }
    }

    [[nodiscard]] const Spectrum<T>& noise_psd() const noexcept { return noise_; }
    [[nodiscard]] const Framing& framing() const noexcept { return framing_; }

    /// Writes the estimate, with its bias corrected, to the bins of `psd` from `first_bin` up:
    /// those that a trained model does not cover.
    void write_unbiased(Index first_bin, Spectrum<T>& psd) const noexcept {
        const T* noise = noise_.data() + first_bin;
        T* out = psd.data() + first_bin;
        detail::for_each_pack<T>(noise_.size() - first_bin, [=]<class P>(Index k) BLANCH_KERNEL {
            (P::load(noise + k) * bias_correction).store(out + k);
        });
    }

    /// Starts afresh from a known PSD, positive in every bin, rather than from the first frames.
    void start_from(const Spectrum<T>& psd) noexcept {
        reset();
        std::copy_n(psd.data(), noise_.size(), noise_.data());
        opened_ = opening_frames_.cols();
    }

    void reset() noexcept {
        opened_ = 0;
        noise_.setZero();
        mean_presence_.setConstant(T(0.5));
    }

private:
    // The published start is half the mean of the first 64 ms, which looks ahead. Reporting the
    // mean so far and then replaying those frames is causal, and exact from their last on.
    void open(const T* periodogram) noexcept {
        std::copy_n(periodogram, noise_.size(), &opening_frames_(0, opened_++));
        for (Index k = 0; k < noise_.size(); ++k) {
            noise_[k] += (periodogram[k] / 2 - noise_[k]) / static_cast<T>(opened_);
        }
        if (opened_ < opening_frames_.cols()) return;
        for (Index frame = 0; frame < opened_; ++frame) track(&opening_frames_(0, frame));
    }

    void track(const T* periodogram) noexcept {
        constexpr T stagnation = T(0.99);
        T* noise = noise_.data();
        T* mean_presence = mean_presence_.data();
        const T noise_decay = noise_decay_;
        const T presence_decay = presence_decay_;
        detail::for_each_pack<T>(noise_.size(), [=]<class P>(Index k) BLANCH_KERNEL {
            const P power = P::load(periodogram + k);
            const P previous = P::load(noise + k);
            P presence = detail::speech_presence(power / previous);

            const P mean = presence + presence_decay * (P::load(mean_presence + k) - presence);
            mean.store(mean_presence + k);
            // Without this the estimate would freeze after the noise rises.
            presence = select_less(stagnation, mean, smaller(presence, stagnation), presence);

            const P expected = presence * previous + (T(1) - presence) * power;
            (noise_decay * previous + (1 - noise_decay) * expected).store(noise + k);
        });
    }

    Framing framing_;
    PeriodogramGuard<T> guard_;
    T noise_decay_;
    T presence_decay_;
    Matrix<T> opening_frames_;
    Index opened_ = 0;
    Spectrum<T> noise_;
    Spectrum<T> mean_presence_;
};

}  // namespace blanch
