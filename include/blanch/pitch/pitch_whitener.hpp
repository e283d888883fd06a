#pragma once

#include <utility>

#include "blanch/pitch/pitch_config.hpp"
#include "blanch/whitener.hpp"

namespace blanch {

/// The whitener that serves a `PitchTracker` best, on an estimator at `pitch_rate_hz`. By default
/// its order is too low to notch out single harmonics that the estimator took for noise. It
/// always follows the quick PSD, since the tracker weighs each frame against white noise.
template <NoiseEstimator Estimator>
Whitener<Estimator> pitch_whitener(Estimator estimator, WhitenerConfig config = {}) {
    if (config.preset != Preset::paper && !config.order) config.order = 12;
    config.quick = true;
    return Whitener<Estimator>(std::move(estimator), config);
}

}  // namespace blanch
