#pragma once

#include <concepts>
#include <memory>
#include <optional>
#include <span>

#include "blanch/core/types.hpp"
#include "blanch/spectral/framing.hpp"

namespace blanch {

struct Model;

/// All that an estimator says about its newest frame. It refers to the estimator's own arrays.
template <Sample T>
struct NoiseEstimate {
    /// The noise PSD, smoothed over time: the estimator's `noise_psd()`.
    const Spectrum<T>& steady;
    /// The noise in this frame alone.
    const Spectrum<T>& quick;

    // An estimator that knows no better than a rule on the periodogram and the PSD leaves these
    // out.

    /// The probability that the signal in each bin is stronger than the noise PSD.
    const Spectrum<T>* presence = nullptr;
    /// The amplitude gain, from 0 to 1, that best recovers the signal in each bin.
    const Spectrum<T>* gain = nullptr;
    /// The probability that the frame holds the signal.
    std::optional<T> activity = std::nullopt;
    /// What these take for the signal, if the estimator has that choice.
    std::optional<Signal> signal = std::nullopt;
};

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

/// An estimator may give all its outputs as `estimate()`, or else add `quick_psd()` alone. The
/// steady PSD stands in for a quick one.
template <NoiseEstimator E>
NoiseEstimate<typename E::Scalar> estimate_of(const E& estimator) noexcept {
    using Estimate = NoiseEstimate<typename E::Scalar>;
    if constexpr (requires {
                      { estimator.estimate() } -> std::same_as<Estimate>;
                  }) {
        return estimator.estimate();
    } else if constexpr (requires { estimator.quick_psd(); }) {
        return {.steady = estimator.noise_psd(), .quick = estimator.quick_psd()};
    } else {
        return {.steady = estimator.noise_psd(), .quick = estimator.noise_psd()};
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

/// An estimator that learns from samples of noise alone. `AdaptiveNmfNoiseEstimator` has the
/// contracts of these members.
template <class E>
concept AdaptingNoiseEstimator = NoiseEstimator<E> &&
    requires(E estimator, const E& view, std::span<const typename E::Scalar> pause) {
    { estimator.adapt_to(pause) } -> std::same_as<bool>;
    { view.is_adapted() } -> std::same_as<bool>;
    { view.needs_pause_ahead() } -> std::same_as<bool>;
    { view.adapted_model() } -> std::same_as<std::shared_ptr<const Model>>;
};

}  // namespace blanch
