#pragma once

#include <cstdint>
#include <utility>

#include "blanch/stream/detail/whitening_stage.hpp"

namespace blanch {

/// Whitens the noise that any estimator finds: for each frame it fits an AR model to the noise
/// PSD and filters that frame's samples with A(z), cross-faded with its neighbours. Its latency is
/// one frame plus the estimator's delay, or none with `zero_latency`.
///
/// `HopProcessor` has the life cycle: process, flush, reset, latency and noise_psd.
template <NoiseEstimator Estimator>
class Whitener
    : public HopProcessor<Estimator, detail::WhiteningStage<typename Estimator::Scalar>> {
public:
    explicit Whitener(Estimator estimator, const WhitenerConfig& config = {})
        : Whitener::HopProcessor(std::move(estimator), config, config.channels) {}

    /// Changes `floor_db`, as `ArFitter` does. Call it between blocks; it fades in over one hop,
    /// and `reset` keeps it.
    void set_floor_db(double floor_db) noexcept { this->stage().set_floor_db(floor_db); }

    /// The newest frame's monic A(z) and the variance of the noise that it leaves.
    [[nodiscard]] const ArModel& filter() const noexcept { return this->stage().model(); }

    /// How many NaN, infinite or oversized samples were replaced by zero, in all channels.
    [[nodiscard]] std::uint64_t invalid_samples() const noexcept {
        return Whitener::HopProcessor::invalid_samples() +
               this->stage().invalid_in_other_channels();
    }
};

}  // namespace blanch
