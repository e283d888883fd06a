#pragma once

#include <bit>
#include <cstdint>
#include <limits>
#include <type_traits>

namespace blanch::detail {

/// The signed integer as wide as the floating-point type `T`.
template <class T>
using BitsOf = std::conditional_t<sizeof(T) == 4, std::int32_t, std::int64_t>;

template <class T>
inline constexpr BitsOf<T> magnitude_mask = (std::numeric_limits<BitsOf<T>>::max)();

template <class T>
inline constexpr int mantissa_bits = std::numeric_limits<T>::digits - 1;

/// Tests the exponent bits, since `-ffast-math` makes `std::isfinite` always true.
template <class T>
constexpr bool is_finite(T value) noexcept {
    return (std::bit_cast<BitsOf<T>>(value) & magnitude_mask<T>) <=
           std::bit_cast<BitsOf<T>>((std::numeric_limits<T>::max)());
}

}  // namespace blanch::detail
