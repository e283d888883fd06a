#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <span>

#include "blanch/pitch/detail/low_band_evidence.hpp"
#include "blanch/pitch/detail/pitch_refinement.hpp"
#include "blanch/simd/sums.hpp"

namespace blanch::detail {

/// `refined_pitch_hz` describes the moment this far into its samples, and needs twice as many.
inline constexpr int refinement_reach = 4 * pitch_hop;

/// Exact NLS on the whole band, close to a pitch of the scale. The whitener notches out a held
/// note, and the notches' movement shakes its pitch: the plain samples serve where harmonics
/// explain them better.
template <Sample T>
double refined_pitch_hz(double rough_hz, std::span<const T> whitened,
                        std::span<const T> plain) noexcept {
    const auto size = to_size(pitch_frame_size(rough_hz));
    const std::size_t start = refinement_reach - size / 2;
    const std::array frames{whitened.subspan(start, size), plain.subspan(start, size)};
    const double pitch = rough_hz / pitch_rate_hz;
    const auto orders =
        static_cast<std::size_t>(std::clamp<double>(0.48 / pitch, 1, pitch_harmonics));
    // The probes must be much closer together than the highest harmonic's peak is wide.
    const double reach = (std::min)(0.05 * pitch, 2.25 / static_cast<double>(size * orders));
    const PitchProbes<float, 2> probes(frames, pitch - reach, pitch + reach, orders);

    // A row for each order, padded to whole packs, and a column for each frame.
    using Fits = Eigen::Array<float, pitch_harmonics + 1, 2>;
    Fits shares = Fits::Zero();
    for (std::size_t frame = 0; frame < frames.size(); ++frame) {
        const double energy = energy_of(frames[frame]);
        for (std::size_t order = 1; energy > 0 && order <= orders; ++order) {
            shares(to_index(order - 1), to_index(frame)) =
                static_cast<float>(probes.fitted_energy(order, frame) / energy);
        }
    }
    Fits log_odds;
    for_each_pack<float>(Fits::SizeAtCompileTime, [&]<class P>(Index i) BLANCH_KERNEL {
        const P order = lane_numbers<P>() + static_cast<float>(i % Fits::RowsAtCompileTime + 1);
        const P share = periodic_share * P::load(shares.data() + i);
        LogBayesFactor<float, 3>(size).of(share, order).store(log_odds.data() + i);
    });
    Index row = 0;
    Index frame = 0;
    log_odds.topRows(orders).maxCoeff(&row, &frame);
    if (shares(row, frame) == 0) return rough_hz;
    return pitch_rate_hz * probes.peak(to_size(row + 1), to_size(frame));
}

}  // namespace blanch::detail
