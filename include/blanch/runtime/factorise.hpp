#pragma once

#include <numeric>
#include <string>
#include <vector>

#include "blanch/nmf/batch_nmf.hpp"

namespace blanch {

template <Sample T>
struct Factors {
    Matrix<T> basis;
    Matrix<T> activations;
    NmfProgress progress{};
};

namespace detail {

/// Itakura-Saito has local minima even under a fixed basis. A learnt atom's level tells how much it
/// was used, so equal activations start nearer to the right one than random ones do. Only the
/// weakest atoms are lifted, which would otherwise take long to matter.
template <Sample T>
void start_evenly(Factors<T>& factors, T data_mean) {
    constexpr T weakest = T(0.001);
    const T mean = factors.basis.mean();
    const T even = data_mean / mean / static_cast<T>(factors.basis.cols());
    for (Index atom = 0; atom < factors.basis.cols(); ++atom) {
        const T lift = weakest * mean / factors.basis.col(atom).mean();
        factors.activations.row(atom).setConstant(lift > 1 && is_finite(lift) ? even * lift : even);
    }
}

}  // namespace detail

/// `BatchNmf` in one call, from a start of its own. The basis begins with the columns of `known`,
/// which may be none, and those stay as they are. `options.update`, `randomise` and `fixed_atoms`
/// follow from that.
template <Sample T>
Factors<T> factorise(Divergence kind, const Eigen::Ref<const Matrix<T>>& data, Index atoms,
                     const Eigen::Ref<const Matrix<T>>& known, NmfOptions options = {}) {
    const NmfShape shape{.bins = data.rows(), .atoms = atoms, .max_frames = data.cols()};
    detail::Checks()
        .also(shape.problem())
        .that(known.cols() == 0 || known.rows() == data.rows(),
              "the basis has " + std::to_string(known.rows()) + " bins, but the data has " +
                  std::to_string(data.rows()))
        .range("the number of known atoms", known.cols(), 0, atoms)
        .enforce();
    Factors<T> factors{Matrix<T>(data.rows(), atoms), Matrix<T>(atoms, data.cols())};
    if (known.cols() > 0) factors.basis.leftCols(known.cols()) = known;
    options.fixed_atoms.resize(detail::to_size(known.cols()));
    std::iota(options.fixed_atoms.begin(), options.fixed_atoms.end(), Index{0});
    options.update = known.cols() == atoms ? NmfFactors::activations : NmfFactors::both;
    options.randomise = options.update;
    if (options.update == NmfFactors::activations && kind == Divergence::itakura_saito) {
        options.randomise = NmfFactors::none;
        detail::start_evenly(factors, data.mean());
    }
    const auto solve = [&](auto solver) {
        return solver.solve(data, factors.basis, factors.activations, options);
    };
    factors.progress = kind == Divergence::itakura_saito
                           ? solve(BatchNmf<T, Divergence::itakura_saito>(shape))
                           : solve(BatchNmf<T, Divergence::kullback_leibler>(shape));
    return factors;
}

}  // namespace blanch
