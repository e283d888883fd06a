#pragma once

#include <memory>

#include "blanch/combiner/parametric_separator.hpp"
#include "blanch/models/builtin_model.hpp"
#include "blanch/noise/combined_estimator.hpp"
#include "blanch/noise/detail/either_estimator.hpp"
#include "blanch/noise/paper_par_nmf_estimator.hpp"

namespace blanch {

struct ParNmfConfig {
    double sample_rate_hz = 0;
    Preset preset = Preset::standard;
    /// Empty for the built-in model.
    std::shared_ptr<const Model> model{};

    [[nodiscard]] Problem problem() const {
        return detail::Checks()
            .also(Framing::rate_problem(sample_rate_hz))
            .also(detail::model_problem(model))
            .problem();
    }
};

/// The noise estimator of `ParNmfPrewhitener`, in either preset.
template <Sample T>
class ParNmfEstimator : public detail::EitherEstimator<CombinedEstimator<T, ParametricSeparator>,
                                                       PaperParNmfEstimator<T>> {
public:
    explicit ParNmfEstimator(const ParNmfConfig& config)
        : Method(choose(detail::validated(config))) {}

private:
    using Method = typename ParNmfEstimator::EitherEstimator;

    static Method choose(const ParNmfConfig& config) {
        const double rate_hz = config.sample_rate_hz;
        const Framing framing = Framing::for_rate(rate_hz);
        const std::shared_ptr<const Model> model = detail::or_builtin(config.model);
        if (config.preset == Preset::paper) {
            return Method(PaperParNmfEstimator<T>(framing, model->codebooks_for(rate_hz)));
        }
        return Method(CombinedEstimator<T, ParametricSeparator>(rate_hz, {*model, framing}, model));
    }
};

}  // namespace blanch
