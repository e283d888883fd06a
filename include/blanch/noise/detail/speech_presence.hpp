#pragma once

#include "blanch/simd/pack_math.hpp"

namespace blanch::detail {

/// The probability of a signal in a bin with this power over its noise, at even odds of one that is
/// 15 dB above the noise (T. Gerkmann, R. C. Hendriks, IEEE TASLP 20(4), 2012).
template <class P>
BLANCH_INLINE P speech_presence(const P& ratio) noexcept {
    using T = typename P::Scalar;
    constexpr T snr = T(31.622776601683793);
    const P odds_against = (1 + snr) * exp(ratio * (-snr / (1 + snr)));
    return T(1) / (T(1) + odds_against);
}

}  // namespace blanch::detail
