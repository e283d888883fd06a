#pragma once

#include <algorithm>
#include <cmath>
#include <memory>
#include <span>

#include "blanch/noise/adaptive_nmf_estimator.hpp"
#include "blanch/noise/noise_sample.hpp"
#include "blanch/noise_stream.hpp"

namespace blanch {

/// A noise PSD for every frame, from a noise basis that adapts to the recording. For each frame:
///
/// 1. `Stft` gives the periodogram.
/// 2. `AdaptiveSeparator` splits its magnitudes between a speech and a noise basis.
/// 3. The learned combiner makes the estimate from that split.
/// 4. The noise basis moves a step towards the estimate.
///
/// In the paper preset `BlockNmfEstimator` takes the place of steps 2 to 4: it adapts once, on a
/// pause, and answers a block late.
///
/// It takes samples through `NoiseStream`'s `process`, and periodograms as a `NoiseEstimator`.
///
/// K. M. Jeon, H. K. Kim, "Adaptive noise estimation based on non-negative matrix factorization".
template <Sample T>
class AdaptiveNmfNoiseEstimator : public NoiseStream<AnyEstimator<T>> {
public:
    explicit AdaptiveNmfNoiseEstimator(const AdaptiveNmfConfig& config)
        : NoiseStream<AnyEstimator<T>>(adaptive_nmf_estimator<T>(config)) {}

    /// True if the configured pause helps only when `adapt_to` gets it ahead of the stream.
    [[nodiscard]] bool needs_pause_ahead() const noexcept {
        return this->estimator().needs_pause_ahead();
    }

    /// Starts a new stream that knows the noise in these samples; `reset` keeps it. False if
    /// nothing was learnt: `noise_sample_problem` names the cause. This call allocates.
    bool adapt_to(std::span<const T> pause) {
        this->reset();
        return this->estimator().adapt_to(pause);
    }

    /// Says so if the stream so far shows that the sample is not its noise.
    [[nodiscard]] Problem sample_mismatch() const { return this->estimator().sample_mismatch(); }

    /// False until the basis has learnt from a frame that is not silent.
    [[nodiscard]] bool is_adapted() const noexcept { return this->estimator().is_adapted(); }

    /// The model with all that has been learnt, to save and start from next time.
    [[nodiscard]] std::shared_ptr<const Model> adapted_model() const {
        return this->estimator().adapted_model();
    }
};

/// Estimates the noise in a whole signal. The pause may lie anywhere in it.
template <Sample T>
NoiseSpectrogram<T> estimate_noise(std::span<const T> signal, const AdaptiveNmfConfig& config) {
    AdaptiveNmfNoiseEstimator<T> estimator(config);
    if (config.pause && config.adapt) {
        const auto sample_at = [&](double time_s) {
            return (std::min)(signal.size(), static_cast<std::size_t>(
                                                 std::llround(time_s * config.sample_rate_hz)));
        };
        const std::size_t start = sample_at(config.pause->start_s);
        if (start == signal.size()) {
            fail("the pause starts at " + detail::to_text(config.pause->start_s) +
                 " s, after the end of the signal");
        }
        const auto pause = signal.first(sample_at(config.pause->end_s)).subspan(start);
        detail::Checks().also(noise_sample_problem(pause, config.sample_rate_hz)).enforce();
        if (estimator.needs_pause_ahead()) estimator.adapt_to(pause);
    }
    return estimator.run(signal);
}

}  // namespace blanch
