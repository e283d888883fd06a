#pragma once

// How much a snapshot has to say, before any azimuth is tried. Each is either noise or a source in
// noise, and only its direction in complex space is modelled, as angular Gaussian (N. Ito,
// S. Araki, T. Nakatani, EUSIPCO 2016). A noise that swells therefore stays noise.

#include "blanch/core/types.hpp"
#include "blanch/simd/pack_math.hpp"

namespace blanch::detail {

/// The share of a whitened snapshot's power that a source is expected to explain.
template <Sample T>
inline constexpr T source_concentration = T(0.93);

/// One bin of one frame, in each lane.
template <class P>
struct SourceCues {
    using T = typename P::Scalar;
    static constexpr T loud_excess = 30;

    P presence;
    P excess;        ///< The power over the noise PSD
    P onset;         ///< Near one for a sound whose echoes are yet to come
    P surprise;      ///< By how much the tolerant whitening raises the power
    P unlike_noise;  ///< The binary log-likelihood ratio of the tolerant covariance to the exact
                     ///< one

    /// Of the snapshot's log-likelihood ratio.
    [[nodiscard]] BLANCH_INLINE P weight() const noexcept {
        return onset * sqrt(smaller(excess, loud_excess));
    }

    [[nodiscard]] BLANCH_INLINE P odds() const noexcept {
        constexpr T base_odds = T(0.02);
        constexpr T trust = T(0.3);
        constexpr T most_odds = T(0.2);  // A signal may be an echo.
        constexpr T caution = 4;
        // What whitening weakens comes from the noise's side, and is likely a burst of the noise.
        const P evidence = unlike_noise + caution * log2<3>(smaller(surprise, T(1)));
        // But what is far louder than the noise is a source, wherever it comes from.
        const P loudness = excess / loud_excess;
        const P spatial = evidence / (T(1) + presence * loudness * loudness);
        const P novelty = surprise * onset;
        const P unbounded = (base_odds + trust * presence / (T(1.05) - presence)) * novelty *
                            novelty * exp2<5>(smaller(larger(spatial, T(-80)), T(40)));
        return unbounded / (T(1) + unbounded / most_odds);
    }
};

}  // namespace blanch::detail
