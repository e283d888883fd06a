#pragma once

// The least-squares fit of harmonics to a frame (Nielsen, Jensen, Jensen, Christensen and Jensen,
// Signal Processing 135, 2017). In time centred on the frame every cosine is orthogonal to every
// sine, so the fit splits into two small systems. Each lane of a pack holds one pitch.

#include <array>
#include <cmath>
#include <cstddef>
#include <numbers>

#include "blanch/simd/pack.hpp"

namespace blanch {
namespace limits {
inline constexpr int max_harmonics = 32;
}

namespace detail {

/// One value for the cosine of a harmonic and one for its sine.
template <class P>
struct CosSin {
    P cos;
    P sin;

    /// Turned on by the other's angle, as in a complex product.
    [[nodiscard]] BLANCH_INLINE CosSin turned(const CosSin& by) const noexcept {
        return {cos * by.cos - sin * by.sin, sin * by.cos + cos * by.sin};
    }
};

template <class P>
using PerHarmonic = std::array<CosSin<P>, limits::max_harmonics>;

/// Where row `row` of a packed lower triangle starts; also the size of one with that many rows.
constexpr std::size_t triangle(std::size_t row) noexcept { return row * (row + 1) / 2; }

/// The energy that each harmonic adds to the fit, passed to `on_gain(harmonic, gain)`.
/// `correlations` come in as the frame's with each sinusoid, and are overwritten. `factor(i)` gives
/// element `i` of `HarmonicBasis::factors`, whose leading rows serve every lower order too.
template <class P, class Factor, class OnGain>
BLANCH_INLINE void fit_harmonics(PerHarmonic<P>& correlations, std::size_t order,
                                 const Factor& factor, const OnGain& on_gain) noexcept {
    std::size_t next = 0;
    for (std::size_t a = 0; a < order; ++a) {
        CosSin<P> rest = correlations[a];
        for (std::size_t b = 0; b < a; ++b) {
            const CosSin<P> overlap = factor(next++);
            rest.cos = multiply_add(-overlap.cos, correlations[b].cos, rest.cos);
            rest.sin = multiply_add(-overlap.sin, correlations[b].sin, rest.sin);
        }
        const CosSin<P> scale = factor(next++);
        rest = {rest.cos * scale.cos, rest.sin * scale.sin};
        correlations[a] = rest;
        on_gain(a, multiply_add(rest.cos, rest.cos, rest.sin * rest.sin));
    }
}

/// The first harmonics of a pitch on a frame. With a whole period in the frame and every harmonic
/// below Nyquist, its Gram matrices are far from singular.
template <class P>
struct HarmonicBasis {
    using T = typename P::Scalar;
    /// Element `k` has the angle by which harmonic `k` turns in half a sample, or half a frame.
    using Turns = std::array<CosSin<P>, 2 * limits::max_harmonics + 1>;
    Turns half_sample;
    Turns half_frame;
    /// The Cholesky factors of the two Gram matrices, by rows, with reciprocals on the diagonal.
    std::array<CosSin<P>, triangle(limits::max_harmonics)> factors;

    /// The lanes' pitches are `step` apart from `pitch` on, in cycles per sample.
    BLANCH_INLINE HarmonicBasis(double pitch, double step, std::size_t order,
                                int frame_size) noexcept {
        constexpr double pi = std::numbers::pi;
        fill_turns(half_sample, pi * pitch, pi * step, 2 * order);
        fill_turns(half_frame, pi * pitch * frame_size, pi * step * frame_size, 2 * order);
        std::array<P, 2 * limits::max_harmonics + 1> dirichlet;
        dirichlet[0] = static_cast<T>(frame_size) / 2;
        for (std::size_t k = 1; k <= 2 * order; ++k) {
            dirichlet[k] = T(0.5) * half_frame[k].sin / half_sample[k].sin;
        }
        for (std::size_t a = 0; a < order; ++a) {
            CosSin<P>* row = &factors[triangle(a)];
            for (std::size_t b = 0; b <= a; ++b) {
                const CosSin<P>* above = &factors[triangle(b)];
                P cos = dirichlet[a - b] + dirichlet[a + b + 2];
                P sin = dirichlet[a - b] - dirichlet[a + b + 2];
                for (std::size_t k = 0; k < b; ++k) {
                    cos = multiply_add(-row[k].cos, above[k].cos, cos);
                    sin = multiply_add(-row[k].sin, above[k].sin, sin);
                }
                if (b < a) {
                    row[b] = {cos * above[b].cos, sin * above[b].sin};
                } else {
                    row[b] = {T(1) / sqrt(cos), T(1) / sqrt(sin)};
                }
            }
        }
    }

private:
    BLANCH_INLINE static void fill_turns(Turns& turns, double angle, double step,
                                         std::size_t highest) noexcept {
        std::array<T, P::lanes> cosines;
        std::array<T, P::lanes> sines;
        CosSin<double> turn{std::cos(angle), std::sin(angle)};
        const CosSin<double> to_next_lane{std::cos(step), std::sin(step)};
        for (std::size_t lane = 0; lane < cosines.size(); ++lane) {
            cosines[lane] = static_cast<T>(turn.cos);
            sines[lane] = static_cast<T>(turn.sin);
            turn = turn.turned(to_next_lane);
        }
        const CosSin<P> first{P::load(cosines.data()), P::load(sines.data())};
        turns[0] = {T(1), T(0)};
        for (std::size_t k = 0; k < highest; ++k) turns[k + 1] = turns[k].turned(first);
    }
};

}  // namespace detail
}  // namespace blanch
