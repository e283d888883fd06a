#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <span>

#include "blanch/pitch/detail/harmonic_basis.hpp"
#include "blanch/simd/dispatch.hpp"

namespace blanch::detail {

/// The frame's correlation with each harmonic, by Goertzel's recursion.
template <class P, Sample T>
BLANCH_INLINE void correlate(std::span<const T> frame, const HarmonicBasis<P>& basis,
                             std::size_t order, PerHarmonic<P>& correlations) noexcept {
    // As many recursions as the registers hold hide one another's latency.
    constexpr std::size_t together = register_count<P> == 16 ? 5 : 8;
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

/// Fits a frame at pitches evenly spread around a guess, to find the best one between grid points.
/// Pitches are in cycles per sample. It refers to the frame.
template <Sample T>
class PitchProbes {
public:
    /// Tries every order up to `max_order`, within `reach` of `pitch`.
    PitchProbes(std::span<const T> frame, double pitch, double reach,
                std::size_t max_order) noexcept
        : frame_(frame) {
        // The highest harmonic has no sine at Nyquist itself.
        const double limit = 0.49999 / static_cast<double>(max_order);
        probe(pitch - reach, (std::min)(pitch + reach, limit), max_order);
    }

    /// The most that `order` harmonics explain at any probe.
    [[nodiscard]] double fitted_energy(std::size_t order) const noexcept {
        return *std::ranges::max_element(energies_[order - 1]);
    }

    /// Probes again, close around this order's peak, and returns its pitch.
    double refine(std::size_t order) noexcept {
        const double rough = peak(order);
        const double reach = step() / 2;
        probe((std::max)(rough - reach, pitches_.front()),
              (std::min)(rough + reach, pitches_.back()), order);
        return peak(order);
    }

private:
    /// As many as the widest register holds, so that trying them all costs no more than one.
    static constexpr std::size_t count = 8;

    [[nodiscard]] double step() const noexcept { return pitches_[1] - pitches_[0]; }

    void probe(double low, double high, std::size_t order) noexcept {
        for (std::size_t i = 0; i < count; ++i) {
            pitches_[i] = low + (high - low) * static_cast<double>(i) / (count - 1);
        }
        vectorised<double>([&]<class P>() BLANCH_KERNEL {
            for (std::size_t i = 0; i < count; i += P::lanes) {
                const HarmonicBasis<P> basis(&pitches_[i], order, static_cast<int>(frame_.size()));
                PerHarmonic<P> correlations;
                correlate(frame_, basis, order, correlations);
                P energy = 0.0;
                fit_harmonics(
                    correlations, order,
                    [&](std::size_t k) BLANCH_KERNEL { return basis.factors[k]; },
                    [&](std::size_t a, const P& gain) BLANCH_KERNEL {
                        energy = energy + gain;
                        energy.store(&energies_[a][i]);
                    });
            }
        });
    }

    /// The top of the parabola through the best probe and its neighbours, or else that probe.
    [[nodiscard]] double peak(std::size_t order) const noexcept {
        const std::array<double, count>& energies = energies_[order - 1];
        const auto best = to_size(std::ranges::max_element(energies) - energies.begin());
        const std::size_t middle = std::clamp<std::size_t>(best, 1, count - 2);
        const double slope = 0.5 * (energies[middle + 1] - energies[middle - 1]);
        const double bend = 2 * energies[middle] - energies[middle + 1] - energies[middle - 1];
        if (bend <= 0) return pitches_[best];
        return std::clamp(pitches_[middle] + step() * slope / bend, pitches_.front(),
                          pitches_.back());
    }

    std::span<const T> frame_;
    std::array<double, count> pitches_{};
    std::array<std::array<double, count>, limits::max_harmonics> energies_{};
};

}  // namespace blanch::detail
