#pragma once

#include <cstddef>
#include <numbers>

#include "blanch/detail/pack_math.hpp"

namespace blanch::detail {

/// The log odds of `order` harmonics against white noise alone, when they explain a `share` below
/// one of a frame's energy. The prior is hyper-g with parameter 3, integrated by Laplace's method
/// in `ln g` (Nielsen, Christensen, Cemgil and Jensen, IEEE TSP 62(1), 2014).
template <std::size_t LogTerms = 0, class T, int Lanes>
BLANCH_INLINE Pack<T, Lanes> log_bayes_factor(const Pack<T, Lanes>& share, std::size_t order,
                                              std::size_t frame_size) noexcept {
    using P = Pack<T, Lanes>;
    const auto l = static_cast<T>(order);
    const T half_n = static_cast<T>(frame_size) / 2;
    const T w = half_n - T(1.5) - l;
    const P rest = T(1) - share;
    const P alpha = rest * (l + T(0.5));
    const P beta = (half_n - 1) * share + (T(0.5) - l);
    const P g = (beta + sqrt(beta * beta + T(4) * alpha)) / (T(2) * alpha);
    const P a = T(1) + g;
    const P b = T(1) + g * rest;
    // g² over the curvature at the peak
    const P spread = g * (a * a) * (b * b) / (half_n * rest * (a * a) - w * (b * b));
    return w * log<LogTerms>(a) - half_n * log<LogTerms>(b) +
           T(0.5) * log<LogTerms>(spread * (std::numbers::pi_v<T> / 2));
}

}  // namespace blanch::detail
