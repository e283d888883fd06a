#pragma once

#include <algorithm>
#include <cstddef>
#include <limits>
#include <span>

#include "blanch/pitch/detail/low_band_evidence.hpp"
#include "blanch/pitch/detail/pitch_refinement.hpp"

namespace blanch::detail {

/// `refined_pitch_hz` describes the moment this far into its samples, and needs twice as many.
inline constexpr int refinement_reach = 4 * pitch_hop;

/// The most probable number of harmonics near a pitch; none for a silent frame.
template <Sample T>
struct HarmonicFit {
    PitchProbes<T> probes;
    std::size_t order = 0;
    float log_odds = std::numeric_limits<float>::lowest();

    static HarmonicFit near_pitch(double rough_hz, std::span<const T> samples) noexcept {
        const int size = pitch_frame_size(rough_hz);
        const std::span<const T> frame =
            samples.subspan(to_size(refinement_reach - size / 2), to_size(size));
        const double pitch = rough_hz / pitch_rate_hz;
        const auto max_order =
            static_cast<std::size_t>(std::clamp<double>(0.48 / pitch, 1, pitch_harmonics));
        // The probes must be closer together than the highest harmonic's peak is wide.
        const double reach =
            (std::min)(0.05 * pitch, 2.25 / (size * static_cast<double>(max_order)));
        HarmonicFit best{{frame, pitch, reach, max_order}};
        const double energy = energy_of(frame);
        for (std::size_t order = 1; energy > 0 && order <= max_order; ++order) {
            const auto share =
                static_cast<float>(periodic_share * best.probes.fitted_energy(order) / energy);
            const float log_odds = LogBayesFactor<float, 3>(order, frame.size()).of(share);
            if (log_odds <= best.log_odds) continue;
            best.order = order;
            best.log_odds = log_odds;
        }
        return best;
    }
};

/// Exact NLS on the whole band, close to a pitch of the scale. The whitener notches out a held
/// note, and the notches' movement shakes its pitch: the plain samples serve where harmonics
/// explain them better.
template <Sample T>
double refined_pitch_hz(double rough_hz, std::span<const T> whitened,
                        std::span<const T> plain) noexcept {
    auto first = HarmonicFit<T>::near_pitch(rough_hz, whitened);
    auto second = HarmonicFit<T>::near_pitch(rough_hz, plain);
    HarmonicFit<T>& better = second.log_odds > first.log_odds ? second : first;
    return better.order > 0 ? pitch_rate_hz * better.probes.refine(better.order) : rough_hz;
}

}  // namespace blanch::detail
