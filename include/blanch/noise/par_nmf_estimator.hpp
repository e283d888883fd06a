#pragma once

#include <memory>
#include <optional>

#include "blanch/combiner/parametric_separator.hpp"
#include "blanch/models/builtin_model.hpp"
#include "blanch/noise/any_estimator.hpp"
#include "blanch/noise/combined_estimator.hpp"
#include "blanch/noise/paper_par_nmf_estimator.hpp"

namespace blanch {

struct ParNmfConfig {
    double sample_rate_hz = 0;
    Preset preset = Preset::standard;
    /// Empty for the built-in model.
    std::shared_ptr<const Model> model{};
    /// What to keep. Unless set, what the model was made for, or else speech.
    std::optional<Signal> signal = std::nullopt;

    [[nodiscard]] CombinerChoice combiner() const noexcept {
        return {.preset = preset, .signal = signal, .usual_signal = Signal::speech};
    }

    [[nodiscard]] Problem problem() const {
        return detail::Checks()
            .also(Framing::rate_problem(sample_rate_hz))
            .also(detail::model_problem(model))
            .also(combiner().problem(model.get()))
            .problem();
    }
};

/// The estimator of `ParNmfPrewhitener`, in the configuration's preset.
template <Sample T>
AnyEstimator<T> par_nmf_estimator(const ParNmfConfig& config) {
    detail::Checks().also(config.problem()).enforce();
    const double rate_hz = config.sample_rate_hz;
    const Framing framing = Framing::for_rate(rate_hz);
    const std::shared_ptr<const Model> model = detail::or_builtin(config.model);
    if (config.preset == Preset::paper) {
        return AnyEstimator(PaperParNmfEstimator<T>(framing, model->codebooks_for(rate_hz)));
    }
    return AnyEstimator(CombinedEstimator<T, ParametricSeparator>(rate_hz, {*model, framing}, model,
                                                                  config.combiner()));
}

/// The same, as a type of its own.
template <Sample T>
class ParNmfEstimator : public AnyEstimator<T> {
public:
    explicit ParNmfEstimator(const ParNmfConfig& config)
        : AnyEstimator<T>(par_nmf_estimator<T>(config)) {}
};

}  // namespace blanch
