#pragma once

#include <memory>
#include <span>

#include "blanch/combiner/adaptive_separator.hpp"
#include "blanch/models/builtin_model.hpp"
#include "blanch/noise/adaptive_nmf_config.hpp"
#include "blanch/noise/combined_estimator.hpp"
#include "blanch/spectral/stft.hpp"

namespace blanch::detail {

/// Adaptive NMF that answers each frame at once, as an `AdaptingNoiseEstimator`. Its basis adapts
/// all the time. With a combiner of format 1, a pause only gives that a head start.
template <Sample T>
class OnlineNmfEstimator : public CombinedEstimator<T, AdaptiveSeparator> {
public:
    explicit OnlineNmfEstimator(const AdaptiveNmfConfig& config)
        : Base(config.sample_rate_hz,
               {*or_builtin(config.model), Framing::for_rate(config.sample_rate_hz), config.adapt},
               or_builtin(config.model), config.combiner()),
          config_(config) {}

    bool adapt_to(std::span<const T> pause) {
        this->reset();
        if (!config_.adapt) return false;
        if (or_builtin(config_.model)->takes_noise_print()) return Base::adapt_to(pause);
        Stft<T>(this->framing()).process(pause, [this](const FrameAnalyzer<T>& frame) {
            this->update(frame.periodogram());
        });
        const bool adapted = is_adapted();
        config_.model = adapted_model();
        *this = OnlineNmfEstimator(config_);
        return adapted_ahead_ = adapted;
    }

    [[nodiscard]] bool is_adapted() const noexcept {
        return adapted_ahead_ || Base::is_adapted() || this->separator().is_adapted();
    }

    [[nodiscard]] bool needs_pause_ahead() const noexcept { return config_.adapt && config_.pause; }

    [[nodiscard]] std::shared_ptr<const Model> adapted_model() const {
        return with_noise_basis(Base::adapted_model(), this->separator().adapted_basis());
    }

private:
    using Base = CombinedEstimator<T, AdaptiveSeparator>;

    AdaptiveNmfConfig config_;
    bool adapted_ahead_ = false;
};

}  // namespace blanch::detail
