#pragma once

#include <span>

#include "blanch/pitch/nls_pitch_estimator.hpp"

namespace blanch::detail {

/// The published method, in the shape of `SmoothedPitch`: each frame on its own.
template <Sample T>
class FramewisePitch {
public:
    explicit FramewisePitch(const PitchConfig& config)
        : nls_({.sample_rate_hz = pitch_rate_hz,
                .frame_size = pitch_frame_size(config.min_hz),
                .min_hz = config.min_hz,
                .max_hz = config.max_hz,
                .max_harmonics = pitch_harmonics}) {}

    [[nodiscard]] int past() const noexcept { return nls_.config().frame_size / 2; }
    [[nodiscard]] int future() const noexcept { return past(); }

    PitchFrame estimate(std::span<const T> whitened, std::span<const T> /*plain*/) noexcept {
        const NlsEstimate estimate = nls_.estimate(whitened);
        return {.f0_hz = estimate.f0_hz, .voicing = estimate.voicing};
    }

    void reset() noexcept {}

private:
    NlsPitchEstimator<T> nls_;
};

}  // namespace blanch::detail
