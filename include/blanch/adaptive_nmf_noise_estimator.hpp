#pragma once

#include <algorithm>
#include <cmath>
#include <memory>
#include <span>

#include "blanch/combiner/adaptive_separator.hpp"
#include "blanch/noise/adaptive_nmf_config.hpp"
#include "blanch/noise/combined_estimator.hpp"
#include "blanch/noise/detail/either_estimator.hpp"
#include "blanch/noise_stream.hpp"

namespace blanch {
namespace detail {

template <Sample T>
using AdaptiveNmfMethod =
    EitherEstimator<CombinedEstimator<T, AdaptiveSeparator>, BlockNmfEstimator<T>>;

}  // namespace detail

/// A noise PSD for every frame, from a noise basis that adapts to the recording.
///
/// The standard preset answers each frame at once: `AdaptiveSeparator` splits its magnitudes
/// between a speech and a noise basis, the learned combiner makes the estimate, and the noise basis
/// moves a step towards it. The paper preset, `BlockNmfEstimator`, adapts once on a pause and
/// answers a block late.
///
/// It takes samples through `NoiseStream`'s `process`, and periodograms as a `NoiseEstimator`.
///
/// K. M. Jeon, H. K. Kim, "Adaptive noise estimation based on non-negative matrix factorization".
template <Sample T>
class AdaptiveNmfNoiseEstimator : public NoiseStream<detail::AdaptiveNmfMethod<T>> {
public:
    explicit AdaptiveNmfNoiseEstimator(const AdaptiveNmfConfig& config)
        : Stream(choose(detail::validated(config))), config_(config) {}

    /// True if the configured pause helps only when `adapt_to` gets it ahead of the stream.
    [[nodiscard]] bool needs_pause_ahead() const noexcept {
        const auto* paper = this->estimator().paper();
        return paper != nullptr ? paper->needs_pause_ahead() : config_.adapt && config_.pause;
    }

    /// Starts a new stream from a basis adapted to these samples of noise; `reset` keeps it.
    /// Returns `is_adapted()`. This call allocates.
    bool adapt_to(std::span<const T> pause) {
        this->reset();
        if (auto* paper = this->estimator().paper()) return paper->adapt_to(pause);
        this->process(pause, [](const NoiseFrame<T>& /*frame*/) {});
        adapted_ahead_ = is_adapted();
        config_.model = adapted_model();
        static_cast<Stream&>(*this) = Stream(choose(config_));
        return adapted_ahead_;
    }

    /// False until the basis has learnt from a frame that is not silent.
    [[nodiscard]] bool is_adapted() const noexcept {
        if (const auto* paper = this->estimator().paper()) return paper->is_adapted();
        return adapted_ahead_ || this->estimator().standard()->separator().is_adapted();
    }

    /// The model with the noise basis as it now stands, to save and start from next time.
    [[nodiscard]] std::shared_ptr<const Model> adapted_model() const {
        auto model = std::make_shared<Model>(*detail::or_builtin(config_.model));
        const auto* paper = this->estimator().paper();
        model->noise_basis = paper != nullptr
                                 ? paper->noise_basis()
                                 : this->estimator().standard()->separator().adapted_basis();
        return model;
    }

private:
    using Method = detail::AdaptiveNmfMethod<T>;
    using Stream = NoiseStream<Method>;

    static Method choose(const AdaptiveNmfConfig& config) {
        if (config.preset == Preset::paper) return Method(BlockNmfEstimator<T>(config.block()));
        const double rate_hz = config.sample_rate_hz;
        const std::shared_ptr<const Model> model = detail::or_builtin(config.model);
        return Method(CombinedEstimator<T, AdaptiveSeparator>(
            rate_hz, {*model, Framing::for_rate(rate_hz), config.adapt}, model));
    }

    AdaptiveNmfConfig config_;
    bool adapted_ahead_ = false;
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
        if (estimator.needs_pause_ahead()) {
            estimator.adapt_to(signal.first(sample_at(config.pause->end_s)).subspan(start));
        }
    }
    return estimator.run(signal);
}

}  // namespace blanch
