#pragma once

#include <cmath>
#include <numbers>

#include "blanch/core/types.hpp"
#include "blanch/simd/aligned.hpp"

namespace blanch {

enum class Window {
    hann,       ///< Periodic: copies at 50 % overlap add up to one.
    sqrt_hann,  ///< The root of `hann`, to apply before and after a transform.
    hamming,    ///< Symmetric, as in Cohen's OM-LSA.
    rectangular,
};

/// Sample `i` of a window of `size` samples.
inline double window_value(Window window, int i, int size) noexcept {
    constexpr double turn = 2 * std::numbers::pi;
    switch (window) {
        case Window::hann: return 0.5 - 0.5 * std::cos(turn * i / size);
        case Window::sqrt_hann: return std::sin(0.5 * turn * i / size);
        case Window::hamming: return 0.54 - 0.46 * std::cos(turn * i / (size - 1));
        case Window::rectangular: break;
    }
    return 1;
}

template <Sample T>
detail::AlignedVector<T> make_window(Window window, int size) {
    detail::AlignedVector<T> values(detail::to_size(size));
    int i = 0;
    for (T& value : values) value = static_cast<T>(window_value(window, i++, size));
    return values;
}

}  // namespace blanch
