#pragma once

#include <optional>
#include <span>
#include <vector>

#include "blanch/noise/par_nmf_estimator.hpp"
#include "blanch/whitener.hpp"

namespace blanch {

/// The fields of `ParNmfConfig` and of `WhitenerConfig`.
struct ParNmfPrewhitenerConfig {
    double sample_rate_hz = 0;
    Preset preset = Preset::standard;
    SharedModel model{};
    std::optional<int> order = std::nullopt;
    std::optional<double> floor_db = std::nullopt;
    int channels = 1;
    bool zero_latency = false;
    bool unit_noise = false;
    /// What to keep. Unless set, what the model was made for, or else anything.
    std::optional<Signal> signal = std::nullopt;

    [[nodiscard]] ParNmfConfig estimator() const {
        const CombinerChoice choice{preset, signal, Signal::anything};
        return {.sample_rate_hz = sample_rate_hz,
                .preset = preset,
                .model = model,
                .signal = choice.settled_signal(model.get())};
    }

    [[nodiscard]] WhitenerConfig whitener() const noexcept {
        return {.preset = preset,
                .order = order,
                .floor_db = floor_db,
                .channels = channels,
                .zero_latency = zero_latency,
                .unit_noise = unit_noise};
    }

    [[nodiscard]] Problem problem() const {
        if (Problem problem = estimator().problem()) return problem;
        return whitener().problem(Framing::for_rate(sample_rate_hz));
    }
};

/// Makes the noise in a signal white. For each frame:
///
/// 1. `Stft` gives the periodogram.
/// 2. `ParNmfEstimator` explains it as a mix of speech and noise envelopes, and from that split
///    estimates the noise PSD: by the learned combiner for the `signal` to keep, or in the paper
///    preset by eq. (4).
/// 3. `ArFitter` fits an autoregressive model to that PSD.
/// 4. `WhiteningFilter` applies the model's A(z).
///
/// Its life cycle is that of every processor: process, flush, reset, latency.
///
/// A. E. Jaramillo, J. K. Nielsen, M. G. Christensen, "Adaptive pre-whitening based on parametric
/// NMF".
template <Sample T>
class ParNmfPrewhitener : public Whitener<ParNmfEstimator<T>> {
public:
    explicit ParNmfPrewhitener(const ParNmfPrewhitenerConfig& config)
        : Whitener<ParNmfEstimator<T>>(ParNmfEstimator<T>(config.estimator()), config.whitener()) {}
};

/// Whitens a whole signal of one channel. The result is as long as the signal and aligned with it.
template <Sample T>
std::vector<T> whiten(std::span<const T> signal, const ParNmfPrewhitenerConfig& config) {
    detail::Checks().range("channels", config.channels, 1, 1).enforce();
    ParNmfPrewhitener<T> whitener(config);
    return run_aligned(whitener, signal);
}

}  // namespace blanch
