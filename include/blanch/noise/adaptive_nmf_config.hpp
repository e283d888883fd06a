#pragma once

#include <memory>
#include <optional>

#include "blanch/noise/block_nmf_estimator.hpp"

namespace blanch {

/// A stretch of a signal with noise alone.
struct Pause {
    double start_s = 0;
    double end_s = 0.5;
};

struct AdaptiveNmfConfig {
    double sample_rate_hz = 0;
    Preset preset = Preset::standard;
    /// Empty for the built-in model.
    std::shared_ptr<const Model> model{};
    /// False keeps the trained noise basis.
    bool adapt = true;
    /// Where the basis first adapts. Unless set, the paper preset takes the first half second, and
    /// the standard one needs none.
    std::optional<Pause> pause = std::nullopt;

    [[nodiscard]] BlockNmfConfig block() const {
        const Pause named = pause.value_or(Pause{});
        return {sample_rate_hz, model, adapt, named.start_s, named.end_s};
    }

    [[nodiscard]] Problem problem() const { return block().problem(); }
};

}  // namespace blanch
