#pragma once

#include <memory>
#include <utility>

#include "blanch/noise/par_nmf_estimator.hpp"
#include "blanch/pitch/pitch_tracker.hpp"
#include "blanch/pitch/pitch_whitener.hpp"

namespace blanch {

/// The pitch tracker behind the parametric-NMF whitener, both in the configuration's preset.
template <Sample T>
class ParNmfPitchTracker : public PitchTracker<Whitener<ParNmfEstimator<T>>> {
public:
    /// Without a model, it uses the built-in one.
    explicit ParNmfPitchTracker(const PitchConfig& config, std::shared_ptr<const Model> model = {})
        : ParNmfPitchTracker::PitchTracker(
              pitch_whitener(ParNmfEstimator<T>({pitch_rate_hz, config.preset, std::move(model)}),
                             {.preset = config.preset}),
              config) {}
};

}  // namespace blanch
