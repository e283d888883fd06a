#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <span>

#include "blanch/pitch/detail/goertzel.hpp"
#include "blanch/pitch/detail/harmonic_basis.hpp"
#include "blanch/simd/aligned.hpp"
#include "blanch/simd/dispatch.hpp"

namespace blanch::detail {

/// The frame's correlation with each harmonic, by Goertzel's recursion.
template <class P, Sample T>
BLANCH_INLINE void correlate(std::span<const T> frame, const HarmonicBasis<P>& basis,
                             std::size_t order, PerHarmonic<P>& correlations) noexcept {
    constexpr std::size_t together = Goertzel<P>::packs;
    for (std::size_t first = 0; first < order; first += together) {
        const auto [newer, older] = Goertzel<P>(frame, [&](std::size_t i) BLANCH_KERNEL {
            return basis.half_sample[2 * (std::min)(first + i + 1, order)].cos;
        });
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

/// Fits frames of one length at pitches evenly spread over a narrow range, to find the best pitch
/// between the points of a grid. Pitches are in cycles per sample, and sums in `Real`.
template <Sample Real, std::size_t Frames = 1>
class PitchProbes {
public:
    /// Tries every order up to `max_order`, whose highest harmonic stays below Nyquist.
    template <Sample T>
    PitchProbes(const std::array<std::span<const T>, Frames>& frames, double low, double high,
                std::size_t max_order) noexcept
        : low_(low), step_((high - low) / (count - 1)) {
        vectorised<Real>([&]<class P>() BLANCH_KERNEL {
            for (Index i = 0; i < count; i += P::lanes) {
                const HarmonicBasis<P> basis(pitch(static_cast<double>(i)), step_, max_order,
                                             static_cast<int>(frames[0].size()));
                for (std::size_t frame = 0; frame < Frames; ++frame) {
                    PerHarmonic<P> correlations;
                    correlate(frames[frame], basis, max_order, correlations);
                    P energy = Real(0);
                    fit_harmonics(
                        correlations, max_order,
                        [&](std::size_t k) BLANCH_KERNEL { return basis.factors[k]; },
                        [&](std::size_t a, const P& gain) BLANCH_KERNEL {
                            energy = energy + gain;
                            energy.store(energies_[frame][a].data() + i);
                        });
                }
            }
        });
    }

    /// The most that `order` harmonics explain at any probe.
    [[nodiscard]] Real fitted_energy(std::size_t order, std::size_t frame = 0) const noexcept {
        return energies_[frame][order - 1].maxCoeff();
    }

    /// The top of the parabola through the best probe and its neighbours, or else that probe.
    [[nodiscard]] double peak(std::size_t order, std::size_t frame = 0) const noexcept {
        const Energies& energies = energies_[frame][order - 1];
        Index best = 0;
        energies.maxCoeff(&best);
        const Index middle = std::clamp<Index>(best, 1, count - 2);
        const double slope = (energies[middle + 1] - energies[middle - 1]) / 2;
        const double bend = 2 * energies[middle] - energies[middle + 1] - energies[middle - 1];
        if (bend <= 0) return pitch(static_cast<double>(best));
        return pitch(std::clamp<double>(static_cast<double>(middle) + slope / bend, 0, count - 1));
    }

    [[nodiscard]] double step() const noexcept { return step_; }

private:
    /// As many as the widest register holds, so that trying them all costs no more than one.
    static constexpr Index count = vector_alignment / sizeof(Real);
    using Energies = Eigen::Array<Real, count, 1, Eigen::DontAlign>;

    [[nodiscard]] double pitch(double probe) const noexcept { return low_ + probe * step_; }

    double low_;
    double step_;
    std::array<std::array<Energies, limits::max_harmonics>, Frames> energies_;
};

/// Where `order` harmonics fit best, within `reach` of a pitch: by two rounds of probes.
template <Sample T>
double best_pitch_near(double pitch, double reach, std::size_t order,
                       std::span<const T> frame) noexcept {
    const double low = pitch - reach;
    // The highest harmonic has no sine at Nyquist itself.
    const double high = (std::min)(pitch + reach, 0.49999 / static_cast<double>(order));
    const PitchProbes<double> wide(std::array{frame}, low, high, order);
    const double rough = wide.peak(order);
    const PitchProbes<double> close(std::array{frame}, (std::max)(rough - wide.step() / 2, low),
                                    (std::min)(rough + wide.step() / 2, high), order);
    return close.peak(order);
}

}  // namespace blanch::detail
