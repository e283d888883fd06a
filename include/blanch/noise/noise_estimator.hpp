#pragma once

#include <concepts>

#include "blanch/core/types.hpp"
#include "blanch/spectral/framing.hpp"

namespace blanch {

/// Periodograms in, noise PSDs out: all that the whitener, the enhancer and the evaluation ask of
/// an estimator. Both spectra have `framing().bins()` values on the same scale, and `noise_psd()`
/// is zero until there is an estimate. `update` must not throw or allocate.
template <class E>
concept NoiseEstimator = Sample<typename E::Scalar> &&
    requires(E estimator, const E& view, const Spectrum<typename E::Scalar>& periodogram) {
    { view.framing() } -> std::convertible_to<Framing>;
    { view.noise_psd() } -> std::same_as<const Spectrum<typename E::Scalar>&>;
    estimator.update(periodogram);
    estimator.reset();
};

/// An estimator may offer `quick_psd()`: the noise in the newest frame alone, without smoothing
/// over time. It fits that frame's filter better than the steady `noise_psd()` does.
template <NoiseEstimator E>
const Spectrum<typename E::Scalar>& quick_psd_of(const E& estimator) noexcept {
    if constexpr (requires { estimator.quick_psd(); }) {
        return estimator.quick_psd();
    } else {
        return estimator.noise_psd();
    }
}

/// An estimator that answers late: after `update` with frame `t`, its PSDs are those of frame
/// `t - delay_frames()`. When the input has ended, each `drain()` moves them on by one frame.
template <class E>
concept LateNoiseEstimator = NoiseEstimator<E> && requires(E estimator, const E& view) {
    { view.delay_frames() } -> std::convertible_to<int>;
    estimator.drain();
};

template <NoiseEstimator E>
int delay_frames_of(const E& estimator) noexcept {
    if constexpr (LateNoiseEstimator<E>) {
        return estimator.delay_frames();
    } else {
        return 0;
    }
}

/// Stands in for `update` after the last frame. An estimator without delay keeps its estimate.
template <NoiseEstimator E>
void drain_one_frame(E& estimator) noexcept {
    if constexpr (LateNoiseEstimator<E>) estimator.drain();
}

}  // namespace blanch
