#pragma once

#include <algorithm>
#include <cmath>
#include <span>
#include <vector>

#include "blanch/metrics/detail/active_frames.hpp"

namespace blanch {

/// The mean SNR of `signal` against the aligned `clean` speech, over the unwindowed frames within
/// 40 dB of the loudest clean one. Each frame counts as -10 to 35 dB, so that none dominates.
template <Sample T>
double segmental_snr_db(std::span<const T> clean, std::span<const T> signal,
                        const Framing& framing) {
    detail::Checks()
        .also(framing.problem())
        .that(clean.size() == signal.size(), "the signal and the clean speech differ in length")
        .enforce();
    const std::vector<double> speech = detail::frame_energies(framing, clean);
    const std::vector<double> errors = detail::frame_energies(framing, signal, clean, T(-1));
    return detail::mean_over_active(speech, 1e-4, [&](std::size_t frame) {
        const double noise_to_speech = (std::max)(errors[frame] / speech[frame], 1e-4);
        return std::clamp(-10 * std::log10(noise_to_speech), -10.0, 35.0);
    });
}

}  // namespace blanch
