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

/// The energy of `a + b` in each frame, without a window. `b` may be empty.
template <Sample T>
std::vector<double> frame_energies(const Framing& framing, std::span<const T> a,
                                   std::span<const T> b = {}) {
    std::vector<double> energies;
    const std::size_t size = to_size(framing.frame_size);
    for (std::size_t start = 0; start + size <= a.size(); start += to_size(framing.hop_size)) {
        double energy = 0;
        for (std::size_t i = start; i < start + size; ++i) {
            const double sample = b.empty() ? a[i] : a[i] + b[i];
            energy += sample * sample;
        }
        energies.push_back(energy);
    }
    return energies;
}

/// The mean of `score(frame)` over the frames within 30 dB of the loudest.
template <Sample T, std::invocable<std::size_t> Score>
double mean_over_active(std::span<const T> clean, const Framing& framing, const Score& score) {
    const std::vector<double> energies = frame_energies(framing, clean);
    const double loudest = energies.empty() ? 0 : *std::ranges::max_element(energies);
    if (loudest <= 0) fail("the clean signal is silent, or shorter than a frame");
    double total = 0;
    double count = 0;
    for (std::size_t frame = 0; frame < energies.size(); ++frame) {
        if (energies[frame] < 1e-3 * loudest) continue;
        total += score(frame);
        ++count;
    }
    return total / count;
}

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
    return detail::mean_over_active(before.signal, framing,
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
    const std::vector<double> mixture = detail::frame_energies(framing, after.signal, after.noise);
    return detail::mean_over_active(clean, framing, [&](std::size_t frame) {
        return mixture[frame] > noise[noise.size() * 99 / 100] ? 100.0 : 0.0;
    });
}

}  // namespace blanch
