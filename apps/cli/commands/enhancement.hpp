#pragma once

#include <optional>
#include <span>
#include <vector>

#include "methods/any_estimator.hpp"

namespace blanch::cli {

/// What the options of `enhance` and `evaluate enhance` chose.
struct Enhancement {
    bool paper = false;         ///< Whiten, enhance, undo the whitening
    bool conventional = false;  ///< OM-LSA on the estimate itself, whatever the preset
    std::optional<double> max_attenuation_db{};
    std::optional<int> order{};
};

/// A whole signal, aligned with the input.
std::vector<float> enhanced(std::span<const float> signal, AnyEstimator estimator,
                            const Enhancement& enhancement);

}  // namespace blanch::cli
