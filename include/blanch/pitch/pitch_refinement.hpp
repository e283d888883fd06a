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

/// Element `a` holds the energy that `a + 1` harmonics explain at each probe.
using ProbedEnergies = std::array<PitchProbes, limits::max_harmonics>;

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

/// Fits up to `order` harmonics at each pitch, given in cycles per sample.
template <Sample T>
void probe_pitches(std::span<const T> frame, const PitchProbes& pitches, std::size_t order,
                   ProbedEnergies& energies) noexcept {
    vectorised<double>([&]<class P>() BLANCH_KERNEL {
        for (std::size_t i = 0; i < pitches.size(); i += P::lanes) {
            const HarmonicBasis<P> basis(&pitches[i], order, static_cast<int>(frame.size()));
            PerHarmonic<P> correlations;
            correlate(frame, basis, order, correlations);
            P energy = 0.0;
            fit_harmonics(
                correlations, order, [&](std::size_t k) BLANCH_KERNEL { return basis.factors[k]; },
                [&](std::size_t a, const P& gain) BLANCH_KERNEL {
                    energy = energy + gain;
                    energy.store(&energies[a][i]);
                });
        }
    });
}

/// The top of the parabola through the best probe and its neighbours, or else that probe.
inline double interpolate_peak(const PitchProbes& pitches, const PitchProbes& energies) noexcept {
    const auto best = to_size(std::ranges::max_element(energies) - energies.begin());
    const std::size_t middle = std::clamp<std::size_t>(best, 1, pitches.size() - 2);
    const double slope = 0.5 * (energies[middle + 1] - energies[middle - 1]);
    const double bend = 2 * energies[middle] - energies[middle + 1] - energies[middle - 1];
    if (bend <= 0) return pitches[best];
    const double top = pitches[middle] + (pitches[1] - pitches[0]) * slope / bend;
    return std::clamp(top, pitches.front(), pitches.back());
}

/// The pitch within `reach` of `pitch` that fits best, in cycles per sample: it probes the interval
/// evenly, then again around the peak. After the first probes, `choose_order(ProbedEnergies)` says
/// how many harmonics count, from one to `max_order`.
template <Sample T, class ChooseOrder>
double refine_pitch(std::span<const T> frame, double pitch, double reach, std::size_t max_order,
                    const ChooseOrder& choose_order) noexcept {
    PitchProbes pitches;
    ProbedEnergies energies{};
    const auto probe = [&](double low, double high, std::size_t order) {
        const double step = (high - low) / static_cast<double>(pitches.size() - 1);
        for (std::size_t i = 0; i < pitches.size(); ++i) {
            pitches[i] = low + step * static_cast<double>(i);
        }
        probe_pitches(frame, pitches, order, energies);
    };
    // The highest harmonic has no sine at Nyquist itself.
    const double highest = (std::min)(pitch + reach, 0.49999 / static_cast<double>(max_order));
    const double lowest = pitch - reach;
    probe(lowest, highest, max_order);
    const std::size_t order = choose_order(energies);
    const double rough = interpolate_peak(pitches, energies[order - 1]);
    const double half_step = (pitches[1] - pitches[0]) / 2;
    probe((std::max)(rough - half_step, lowest), (std::min)(rough + half_step, highest), order);
    return interpolate_peak(pitches, energies[order - 1]);
}

}  // namespace blanch::detail
