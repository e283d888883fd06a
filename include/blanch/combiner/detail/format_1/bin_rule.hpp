#pragma once

// How a format 1 network's outputs for a band become estimates for its bins. This is the MMSE rule
// of the classical trackers, noise = (1 - p) * power + p * prior, with the prior and the odds of
// speech set by the network.

#include <array>

#include "blanch/combiner/detail/format_1/slots.hpp"
#include "blanch/combiner/detail/network.hpp"
#include "blanch/models/detail/format_1_network.hpp"

// Every number here is part of format 1, whose saved weights were trained on it.
namespace blanch::detail::format_1 {

/// Each output is the binary logarithm of a factor.
enum Output : std::size_t {
    shaped_prior,  ///< The prior's share of the band's level in its long-term shape,
    own_prior,     ///< of the bin's own estimate,
    flat_prior,    ///< and of the band's level alone
    base_odds,     ///< Of speech in any bin of the band
    peak_odds,     ///< Further odds for a bin that stands above the prior
    quick_odds,    ///< The quick estimate's odds against the steady one's
    quick_prior,   ///< Likewise its prior
    revision,      ///< Corrects the old estimate with hindsight
};

/// The steady PSD forgets this share of itself in each frame.
inline constexpr float renewal = 0.2F;

inline constexpr float output_limit = 20;
inline constexpr float least_power = 1e-35F;
inline constexpr float greatest_power = 1e24F;

/// What the rule reads for each bin.
struct BinState {
    Bins power;  ///< This frame's periodogram
    Bins noise;  ///< The steady estimate
    Bins shape;  ///< The long-term estimate over its band's mean
};

template <class P>
using Factors = std::array<P, output_rows>;

template <class P>
BLANCH_INLINE Factors<P> factors_of(const float* outputs, int band) noexcept {
    Factors<P> factors;
    BLANCH_UNROLL
    for (std::size_t i = 0; i < factors.size(); ++i) {
        const P output = P::load(outputs + i * band_count + band);
        factors[i] = exp2<5>(smaller(larger(output, -output_limit), output_limit));
    }
    return factors;
}

/// The rule for a pack of bins.
template <class P>
struct BinRule {
    P steady;
    P quick;

    BLANCH_INLINE BinRule(const Factors<P>& factors, const P& band_noise, const BinState& bins,
                          int slot) noexcept {
        const P old = bins.noise.load<P>(slot);
        const P prior = bounded(factors[shaped_prior] * band_noise * bins.shape.load<P>(slot) +
                                factors[own_prior] * old + factors[flat_prior] * band_noise);
        const P ratio = smaller(bins.power.load<P>(slot) / prior, 1e9F);
        const P odds = multiply_add(factors[peak_odds] * ratio, ratio, factors[base_odds]);

        const P steady_absence = 1.0F / (1.0F + odds);
        const P remembered = (1 - renewal) * factors[revision] * old;
        steady = bounded(remembered + renewal * (steady_absence * (ratio + odds)) * prior);

        const P odds_now = factors[quick_odds] * odds;
        const P quick_absence = 1.0F / (1.0F + odds_now);
        quick = bounded((quick_absence * ratio + quick_absence * odds_now * factors[quick_prior]) *
                        prior);
    }

    BLANCH_INLINE static P bounded(const P& power) noexcept {
        return smaller(larger(power, least_power), greatest_power);
    }
};

}  // namespace blanch::detail::format_1
