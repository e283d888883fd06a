#pragma once

#include <utility>

#include "blanch/enhance/whitened_suppressor.hpp"
#include "blanch/stream/hop_processor.hpp"

namespace blanch {

/// The check that whitening preserves speech, from A. E. Jaramillo, J. K. Nielsen and
/// M. G. Christensen, "Adaptive pre-whitening based on parametric NMF": whiten by the noise PSD
/// smoothed over time, apply OM-LSA as if the noise were now white, and undo the whitening. Its
/// latency is a frame and a half, plus the estimator's delay. To remove noise, prefer `Enhancer`.
template <NoiseEstimator Estimator>
class WhitenedEnhancer
    : public HopProcessor<Estimator, detail::WhitenedSuppressor<typename Estimator::Scalar>> {
public:
    explicit WhitenedEnhancer(Estimator estimator, const WhitenedEnhancerConfig& config = {})
        : WhitenedEnhancer::HopProcessor(std::move(estimator), config, config.channels) {}

    /// As for `Enhancer`.
    void set_max_attenuation_db(double attenuation_db) noexcept {
        this->stage().set_max_attenuation_db(attenuation_db);
    }
};

}  // namespace blanch
