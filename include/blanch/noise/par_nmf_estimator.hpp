#pragma once

#include <memory>
#include <optional>
#include <span>

#include "blanch/combiner/parametric_separator.hpp"
#include "blanch/models/builtin_model.hpp"
#include "blanch/noise/combined_estimator.hpp"
#include "blanch/noise/paper_par_nmf_estimator.hpp"

namespace blanch {

struct ParNmfConfig {
    double sample_rate_hz = 0;
    Preset preset = Preset::standard;
    /// Empty for the built-in model.
    SharedModel model{};
    /// What to keep. Unless set, what the model was made for, or else speech.
    std::optional<Signal> signal = std::nullopt;

    [[nodiscard]] CombinerChoice combiner() const noexcept {
        return {.preset = preset, .signal = signal, .usual_signal = Signal::speech};
    }

    [[nodiscard]] Problem problem() const {
        return detail::Checks()
            .also(Framing::rate_problem(sample_rate_hz))
            .also(model.problem())
            .also(combiner().problem(model.get()))
            .problem();
    }
};

/// The estimator of `ParNmfPrewhitener`, in the configuration's preset. It has no virtual
/// functions, so a file compiles only the members that it calls. Its state is on the heap.
template <Sample T>
class ParNmfEstimator {
public:
    using Scalar = T;

    explicit ParNmfEstimator(const ParNmfConfig& config) {
        detail::Checks().also(config.problem()).enforce();
        const double rate_hz = config.sample_rate_hz;
        const Framing framing = Framing::for_rate(rate_hz);
        const SharedModel model = config.model.or_builtin();
        if (config.preset == Preset::paper) {
            paper_ =
                detail::Cloned(std::make_unique<Paper>(framing, model->codebooks_for(rate_hz)));
        } else {
            combined_ = detail::Cloned(std::make_unique<Combined>(
                rate_hz, ParametricSeparator(*model, framing), model, config.combiner()));
        }
    }

    void update(const Spectrum<T>& periodogram) noexcept {
        paper_ ? paper_->update(periodogram) : combined_->update(periodogram);
    }
    void reset() noexcept { paper_ ? paper_->reset() : combined_->reset(); }

    [[nodiscard]] NoiseEstimate<T> estimate() const noexcept {
        return paper_ ? estimate_of(*paper_) : combined_->estimate();
    }
    [[nodiscard]] const Spectrum<T>& noise_psd() const noexcept { return estimate().steady; }
    [[nodiscard]] const Spectrum<T>& quick_psd() const noexcept { return estimate().quick; }
    [[nodiscard]] Framing framing() const noexcept {
        return paper_ ? paper_->framing() : combined_->framing();
    }

    // As for an `AdaptingNoiseEstimator`. The paper preset learns nothing, and gives false or null.
    bool adapt_to(std::span<const T> sample) { return combined_ && combined_->adapt_to(sample); }
    [[nodiscard]] bool is_adapted() const noexcept { return combined_ && combined_->is_adapted(); }
    [[nodiscard]] bool needs_pause_ahead() const noexcept { return false; }
    [[nodiscard]] std::shared_ptr<const Model> adapted_model() const {
        return combined_ ? combined_->adapted_model() : nullptr;
    }
    [[nodiscard]] Problem sample_mismatch() const {
        return combined_ ? combined_->sample_mismatch() : std::nullopt;
    }

private:
    using Paper = PaperParNmfEstimator<T>;
    using Combined = CombinedEstimator<T, ParametricSeparator>;

    // One of the two.
    detail::Cloned<Paper> paper_;
    detail::Cloned<Combined> combined_;
};

}  // namespace blanch
