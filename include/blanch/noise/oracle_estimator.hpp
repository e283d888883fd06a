#pragma once

#include <memory>
#include <span>

#include "blanch/noise/noise_estimator.hpp"
#include "blanch/spectral/stft.hpp"

namespace blanch {

/// The reference for evaluation, which is told the noise. After the update for frame `t` it gives
/// the true PSD: the noise's own periodogram, smoothed from frame 0 by x = 0.8 x + 0.2 periodogram.
/// Past the last whole frame of the noise, the estimate stays as it is.
template <Sample T>
class OracleEstimator {
public:
    using Scalar = T;

    /// `noise` is the noise alone, aligned with the mixture that will be analysed.
    OracleEstimator(const Framing& framing, std::span<const T> noise)
        : framing_(framing),
          periodograms_(std::make_shared<const Matrix<T>>(spectrogram(noise, framing))),
          psd_(Spectrum<T>::Zero(framing.bins())) {}

    void update(const Spectrum<T>& /*mixture*/) noexcept {
        if (ended()) return;
        follow(psd_, periodograms_->col(frame_).array(), frame_);
        ++frame_;
    }

    /// One step of that smoothing, for a noise that is too long to hold.
    static void follow(Spectrum<T>& psd, const Eigen::Ref<const Spectrum<T>>& periodogram,
                       Index frame) noexcept {
        psd += (frame == 0 ? T(1) : T(0.2)) * (periodogram - psd);
    }

    void reset() noexcept {
        frame_ = 0;
        psd_.setZero();
    }

    /// Whether the noise has no frame for another update.
    [[nodiscard]] bool ended() const noexcept { return frame_ == periodograms_->cols(); }

    [[nodiscard]] const Spectrum<T>& noise_psd() const noexcept { return psd_; }
    [[nodiscard]] Framing framing() const noexcept { return framing_; }

private:
    Framing framing_;
    std::shared_ptr<const Matrix<T>> periodograms_;
    Spectrum<T> psd_;
    Index frame_ = 0;
};

}  // namespace blanch
