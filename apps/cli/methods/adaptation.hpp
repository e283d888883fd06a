#pragma once

// What only `adaptive-nmf` can do. Each function needs an estimator of that method.

#include <span>
#include <string>

#include "methods/any_estimator.hpp"

namespace blanch::cli {

/// Adapts the noise basis to samples of noise alone, before the stream. False if they are silent.
bool adapt_to(AnyEstimator& estimator, std::span<const float> pause);

bool is_adapted(const AnyEstimator& estimator);

/// The text of a model file with the noise basis as it now stands.
std::string adapted_model_file(const AnyEstimator& estimator);

}  // namespace blanch::cli
