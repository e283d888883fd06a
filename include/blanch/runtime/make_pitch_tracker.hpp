#pragma once

#include <optional>

#include "blanch/noise/any_estimator.hpp"
#include "blanch/pitch/pitch_tracker.hpp"
#include "blanch/pitch/pitch_whitener.hpp"
#include "blanch/runtime/any_processor.hpp"

namespace blanch {

template <Sample T>
using AnyPitchTracker = PitchTracker<AnyProcessor<T>>;

/// A tracker behind the whitener of an estimator at `pitch_rate_hz`, or without one behind
/// `NoWhitening`. `order` is that of the whitener's filter.
template <Sample T>
AnyPitchTracker<T> make_pitch_tracker(const std::optional<AnyEstimator<T>>& estimator,
                                      PitchConfig config, std::optional<int> order = std::nullopt) {
    if (!estimator) {
        config.cancel_hum = config.cancel_hum.value_or(false);
        return {AnyProcessor(NoWhitening<T>()), config};
    }
    detail::Checks().also(detail::pitch_whitener_problem(estimator->framing())).enforce();
    const WhitenerConfig whitener{.preset = config.preset, .order = order};
    AnyPitchTracker<T> tracker(AnyProcessor(pitch_whitener(*estimator, whitener)), config);
    tracker.take_noise_sample_of(*estimator);
    return tracker;
}

}  // namespace blanch
