#pragma once

#include <memory>
#include <optional>

#include "blanch/models/combiner_choice.hpp"
#include "blanch/noise/block_nmf_estimator.hpp"

namespace blanch {

struct AdaptiveNmfConfig {
    double sample_rate_hz = 0;
    Preset preset = Preset::standard;
    /// Empty for the built-in model.
    std::shared_ptr<const Model> model{};
    /// False keeps the trained noise basis.
    bool adapt = true;
    /// Noise alone. The paper preset adapts there, by default in the first half second. The others
    /// learn from it only in `estimate_noise`; give a stream its pause through `adapt_to`.
    std::optional<Pause> pause = std::nullopt;
    /// What to keep. Unless set, what the model was made for, or else speech.
    std::optional<Signal> signal = std::nullopt;
    /// As in `BlockNmfConfig`. Only the paper preset has blocks to fit to it.
    std::optional<double> length_s = std::nullopt;

    [[nodiscard]] CombinerChoice combiner() const noexcept {
        return {.preset = preset, .signal = signal, .usual_signal = Signal::speech};
    }

    [[nodiscard]] BlockNmfConfig block() const {
        return {.sample_rate_hz = sample_rate_hz,
                .model = model,
                .adapt = adapt,
                .pause = pause.value_or(Pause{}),
                .length_s = length_s};
    }

    [[nodiscard]] Problem problem() const {
        return detail::Checks()
            .also(block().problem())
            .also(combiner().problem(model.get()))
            .problem();
    }
};

}  // namespace blanch
