#pragma once

#include <algorithm>
#include <cmath>
#include <span>

#include "blanch/pitch/nls_pitch_estimator.hpp"
#include "blanch/simd/sums.hpp"

namespace blanch::detail {

/// Finds clear notes whose harmonics are too close together for the scorer's spectra, by exact NLS
/// on a long frame.
template <Sample T>
class SubBassPitch {
public:
    static constexpr double highest_hz = 42;

    /// The search reaches over an octave higher, so that a higher note is not taken for one of
    /// these.
    explicit SubBassPitch(double min_hz)
        : nls_({.sample_rate_hz = pitch_rate_hz,
                .frame_size = pitch_frame_size(min_hz),
                .min_hz = min_hz,
                .max_hz = 2.2 * highest_hz,
                .max_harmonics = pitch_harmonics}) {}

    /// For the frame around `centre`. Its `voicing` is the share of the energy that the note
    /// explains.
    PitchFrame estimate(std::span<const T> samples, int centre) noexcept {
        const int size = nls_.config().frame_size;
        const std::span<const T> frame = samples.subspan(to_size(centre - size / 2), to_size(size));
        const NlsEstimate note = nls_.estimate(frame);
        const double share = note.order > 0 ? nls_.fitted_energy(note.order) / energy_of(frame) : 0;
        const bool is_clear = share > least_share && note.f0_hz < highest_hz;
        const bool goes_on = std::abs(note.f0_hz - last_hz_) < 0.02 * last_hz_;
        steady_frames_ = is_clear && goes_on ? (std::min)(steady_frames_ + 1, least_frames) : 0;
        last_hz_ = note.f0_hz;
        if (steady_frames_ < least_frames) return {};
        return {.f0_hz = note.f0_hz, .voicing = (std::min)(share, 1.0)};
    }

    void reset() noexcept {
        last_hz_ = 0;
        steady_frames_ = 0;
    }

private:
    // So many harmonics also fit a rumble well, but not at one pitch for long.
    static constexpr double least_share = 0.95;
    static constexpr int least_frames = 5;

    NlsPitchEstimator<T> nls_;
    double last_hz_ = 0;
    int steady_frames_ = 0;
};

}  // namespace blanch::detail
