#pragma once

#include <algorithm>
#include <cmath>
#include <span>
#include <vector>

#include "blanch/simd/dispatch.hpp"
#include "blanch/spectral/framing.hpp"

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
    struct Energies {
        double speech;
        double error;
    };
    std::vector<Energies> frames;
    double loudest = 0;
    const Index size = framing.frame_size;
    for (Index start = 0; start + size <= std::ssize(clean); start += framing.hop_size) {
        const T* wanted = clean.data() + start;
        const T* actual = signal.data() + start;
        const T speech = detail::sum_over_packs<T>(size, [=]<class P>(Index i) BLANCH_KERNEL {
            return P::load(wanted + i) * P::load(wanted + i);
        });
        const T error = detail::sum_over_packs<T>(size, [=]<class P>(Index i) BLANCH_KERNEL {
            const P difference = P::load(actual + i) - P::load(wanted + i);
            return difference * difference;
        });
        frames.push_back({speech, error});
        loudest = (std::max)(loudest, frames.back().speech);
    }
    if (loudest <= 0) fail("the clean speech is silent, or shorter than a frame");

    double total_db = 0;
    double count = 0;
    for (const Energies& frame : frames) {
        if (frame.speech < 1e-4 * loudest) continue;
        const double noise_to_speech = (std::max)(frame.error / frame.speech, 1e-4);
        total_db += std::clamp(-10 * std::log10(noise_to_speech), -10.0, 35.0);
        ++count;
    }
    return total_db / count;
}

}  // namespace blanch
