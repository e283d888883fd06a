#pragma once

// What IMCRA and the OM-LSA gain share: the decision-directed SNR and the log-spectral amplitude
// estimate (Y. Ephraim, D. Malah, IEEE Trans. ASSP 33(2), 1985), and the probability of speech.

#include <array>
#include <cmath>

#include "blanch/simd/bin_array.hpp"
#include "blanch/simd/pack_math.hpp"
#include "blanch/spectral/framing.hpp"

namespace blanch::detail {

/// Ratios of powers are cut off here, so that their squares still fit a float.
template <class T>
inline constexpr T largest_ratio = static_cast<T>(1e18);

/// -18 dB.
template <class T>
inline constexpr T least_prior_snr = static_cast<T>(0.015848931924611134);

/// Cohen states his smoothing factors for a hop of 8 ms; this gives the same decay at any hop.
template <Sample T>
T factor_from_8_ms(double factor, const Framing& framing) noexcept {
    return static_cast<T>(std::pow(factor, framing.hop_s() / 0.008));
}

/// The weight of the last frame in the decision-directed estimate.
template <Sample T>
T decision_weight(const Framing& framing) noexcept {
    return factor_from_8_ms<T>(0.95, framing);
}

/// The signal-to-noise ratios of a pack of bins.
template <class P>
struct SpeechSnr {
    using T = typename P::Scalar;

    P posterior;  ///< gamma: the periodogram over the noise.
    P prior;      ///< xi: the expected speech over the noise.
    P wiener;     ///< xi / (1 + xi).

    /// `last_clean` is the previous frame's `clean()`.
    BLANCH_INLINE static SpeechSnr decision_directed(const P& power, const P& noise,
                                                     const P& last_clean, T weight) noexcept {
        const P gamma = smaller(power / noise, largest_ratio<T>);
        const P xi =
            larger(blend<P>(weight, last_clean, larger(gamma - T(1), T(0))), least_prior_snr<T>);
        return {gamma, xi, xi / (xi + T(1))};
    }

    /// The power of the log-spectral amplitude estimate over the noise; the squared gain is this
    /// over `posterior`.
    [[nodiscard]] BLANCH_INLINE P clean() const noexcept {
        // v exp(E1(v)) has no singularity, so a Chebyshev fit on [0, 5] is within 3e-9 of it.
        // Beyond 5 the exponential integral is neglected, as in Cohen's program.
        constexpr std::array<T, 13> fit = {
            T(2.5630697265),     T(2.3526801969),     T(1.6642665535e-1),  T(-1.1825370916e-1),
            T(5.6193857900e-2),  T(-1.5916175129e-2), T(-1.3043163701e-4), T(2.9726174038e-3),
            T(-1.8748416469e-3), T(7.8697275105e-4),  T(-1.6353908446e-4), T(-1.2724974184e-4),
            T(8.0707774166e-5)};
        const P v = posterior * wiener;
        const P position = multiply_add(smaller(v, T(5)), T(0.4), T(-1));
        return wiener * select_less(T(5), v, v, polynomial(fit, position));
    }

    /// The probability of speech, given the prior probability of its absence.
    [[nodiscard]] BLANCH_INLINE P presence(const P& absence) const noexcept {
        // The bound keeps the exponential clear of the denormal range.
        const P unlikeliness = (prior + T(1)) * exp(-smaller(posterior * wiener, T(70)));
        const P expected = T(1) - absence;
        return expected / multiply_add(absence, unlikeliness, expected);
    }
};

}  // namespace blanch::detail
