#pragma once

// Algebra on one bin's small matrices. Eigen's decompositions would allocate or bring large code,
// and gain nothing at these sizes.

#include <algorithm>
#include <array>
#include <cmath>
#include <complex>

#include "blanch/core/limits.hpp"
#include "blanch/core/types.hpp"

namespace blanch::detail {

template <class Value>
using PerMicrophone = std::array<Value, to_size(limits::max_microphones)>;

/// Less than this power per hertz is silence.
template <Sample T>
inline constexpr T faintest_power = T(1e-30);

/// A view of a square matrix, column by column.
template <class Value>
struct Square {
    Value* values;
    Index size;

    Value& operator()(Index row, Index column) const noexcept {
        return values[row + column * size];
    }
};

// The standard product checks for infinities, and `std::norm` may take a root.
template <Sample T>
std::complex<T> times(std::complex<T> a, std::complex<T> b) noexcept {
    return {a.real() * b.real() - a.imag() * b.imag(), a.real() * b.imag() + a.imag() * b.real()};
}

template <Sample T>
T power_of(std::complex<T> z) noexcept {
    return z.real() * z.real() + z.imag() * z.imag();
}

template <Sample T>
T mean_power(const std::complex<T>* values, Index count) noexcept {
    T total = 0;
    for (Index i = 0; i < count; ++i) total += power_of(values[i]);
    return total / static_cast<T>(count);
}

/// Replaces the lower triangle of a covariance `R` by that of the `W` for which `W R Wᴴ = I`: the
/// inverse of its Cholesky factor. `least` is at most the least eigenvalue, and guards against
/// rounding. Returns the logarithm of the determinant of `R`.
template <Sample T>
T to_whitening(Square<std::complex<T>> m, T least) noexcept {
    double determinant = 1;
    for (Index j = 0; j < m.size; ++j) {
        const T pivot = (std::max)(m(j, j).real(), least);
        determinant *= static_cast<double>(pivot);
        const T inverse = 1 / std::sqrt(pivot);
        m(j, j) = inverse;
        for (Index i = j + 1; i < m.size; ++i) m(i, j) *= inverse;
        for (Index k = j + 1; k < m.size; ++k) {
            const std::complex<T> factor = std::conj(m(k, j));
            for (Index i = k; i < m.size; ++i) m(i, k) -= times(m(i, j), factor);
        }
    }
    for (Index j = 0; j < m.size; ++j) {
        for (Index i = j + 1; i < m.size; ++i) {
            std::complex<T> total;
            for (Index k = j; k < i; ++k) total += times(m(i, k), m(k, j));
            m(i, j) = -m(i, i).real() * total;
        }
    }
    return static_cast<T>(std::log(determinant));
}

/// `out = W in`, for a lower triangular `W`. Returns the mean power of `out`.
template <Sample T>
T whiten_snapshot(Square<std::complex<T>> w, const std::complex<T>* in,
                  std::complex<T>* out) noexcept {
    for (Index i = 0; i < w.size; ++i) {
        std::complex<T> total = w(i, i).real() * in[i];
        for (Index k = 0; k < i; ++k) total += times(w(i, k), in[k]);
        out[i] = total;
    }
    return mean_power(out, w.size);
}

}  // namespace blanch::detail
