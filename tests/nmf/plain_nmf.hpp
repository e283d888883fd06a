#pragma once

// The updates as the papers write them, in double, and seeded problems to try them on.

#include <gtest/gtest.h>

#include <cmath>
#include <cstdint>

#include "blanch/core/random.hpp"
#include "blanch/nmf/batch_nmf.hpp"
#include "blanch/nmf/frame_nmf.hpp"
#include "support/golden.hpp"

namespace blanch::test {

using Dense = Matrix<double>;
inline constexpr Divergence is = Divergence::itakura_saito;
inline constexpr Divergence kl = Divergence::kullback_leibler;

template <Sample T, Divergence Kind>
struct NmfCase {
    using Scalar = T;
    using Frame = FrameNmf<T, Kind>;
    using Batch = BatchNmf<T, Kind>;
    static constexpr Divergence kind = Kind;
    /// The relative error allowed after a few updates.
    static constexpr double tolerance = sizeof(T) == 4 ? 2e-5 : 1e-12;
};

using NmfCases = testing::Types<NmfCase<float, is>, NmfCase<float, kl>, NmfCase<double, is>,
                                NmfCase<double, kl>>;

/// Positive values, the more uneven the higher the `power`.
inline Dense random_matrix(Index rows, Index columns, std::uint64_t seed, double power = 2) {
    Random random(seed);
    Dense values(rows, columns);
    for (double& value : detail::as_span(values)) value = 1e-3 + std::pow(random.uniform(), power);
    return values;
}

inline Dense product(const Dense& a, const Dense& b) { return a.lazyProduct(b); }

inline Dense plain_update(Divergence kind, const Dense& data, const Dense& basis, Dense activations,
                          const FrameNmfConfig& rule = {}) {
    const Dense model = product(basis, activations);
    for (Index t = 0; t < data.cols(); ++t) {
        for (Index j = 0; j < basis.cols(); ++j) {
            double numerator = 0;
            double denominator = rule.sparsity * basis.col(j).norm();
            for (Index k = 0; k < data.rows(); ++k) {
                double term = basis(k, j) / (kind == is ? model(k, t) : 1);
                if (!rule.bin_weights.empty()) term *= rule.bin_weights[detail::to_size(k)];
                numerator += term * data(k, t) / model(k, t);
                denominator += term;
            }
            activations(j, t) *= std::pow(numerator / denominator, rule.square_root ? 0.5 : 1);
        }
    }
    return activations;
}

/// Runs `FrameNmf` in the precision `T` on each column.
template <Sample T, Divergence Kind>
Dense solve_frames(FrameNmf<T, Kind>& nmf, const Dense& data, const Dense& start, int iterations,
                   NmfSolver solver = NmfSolver::plain) {
    Dense result = start;
    for (Index t = 0; t < data.cols(); ++t) {
        const Vector<T> frame = data.col(t).cast<T>();
        Vector<T> activations = start.col(t).cast<T>();
        if (solver == NmfSolver::plain) {
            nmf.solve(detail::as_span(frame), detail::as_span(activations), iterations);
        } else {
            nmf.solve_accelerated(detail::as_span(frame), detail::as_span(activations), iterations);
        }
        result.col(t) = activations.template cast<double>();
    }
    return result;
}

struct Factors {
    Dense basis;
    Dense activations;
    NmfProgress progress = {};

    [[nodiscard]] Dense model() const { return product(basis, activations); }
};

/// Runs `BatchNmf` in the precision `T`.
template <Sample T, Divergence Kind>
Factors solve_batch(BatchNmf<T, Kind>& nmf, const Dense& data, const Factors& start,
                    const NmfOptions& options) {
    const Matrix<T>& values = data.cast<T>();
    Matrix<T> basis = start.basis.cast<T>();
    Matrix<T> activations = start.activations.cast<T>();
    const NmfProgress progress = nmf.solve(values, basis, activations, options);
    return {basis.template cast<double>(), activations.template cast<double>(), progress};
}

}  // namespace blanch::test
