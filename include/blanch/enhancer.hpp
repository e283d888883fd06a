#pragma once

#include <utility>

#include "blanch/enhance/detail/spectral_suppressor.hpp"
#include "blanch/enhance/enhancer_config.hpp"
#include "blanch/stream/hop_processor.hpp"

namespace blanch {

/// Suppresses the noise that any estimator finds, by a gain on each bin of each frame. Its
/// latency is one frame, plus the estimator's delay.
template <NoiseEstimator Estimator>
class Enhancer
    : public HopProcessor<Estimator, detail::SpectralSuppressor<typename Estimator::Scalar>> {
public:
    explicit Enhancer(Estimator estimator, const EnhancerConfig& config = {})
        : Enhancer::HopProcessor(std::move(estimator), config) {}
};

}  // namespace blanch
