#pragma once

#include <utility>

#include "blanch/enhance/detail/spectral_suppressor.hpp"
#include "blanch/enhance/enhancer_config.hpp"
#include "blanch/stream/hop_processor.hpp"

namespace blanch {

/// Suppresses the noise that any estimator finds, by a gain on each bin of each frame: the
/// estimator's own if it has one, or else a rule's. Its latency is one frame, plus the estimator's
/// delay.
///
/// `HopProcessor` has the life cycle: process, flush, reset, latency and noise_psd.
template <NoiseEstimator Estimator>
class Enhancer
    : public HopProcessor<Estimator, detail::SpectralSuppressor<typename Estimator::Scalar>> {
public:
    explicit Enhancer(Estimator estimator, const EnhancerConfig& config = {})
        : Enhancer::HopProcessor(std::move(estimator), config, config.channels) {}

    /// Call it between blocks. The new limit fades in over one hop, and `reset` keeps it. A value
    /// outside 0 to 100 counts as the nearer bound; NaN and infinity change nothing.
    void set_max_attenuation_db(double attenuation_db) noexcept {
        this->stage().set_max_attenuation_db(attenuation_db);
    }
};

}  // namespace blanch
