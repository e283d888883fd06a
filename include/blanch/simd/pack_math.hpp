#pragma once

// Exponential and logarithm of packs. `Terms` trades accuracy for time; the default reaches the
// precision of the type.

#include <array>
#include <bit>
#include <cstddef>
#include <limits>
#include <numbers>

#include "blanch/simd/pack.hpp"

namespace blanch::detail {

template <class T, int Lanes>
BLANCH_INLINE Pack<T, Lanes> magnitude(const Pack<T, Lanes>& x) noexcept {
    using P = Pack<T, Lanes>;
    return (x.template as<typename P::Bits>() & magnitude_mask<T>).template as<P>();
}

/// The polynomial with these coefficients, lowest power first.
template <class T, int Lanes, std::size_t Count>
BLANCH_INLINE Pack<T, Lanes> polynomial(const std::array<T, Count>& coefficients,
                                        const Pack<T, Lanes>& x) noexcept {
    // A long one is split into even and odd powers, which halves the chain of dependent steps.
    constexpr std::size_t chains = Count > 8 ? 2 : 1;
    const Pack<T, Lanes> step = chains == 2 ? x * x : x;
    std::array<Pack<T, Lanes>, chains> sums;
    BLANCH_UNROLL
    for (std::size_t i = 1; i <= Count; ++i) {
        Pack<T, Lanes>& sum = sums[(Count - i) % chains];
        const T coefficient = coefficients[Count - i];
        sum = i <= chains ? coefficient : multiply_add(sum, step, coefficient);
    }
    return chains == 2 ? multiply_add(sums.back(), x, sums[0]) : sums[0];
}

/// Adding this to a small number rounds it, and leaves the integer in the low mantissa bits.
template <class T>
inline constexpr T rounding_offset = T(1.5) * static_cast<T>(BitsOf<T>{1} << mantissa_bits<T>);

/// 2 to the power `x`, saturating near the ends of the normal range.
template <std::size_t Terms = 0, class T, int Lanes>
BLANCH_INLINE Pack<T, Lanes> exp2(const Pack<T, Lanes>& x) noexcept {
    using P = Pack<T, Lanes>;
    using Bits = typename P::Bits;
    constexpr auto taylor = [] {
        std::array<T, (Terms > 0 ? Terms : sizeof(T) == 4 ? 8 : 14)> terms{};
        double term = 1;
        for (std::size_t i = 0; i < terms.size(); ++i) {
            terms[i] = static_cast<T>(term);
            term *= std::numbers::ln2 / static_cast<double>(i + 1);
        }
        return terms;
    }();
    constexpr auto limit = static_cast<T>(std::numeric_limits<T>::max_exponent - 3);
    const P bounded = smaller(larger(x, -limit), limit);
    // The offset comes off as an integer: -ffast-math would cancel it as a float.
    const Bits power = (bounded + rounding_offset<T>).template as<Bits>() -
                       std::bit_cast<BitsOf<T>>(rounding_offset<T>);
    const P fraction = bounded - power.template to<std::int32_t>().template to<T>();
    const Bits scale = power << mantissa_bits<T>;
    return (polynomial(taylor, fraction).template as<Bits>() + scale).template as<P>();
}

/// The binary logarithm of a positive normal number.
template <std::size_t Terms = 0, class T, int Lanes>
BLANCH_INLINE Pack<T, Lanes> log2(const Pack<T, Lanes>& x) noexcept {
    using P = Pack<T, Lanes>;
    using Bits = typename P::Bits;
    // log m = 2 atanh((m - 1) / (m + 1)), with the mantissa m between 1/sqrt(2) and sqrt(2).
    constexpr auto atanh_series = [] {
        std::array<T, (Terms > 0 ? Terms : sizeof(T) == 4 ? 5 : 10)> terms{};
        for (std::size_t i = 0; i < terms.size(); ++i) {
            terms[i] = static_cast<T>(2 * std::numbers::log2e / static_cast<double>(2 * i + 1));
        }
        return terms;
    }();
    constexpr auto least_mantissa = std::bit_cast<BitsOf<T>>(std::numbers::sqrt2_v<T> / 2);
    const Bits bits = x.template as<Bits>();
    const Bits power = (bits - least_mantissa) >> mantissa_bits<T>;
    const P mantissa = (bits - (power << mantissa_bits<T>)).template as<P>();
    const P ratio = (mantissa - T(1)) / (mantissa + T(1));
    return multiply_add(ratio, polynomial(atanh_series, ratio * ratio),
                        power.template to<std::int32_t>().template to<T>());
}

template <std::size_t Terms = 0, class T, int Lanes>
BLANCH_INLINE Pack<T, Lanes> exp(const Pack<T, Lanes>& x) noexcept {
    return exp2<Terms>(x * std::numbers::log2e_v<T>);
}

template <std::size_t Terms = 0, class T, int Lanes>
BLANCH_INLINE Pack<T, Lanes> log(const Pack<T, Lanes>& x) noexcept {
    return log2<Terms>(x) * std::numbers::ln2_v<T>;
}

}  // namespace blanch::detail
