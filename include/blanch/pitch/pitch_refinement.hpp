#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <span>

#include "blanch/detail/dispatch.hpp"
#include "blanch/pitch/harmonic_basis.hpp"

namespace blanch::detail {

/// As many pitches as the widest register holds, so that trying them all costs no more than one.
using PitchProbes = std::array<double, 8>;

/// The frame's correlation with each harmonic, by Goertzel's recursion.
template <class P, Sample T>
BLANCH_INLINE void correlate(std::span<const T> frame, const HarmonicBasis<P>& basis,
                             std::size_t order, PerHarmonic<P>& correlations) noexcept {
    constexpr std::size_t together = 4;  // independent recursions, to hide their latency
    for (std::size_t first = 0; first < order; first += together) {
        std::array<P, together> feedback;
        std::array<P, together> newer;
        std::array<P, together> older;
        BLANCH_UNROLL
        for (std::size_t i = 0; i < together; ++i) {
            feedback[i] = 2.0 * basis.half_sample[2 * (std::min)(first + i + 1, order)].cos;
            newer[i] = older[i] = 0.0;
        }
        for (const double sample : frame) {
            BLANCH_UNROLL
            for (std::size_t i = 0; i < together; ++i) {
                const P next = multiply_add(feedback[i], newer[i], sample - older[i]);
                older[i] = newer[i];
                newer[i] = next;
            }
        }
        BLANCH_UNROLL
        for (std::size_t i = 0; i < together; ++i) {
            const std::size_t harmonic = first + i + 1;
            if (harmonic > order) continue;
            const P real = (newer[i] - older[i]) * basis.half_sample[harmonic].cos;
            const P imaginary = (newer[i] + older[i]) * basis.half_sample[harmonic].sin;
            const CosSin<P>& back = basis.half_frame[harmonic];
            correlations[first + i] = {real * back.cos + imaginary * back.sin,
                                       imaginary * back.cos - real * back.sin};
        }
    }
}

/// The energy of the fit of `order` harmonics at each pitch, in cycles per sample.
template <Sample T>
PitchProbes fitted_energies(std::span<const T> frame, std::size_t order,
                            const PitchProbes& pitches) noexcept {
    PitchProbes energies{};
    vectorised<double>([&]<class P>() BLANCH_KERNEL {
        for (std::size_t i = 0; i < pitches.size(); i += P::lanes) {
            const HarmonicBasis<P> basis(&pitches[i], order, static_cast<int>(frame.size()));
            PerHarmonic<P> correlations;
            correlate(frame, basis, order, correlations);
            P energy = 0.0;
            fit_harmonics(
                correlations, order, [&](std::size_t k) BLANCH_KERNEL { return basis.factors[k]; },
                [&](std::size_t, const P& gain) BLANCH_KERNEL { energy = energy + gain; });
            energy.store(&energies[i]);
        }
    });
    return energies;
}

/// The pitch within `reach` of `pitch` at which `order` harmonics fit best, in cycles per sample.
/// Each round probes the interval evenly and closes in on the top of a parabola through the best.
template <Sample T>
double refine_pitch(std::span<const T> frame, std::size_t order, double pitch, double reach,
                    int rounds) noexcept {
    constexpr std::size_t last = PitchProbes().size() - 1;
    // The highest harmonic has no sine at Nyquist itself.
    const double highest = (std::min)(pitch + reach, 0.49999 / static_cast<double>(order));
    const double lowest = pitch - reach;
    for (int round = 0; round < rounds; ++round) {
        const double low = (std::max)(pitch - reach, lowest);
        const double step = ((std::min)(pitch + reach, highest) - low) / last;
        PitchProbes pitches;
        for (std::size_t i = 0; i <= last; ++i) pitches[i] = low + step * static_cast<double>(i);
        const PitchProbes energies = fitted_energies(frame, order, pitches);

        const auto best = to_size(std::ranges::max_element(energies) - energies.begin());
        const std::size_t middle = std::clamp<std::size_t>(best, 1, last - 1);
        const double slope = 0.5 * (energies[middle + 1] - energies[middle - 1]);
        const double bend = 2 * energies[middle] - energies[middle + 1] - energies[middle - 1];
        pitch = bend > 0 ? std::clamp(pitches[middle] + step * slope / bend, low, pitches[last])
                         : pitches[best];
        reach = step / 2;
    }
    return pitch;
}

}  // namespace blanch::detail
