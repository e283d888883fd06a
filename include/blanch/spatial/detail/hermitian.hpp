#pragma once

// Algebra on a small matrix in each lane. A matrix is its lower triangle, row by row.

#include "blanch/simd/pack_math.hpp"
#include "blanch/spatial/detail/bin_tiles.hpp"

namespace blanch::detail {

/// The place of a complex entry in a triangle.
BLANCH_INLINE constexpr Index below(Index row, Index column) noexcept {
    return row * (row + 1) / 2 + column;
}

/// The real entries of a triangle.
constexpr Index triangle_entries(Index size) noexcept { return 2 * below(size, 0); }

/// Replaces a covariance `R` by the `W` for which `W R Wᴴ = I`: the inverse of its Cholesky factor.
/// `least` is at most the least eigenvalue, and guards against rounding. Returns the binary
/// logarithm of the determinant of `R`.
template <class P>
BLANCH_INLINE P to_whitening(Lanes<P> m, Index size, const P& least) noexcept {
    using T = typename P::Scalar;
    P log_determinant = T(0);
    for (Index i = 0; i < size; ++i) {
        for (Index j = 0; j <= i; ++j) {
            Phasor<P> rest = m.complex(below(i, j)) * T(-1);
            for (Index k = 0; k < j; ++k) {
                rest.add_product(m.complex(below(i, k)), m.complex(below(j, k)).conjugate());
            }
            if (j < i) {
                m.set(below(i, j), rest * -m.complex(below(j, j)).real);
            } else {
                const P pivot = larger(-rest.real, least);
                log_determinant = log_determinant + log2(pivot);
                m.set(below(i, i), Phasor<P>{T(1) / sqrt(pivot), T(0)});
            }
        }
    }
    for (Index i = 1; i < size; ++i) {
        for (Index j = 0; j < i; ++j) {
            auto total = Phasor<P>::zero();
            for (Index k = j; k < i; ++k)
                total.add_product(m.complex(below(i, k)), m.complex(below(k, j)));
            m.set(below(i, j), total * -m.complex(below(i, i)).real);
        }
    }
    return log_determinant;
}

/// `out = W in`. Returns the power of `out`.
template <class P>
BLANCH_INLINE P whiten_snapshot(Lanes<P> w, Index size, Lanes<P> in, Lanes<P> out) noexcept {
    P power = typename P::Scalar(0);
    for (Index i = 0; i < size; ++i) {
        auto total = Phasor<P>::zero();
        for (Index k = 0; k <= i; ++k) total.add_product(w.complex(below(i, k)), in.complex(k));
        out.set(i, total);
        power = power + total.power();
    }
    return power;
}

template <class P, class T>
BLANCH_INLINE P snapshot_power(Lanes<P, T> snapshot, Index size) noexcept {
    P power = typename P::Scalar(0);
    for (Index i = 0; i < size; ++i) power = power + snapshot.complex(i).power();
    return power;
}

template <class P>
BLANCH_INLINE void scale_snapshot(Lanes<P> snapshot, Index size, const P& factor) noexcept {
    for (Index i = 0; i < size; ++i) snapshot.set(i, snapshot.complex(i) * factor);
}

}  // namespace blanch::detail
