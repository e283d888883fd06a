#pragma once

#include <array>
#include <concepts>
#include <cstddef>

#include "blanch/simd/dispatch.hpp"

namespace blanch::bench {

/// Runs `count` multiply-adds, with nothing to load or wait for. For integers, each is of a pair of
/// 16-bit values.
template <class T>
void multiply_add_only(double count) {
    const volatile T seed = std::integral<T> ? T(3) : T(0.5);
    const volatile T total = detail::vectorised<T>([count, x = T(seed)]<class P>() BLANCH_KERNEL {
        std::array<P, 12> sums;
        BLANCH_UNROLL
        for (std::size_t i = 0; i < sums.size(); ++i) sums[i] = static_cast<T>(i + 2);
        for (auto rounds = static_cast<Index>(count / (sums.size() * P::lanes)); rounds > 0;
             --rounds) {
            BLANCH_UNROLL
            for (P& value : sums) {
                if constexpr (std::integral<T>) {
                    detail::native::add_pair_products(value.value, P(value).value, P(x).value);
                } else {
                    value = multiply_add(value, x, x);
                }
            }
        }
        P all = T(0);
        BLANCH_UNROLL
        for (const P& value : sums) all = all + value;
        if constexpr (std::integral<T>) all = all >> 8;  // So that the lanes' sum cannot overflow
        return sum(all);
    });
    static_cast<void>(total);
}

}  // namespace blanch::bench
