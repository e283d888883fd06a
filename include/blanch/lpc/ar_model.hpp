#pragma once

#include "blanch/core/error.hpp"
#include "blanch/core/limits.hpp"
#include "blanch/core/types.hpp"

namespace blanch {

/// An autoregressive process: white noise of `variance` through 1/A(z). Filtering the process
/// with A(z) whitens it. Always in double, as high orders on steep spectra need the digits.
struct ArModel {
    Vector<double> coefficients;  ///< 1, a1 .. ap of A(z) = 1 + a1/z + ..
    Vector<double> reflections;   ///< k1 .. kp, each inside (-1, 1)
    double variance = 0;          ///< Of the whitened process

    /// A(z) = 1, with room for `order` coefficients.
    explicit ArModel(int order) {
        detail::Checks().range("order", order, 0, limits::max_order).enforce();
        coefficients.resize(order + 1);
        reflections.resize(order);
        clear();
    }

    [[nodiscard]] int order() const noexcept { return static_cast<int>(reflections.size()); }

    void clear() noexcept {
        coefficients.setZero();
        coefficients[0] = 1;
        reflections.setZero();
        variance = 0;
    }
};

}  // namespace blanch
