#include "methods/adaptation.hpp"

#include <sstream>

#include "blanch/adaptive_nmf_noise_estimator.hpp"
#include "blanch/io/model_file.hpp"

namespace blanch::cli {

bool adapt_to(AnyEstimator& estimator, std::span<const float> pause) {
    return estimator.as<AdaptiveNmfNoiseEstimator<float>>().adapt_to(pause);
}

bool is_adapted(const AnyEstimator& estimator) {
    return estimator.as<AdaptiveNmfNoiseEstimator<float>>().is_adapted();
}

std::string adapted_model_file(const AnyEstimator& estimator) {
    std::ostringstream text;
    write_model(text, *estimator.as<AdaptiveNmfNoiseEstimator<float>>().adapted_model());
    return text.str();
}

}  // namespace blanch::cli
