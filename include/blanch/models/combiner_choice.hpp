#pragma once

#include <optional>
#include <string>

#include "blanch/models/builtin_combiner.hpp"

namespace blanch {

/// Which learned combiner runs, unless the model has its own.
struct CombinerChoice {
    Preset preset = Preset::standard;
    /// Unless set, the one that the model was made for, or else `usual_signal`.
    std::optional<Signal> signal = std::nullopt;
    Signal usual_signal = Signal::speech;

    [[nodiscard]] Signal signal_for(const Model& model) const noexcept {
        const Signal unstated = model.combiner.empty() ? usual_signal : Signal::speech;
        return signal.value_or(model.signal.value_or(unstated));
    }

    /// For a configuration whose own default is another. Null stands for the built-in model.
    [[nodiscard]] std::optional<Signal> settled_signal(const Model* model) const noexcept {
        if (preset == Preset::paper && !signal) return std::nullopt;
        return model != nullptr ? signal_for(*model) : signal.value_or(usual_signal);
    }

    /// They live as long as the model.
    [[nodiscard]] const CombinerWeights& weights_for(const Model& model) const {
        if (!model.combiner.empty()) return model.combiner;
        return builtin_combiner(preset, signal_for(model),
                                model.noise_print ? Guide::noise_print : Guide::none);
    }

    /// A choice that would be ignored is refused. Null stands for the built-in model.
    [[nodiscard]] Problem problem(const Model* model) const {
        if (preset == Preset::paper) {
            return signal ? Problem("the paper preset has no choice of signal") : std::nullopt;
        }
        if (model == nullptr || model->combiner.empty()) return std::nullopt;
        const Signal own = model->signal.value_or(Signal::speech);
        return detail::Checks()
            .that(signal.value_or(own) == own,
                  detail::joined({"the model's own combiner was made for the signal ", name_of(own),
                                  ", and serves no other"}))
            .that(preset != Preset::fast || model->combiner.network != Network::standard,
                  "the model's own combiner was made for the default preset, not the fast one")
            .problem();
    }
};

}  // namespace blanch
