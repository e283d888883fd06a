#pragma once

// How well a wanted signal comes through a filter that changes with time.

#include <algorithm>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <functional>
#include <numeric>
#include <span>
#include <vector>

#include "blanch/metrics/detail/active_frames.hpp"
#include "blanch/metrics/scored_band.hpp"
#include "blanch/noise/periodogram_guard.hpp"
#include "blanch/spectral/stft.hpp"

namespace blanch {

/// The two parts of a mixture, aligned and of one length.
template <Sample T>
struct MixtureParts {
    std::span<const T> signal;
    std::span<const T> noise;
};

namespace detail {

inline constexpr double least_active_share = 1e-3;  // 30 dB below the loudest frame

/// Each frame's SNR behind the ideal matched filter for the noise's long-term spectrum, in dB and
/// up to a constant.
template <Sample T>
std::vector<double> matched_snrs_db(const MixtureParts<T>& parts, const Framing& framing) {
    Spectrum<T> total = Spectrum<T>::Zero(framing.bins());
    Stft<T>(framing).process(parts.noise,
                             [&](const FrameAnalyzer<T>& frame) { total += frame.periodogram(); });
    PeriodogramGuard<T> noise(framing.bins());
    if (!noise.admit(total)) fail("the noise is silent, or shorter than a frame");
    std::vector<double> snrs_db;
    Stft<T>(framing).process(parts.signal, [&](const FrameAnalyzer<T>& frame) {
        const std::span<const T> power = scored_band(frame.periodogram());
        const double snr =
            std::inner_product(power.begin(), power.end(), scored_band(noise.floored()).begin(),
                               1e-30, std::plus<double>(), std::divides<double>());
        snrs_db.push_back(10 * std::log10(snr));
    });
    return snrs_db;
}

template <Sample T>
void require_aligned(std::span<const T> clean, const MixtureParts<T>& parts,
                     const Framing& framing) {
    Checks()
        .also(framing.problem())
        .that(parts.signal.size() == clean.size() && parts.noise.size() == clean.size(),
              "the signals and the noises differ in length")
        .enforce();
}

}  // namespace detail

/// How much of the signal's SNR a filter takes from an ideal matched filter: the mean over the
/// frames within 30 dB of the loudest. A fixed filter loses nothing, whatever its shape or gain.
/// One that evens out changing noise can gain, which is a negative loss.
template <Sample T>
double signal_loss_db(const MixtureParts<T>& before, const MixtureParts<T>& after,
                      const Framing& framing) {
    detail::require_aligned(before.signal, before, framing);
    detail::require_aligned(before.signal, after, framing);
    const std::vector<double> had = detail::matched_snrs_db(before, framing);
    const std::vector<double> has = detail::matched_snrs_db(after, framing);
    return detail::mean_over_active(detail::frame_energies(framing, before.signal),
                                    detail::least_active_share,
                                    [&](std::size_t frame) { return had[frame] - has[frame]; });
}

/// Of the frames within 30 dB of the loudest `clean` one, the share in which the filtered mixture
/// has more energy than the filtered noise has in 99 % of all frames.
template <Sample T>
double detected_percent(std::span<const T> clean, const MixtureParts<T>& after,
                        const Framing& framing) {
    detail::require_aligned(clean, after, framing);
    std::vector<double> noise = detail::frame_energies(framing, after.noise);
    std::ranges::sort(noise);
    const std::vector<double> mixture =
        detail::frame_energies(framing, after.signal, after.noise, T(1));
    return detail::mean_over_active(
        detail::frame_energies(framing, clean), detail::least_active_share, [&](std::size_t frame) {
            return mixture[frame] > noise[noise.size() * 99 / 100] ? 100.0 : 0.0;
        });
}

}  // namespace blanch
